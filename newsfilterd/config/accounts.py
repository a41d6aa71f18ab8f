"""Reads `[accounts.*]`."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from newsfilterd.api import Account, Options, Secret, Server
from newsfilterd.config.tables import TableReader, join

_PORTS = {"imap": 143, "imaps": 993, "smtp": 587, "smtps": 465}


class _AccountTable(Options, frozen=True, kw_only=True):
    address: str
    username: str | None = None
    password: Secret | None = None
    token: Secret | None = None
    imap: str | None = None
    smtp: str | None = None
    ca_file: Path | None = None


def read_account(reader: TableReader, name: str, table: dict[str, Any]) -> Account:
    """A faulty account is returned all the same, so that its users are not blamed as well."""
    where = join("accounts", name)
    given = reader.read(_AccountTable, table, where)
    if given is None:
        nowhere = Server("invalid", 0, implicit_tls=True)
        return Account(name, address="invalid@invalid", imap=nowhere, smtp=nowhere)
    if "@" not in given.address or any(c.isspace() or c in "<>," for c in given.address):
        reader.complain(f"{where}.address", 'write a bare address, such as "me@example.org"')
    if given.password and given.token:
        reader.complain(where, "keep either the password or the token")
    if given.imap and not (given.password or given.token):
        reader.complain(
            where,
            "add password_command, password_file, password_env or password (or token_command)",
        )
    if given.ca_file and not given.ca_file.is_file():
        reader.complain(f"{where}.ca_file", f"there is no file {given.ca_file}")
    return Account(
        name,
        address=given.address,
        username=given.username,
        password=given.password,
        token=given.token,
        imap=_server(reader, where, "imap", given.imap),
        smtp=_server(reader, where, "smtp", given.smtp),
        ca_file=given.ca_file,
    )


def _server(reader: TableReader, where: str, protocol: str, url: str | None) -> Server | None:
    if url is None:
        return None
    try:
        parts = urlsplit(url.strip())
        bare = "@" not in parts.netloc and not parts.path.strip("/")
        if parts.scheme in (protocol, f"{protocol}s") and parts.hostname and bare:
            port = parts.port or _PORTS[parts.scheme]
            return Server(parts.hostname, port, implicit_tls=parts.scheme != protocol)
    except ValueError:
        pass
    reader.complain(
        f"{where}.{protocol}",
        f'write "{protocol}s://HOST" for TLS or "{protocol}://HOST" for STARTTLS,'
        " with :PORT if need be, and no login or path",
    )
    return Server("invalid", 0, implicit_tls=True)
