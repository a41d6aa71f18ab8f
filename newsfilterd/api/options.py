"""Typed settings. The core checks a plugin's table in the config against its `Options` class."""

from pathlib import Path

from msgspec import Struct

from newsfilterd.api.secrets import Secret


class Options(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Subclass this, with `frozen=True, kw_only=True`.

    Fields take any type that msgspec can check, and four more: `Path` (relative to the config
    file), `Duration`, `Secret` and `Account` (given by its name). Raise `ValueError` in
    `__post_init__` for a mistake that spans fields.
    """


class Duration(float):
    """Seconds, written in the config as `90s`, `30m`, `2h`, `3d` or `1w`."""


class Server:
    """A mail server, written in the config as a URL."""

    def __init__(self, host: str, port: int, *, implicit_tls: bool) -> None:
        self.host = host
        self.port = port
        self.implicit_tls = implicit_tls
        """False means STARTTLS, which is then required."""

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


class Account:
    """One of the config's `[accounts.*]`. It has a password or a token."""

    def __init__(
        self,
        name: str,
        *,
        address: str,
        username: str | None = None,
        password: Secret | None = None,
        token: Secret | None = None,
        imap: Server | None = None,
        smtp: Server | None = None,
        ca_file: Path | None = None,
    ) -> None:
        self.name = name
        self.address = address
        self.username = username or address
        self.password = password
        self.token = token
        """An OAuth 2 access token, for XOAUTH2."""
        self.imap = imap
        self.smtp = smtp
        self.ca_file = ca_file
