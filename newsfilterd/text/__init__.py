"""From the text of an item to the terms that classifiers see."""
