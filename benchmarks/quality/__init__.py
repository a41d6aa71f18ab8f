"""How well the default filter chooses: the figures in docs/default-filter.md."""
