"""The bundled plugins. They import `newsfilterd.api` and nothing else of the core."""
