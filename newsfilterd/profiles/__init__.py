"""From stored judgements to models, and from a model's reasons to words."""
