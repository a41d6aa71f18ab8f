"""One IMAP connection: logged in when needed, replaced when it dies, and never hammered."""

import imaplib
import logging
import re
import socket
import ssl
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TypeVar

from imapclient import IMAPClient, SocketTimeout
from imapclient.exceptions import LoginError, ProtocolError

from newsfilterd.api import Account, NewsfilterdError, Server, Unavailable
from newsfilterd_plugins.mail.mailbox import Outgoing
from newsfilterd_plugins.mail.tls import explain_tls, tls_context

T = TypeVar("T")

CONNECT_TIMEOUT = 20.0
READ_TIMEOUT = 60.0
_PAUSE_AFTER_FAILURE = (5, 300)
_PAUSE_AFTER_REFUSAL = (300, 3600)
_BROKEN = (OSError, imaplib.IMAP4.abort, ProtocolError, ValueError)
_DOVECOT_TIMING = re.compile(r" \([\d. +]+ secs\)")

# SEARCH answers in one line, and the default of 1 MB ends at about 140,000 messages.
imaplib._MAXLINE = 32 << 20  # type: ignore[attr-defined]
logging.getLogger("imapclient").setLevel(logging.WARNING)  # below that, it logs people's mail


class Declined(NewsfilterdError):
    """The server answered NO or BAD. The connection still works."""


class HungUp(Unavailable):
    """The server ended the connection in the middle of a command."""


class _LoginRefused(Exception):
    pass


class Client(IMAPClient):  # type: ignore[misc]
    """All that reaches below imapclient's public interface is in this class."""

    opened: tuple[str, bool, int] | None = None
    """The selected folder, whether it is read-only, and its UIDVALIDITY."""

    def prepare(self) -> None:
        self._imap.debug = 0  # or it formats every line for a log that nobody reads
        self.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def after_login(self) -> None:
        self._cached_capabilities = None  # servers offer more once they know the user
        if self.has_capability("ENABLE") and self.has_capability("CONDSTORE"):
            self._imap.xatom("ENABLE", "CONDSTORE")  # `enable` trips over iCloud's answer

    def open(self, name: str, *, readonly: bool = True) -> dict[bytes, Any]:
        self.opened = None
        state: dict[bytes, Any] = self.select_folder(name, readonly)
        self.opened = (name, readonly, state.get(b"UIDVALIDITY", 0))
        return state

    def store_all(self, name: str, messages: Sequence[Outgoing]) -> tuple[bool, str]:
        """Append all or none; return which, and the server's words. Several need `batches`."""
        dates = [datetime.fromtimestamp(message.date, UTC) for message in messages]
        try:
            if self.has_capability("LITERAL+"):
                # Unlike `append`, this waits for no go-ahead. With one message it is plain APPEND.
                parts = [{"msg": m.raw, "date": d} for m, d in zip(messages, dates, strict=True)]
                status, [words, *_] = IMAPClient.multiappend.__wrapped__(self, name, parts)
            else:
                status, words = "OK", self.append(name, messages[0].raw, msg_time=dates[0])
        except imaplib.IMAP4.abort:
            raise
        except imaplib.IMAP4.error as error:
            return False, _words(error)
        return status == "OK", _words(words.decode(errors="replace"))

    @property
    def batches(self) -> bool:
        return bool(self.has_capability("MULTIAPPEND") and self.has_capability("LITERAL+"))


