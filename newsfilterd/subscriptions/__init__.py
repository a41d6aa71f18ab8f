"""Lists of feeds: reading those of other programs, and adding to the one in the config."""
