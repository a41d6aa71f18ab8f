"""A personal filter for feeds and mail."""

__version__ = "0.1.0"