class Session:
    def __init__(self, account: Account, server: Server, now: Callable[[], float]) -> None:
        self._account = account
        self._server = server
        self._now = now
        self._lock = threading.RLock()
        self._client: Client | None = None
        self._failures = 0
        self._problem = ""
        self._paused_until = 0.0
        self._pause = 0.0

    def run(self, action: Callable[[Client], T], *, repeatable: bool = True) -> T:
        """Run `action` with the connection to itself.

        Servers and routers drop idle connections, so a repeatable action that fails on an old one
        gets a second try on a new one.
        """
        with self._lock:
            while True:
                old = self._client is not None
                client = self._client = self._client or self._connect()
                try:
                    result = action(client)
                except _BROKEN as error:
                    self._drop()
                    if not (old and repeatable):
                        kind = HungUp if isinstance(error, imaplib.IMAP4.abort) else Unavailable
                        raise kind(self._describe(self._explain(error))) from None
                except imaplib.IMAP4.error as error:
                    raise Declined(self._describe(_words(error))) from None
                except NewsfilterdError:
                    raise
                except BaseException:
                    self._drop()  # an answer may be half read
                    raise
                else:
                    return result

    def close(self) -> None:
        if not self._lock.acquire(timeout=1):
            return  # a thread is waiting on a dead server, which must not hold up the exit
        try:
            if self._client:
                with suppress(*_BROKEN, imaplib.IMAP4.error):
                    self._client.socket().settimeout(1)
                    self._client.logout()
            self._drop()
        finally:
            self._lock.release()

    def _drop(self) -> None:
        client, self._client = self._client, None
        if client:
            with suppress(OSError):
                client.shutdown()

    def _connect(self) -> Client:
        # The lower bound keeps a clock that was set back from lengthening the pause.
        if 0 < self._paused_until - self._now() <= self._pause:
            raise Unavailable(self._problem)
        shortest, longest = _PAUSE_AFTER_FAILURE
        try:
            client = self._log_in()
        except _LoginRefused as refusal:
            shortest, longest = _PAUSE_AFTER_REFUSAL
            self._problem = self._describe(str(refusal))
        except NewsfilterdError as error:
            self._problem = str(error)
        except (*_BROKEN, imaplib.IMAP4.error) as error:
            self._problem = self._describe(self._explain(error))
        else:
            self._failures = 0
            return client
        self._drop()
        self._pause = min(shortest << min(self._failures, 10), longest)
        self._paused_until = self._now() + self._pause
        self._failures += 1
        raise Unavailable(self._problem)

    def _log_in(self) -> Client:
        account, server = self._account, self._server
        secret = account.token or account.password
        if secret is None:
            raise NewsfilterdError(f"accounts.{account.name} needs a password or a token_command")
        credential = secret.reveal()
        context = tls_context(account)
        client = self._client = Client(
            server.host,
            server.port,
            ssl=server.implicit_tls,
            ssl_context=context,
            timeout=SocketTimeout(CONNECT_TIMEOUT, READ_TIMEOUT),
        )
        client.prepare()
        if not server.implicit_tls:
            if not client.has_capability("STARTTLS"):
                raise _LoginRefused("it offers no STARTTLS, so no password was sent; try imaps://")
            client.starttls(context)
        try:
            if account.token:
                client.oauth2_login(account.username, credential)
            elif client.has_capability("AUTH=PLAIN"):
                client.plain_login(account.username, credential)
            elif (account.username + credential).isascii():
                client.login(account.username, credential)
            else:
                raise _LoginRefused("it takes only ASCII passwords; use an app password")
        except LoginError as error:
            # imapclient gives this name to a lost connection and to a busy server as well.
            if isinstance(error.__context__, imaplib.IMAP4.abort) or "[UNAVAILABLE]" in str(error):
                raise
            raise _LoginRefused(self._advise(_words(error))) from None
        client.after_login()
        return client

    def _advise(self, words: str) -> str:
        refused = f"the login as {self._account.username} was refused ({words})"
        if self._account.token:
            return f"{refused}; check that token_command prints a fresh access token for IMAP"
        return (
            f"{refused}; check the username and password. Many providers need an app password, "
            "and Microsoft takes no password at all: use token_command there"
        )

    def _explain(self, error: BaseException) -> str:
        if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
            return explain_tls(error, self._account, "imap")
        if isinstance(error, TimeoutError):
            return "no answer in time; check the network and the port (993 needs imaps://)"
        if isinstance(error, socket.gaierror):
            return "the host name was not found; check its spelling and the network"
        if isinstance(error, ConnectionRefusedError):
            return "the connection was refused; check the port, and that the server is running"
        return f"the connection failed ({_words(error)}); it will be tried again"

    def _describe(self, problem: str) -> str:
        return f"IMAP server {self._server} (accounts.{self._account.name}): {problem}"


def _words(error: object) -> str:
    """Return what a server said, fit for one line of a log."""
    words = "".join(c if c.isprintable() else " " for c in str(error)[:300])
    return _DOVECOT_TIMING.sub("", words).rstrip(".")
