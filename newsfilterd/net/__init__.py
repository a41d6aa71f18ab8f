"""The HTTP client that plugins are handed."""

from newsfilterd.net.client import Client

__all__ = ["Client"]
