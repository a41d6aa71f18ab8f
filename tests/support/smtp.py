"""A real SMTP server on loopback that insists on TLS and a login.

- `smtp`: a server of its own. `smtp.toml()` is a whole `[accounts.*]` table.
- `smtp_server(user)`: a server for an IMAP user, with the same login and authority.
  `server.toml()` then has both servers. Pass `implicit_tls=True` for smtps://.

smtp.fail("DATA", "451 Try later", times=1)    # also "AUTH", "MAIL" and "RCPT"
smtp.hook = lambda raw: ...                    # runs once a mail is stored, before the answer
smtp.received[-1].message["Subject"]
"""

import asyncio
import base64
import email
import email.policy
import ssl
import threading
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property

import pytest
import trustme
from aiosmtpd.smtp import SMTP, AuthResult

from newsfilterd.api import Account, Secret, Server
from tests.support import ports

HOST = "127.0.0.1"
TOKEN = "an-access-token"


@dataclass
class Mail:
    raw: bytes
    sender: str = ""
    recipients: tuple[str, ...] = ()

    @cached_property
    def message(self):
        return email.message_from_bytes(self.raw, policy=email.policy.default)

    @cached_property
    def text(self):
        return self.message.get_body(["plain"]).get_content().replace("\r\n", "\n")

    @cached_property
    def html(self):
        return self.message.get_body(["html"]).get_content().replace("\r\n", "\n")


class SmtpServer:
    def __init__(self, directory, user=None, *, implicit_tls=False, tls=True, without=()):
        """`without` names login mechanisms that are not to be offered."""
        self.user = user
        self.implicit_tls = implicit_tls
        self._holder = ports.reserve(HOST)
        self.port = self._holder.getsockname()[1]
        self.received = []
        self.attempts = []
        """Every mail that was transmitted, the refused ones too."""
        self.logins = 0
        self.hook = None
        self._failures = {}
        self._without = without
        if user:
            self.address, self.name, self.password = user.address, user.name, user.password
            certificate, self.ca_file = user.server.certificate, user.server.ca_file
        else:
            self.address, self.name, self.password = "me@example.org", "me", "sesame-sësame"
            authority = trustme.CA()
            certificate, self.ca_file = authority.issue_cert(HOST), directory / "smtp-ca.pem"
            authority.cert_pem.write_to_path(self.ca_file)
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER) if tls else None
        if tls:
            certificate.configure_cert(self._tls)
        self._loop = None
        self.start()

    def start(self):
        """After `stop`, listen on the same port again."""
        self._loop = loop = asyncio.new_event_loop()
        tls = self._tls if self.implicit_tls else None
        opening = loop.create_server(self._session, HOST, self.port, ssl=tls)
        self._server = loop.run_until_complete(opening)
        self._thread = threading.Thread(target=loop.run_forever, daemon=True)
        self._thread.start()

    def stop(self):
        """Hang up on every client, and stop listening."""

        async def hang_up():
            self._server.close()
            sessions = asyncio.all_tasks() - {asyncio.current_task()}
            for session in sessions:
                session.cancel()
            await asyncio.gather(*sessions, return_exceptions=True)

        if self._loop:
            asyncio.run_coroutine_threadsafe(hang_up(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
            self._loop = None

    def close(self):
        self.stop()
        self._holder.close()

    def fail(self, command, answer, times=1, when=lambda raw: True):
        """Give this answer to the next commands; for DATA, only `when` the mail is such."""
        self._failures[command] = [answer, times, when]

    def toml(self, name="home", login=None):
        url = f'smtp = "smtp{"s" * self.implicit_tls}://{HOST}:{self.port}"\n'
        if self.user:
            return self.user.toml(name, login) + url
        return (
            f'[accounts.{name}]\naddress = "{self.address}"\nusername = "{self.name}"\n'
            + (login or f'password = "{self.password}"')
            + f'\nca_file = "{self.ca_file}"\n{url}'
        )

    def account(self, name="home", **changes):
        settings = {
            "address": self.address,
            "username": self.name,
            "password": Secret(self.password),
            "imap": self.user and self.user.account().imap,
            "smtp": Server(HOST, self.port, implicit_tls=self.implicit_tls),
            "ca_file": self.ca_file,
        }
        return Account(name, **settings | changes)

    def _session(self):
        starttls = None if self.implicit_tls else self._tls
        return SMTP(
            self,
            hostname="localhost",
            loop=self._loop,
            tls_context=starttls,
            require_starttls=bool(starttls),
            auth_require_tls=bool(starttls),  # aiosmtpd does not notice implicit TLS
            auth_exclude_mechanism=self._without,
            authenticator=self._authenticate,
        )

    def _failure(self, command, raw=b""):
        answer, times, when = self._failures.get(command, (None, 0, None))
        if times and when(raw):
            self._failures[command][1] -= 1
            return answer
        return None

    def _authenticate(self, server, session, envelope, mechanism, login):
        return self._admit(tuple(login) == (self.name.encode(), self.password.encode()))

    async def auth_XOAUTH2(self, server, arguments):
        expected = f"user={self.name}\1auth=Bearer {TOKEN}\1\1".encode()
        right = base64.b64decode(arguments[1]) == expected
        if not right:
            await server.challenge_auth('{"status":"401"}')
        return self._admit(right)

    def _admit(self, right):
        self.logins += 1
        failure = self._failure("AUTH")
        return AuthResult(success=right and not failure, handled=False, message=failure)

    async def handle_MAIL(self, server, session, envelope, address, options):
        if not session.authenticated:
            return "530 Log in first"
        if failure := self._failure("MAIL"):
            return failure
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if failure := self._failure("RCPT"):
            return failure
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        mail = Mail(envelope.content, envelope.mail_from, tuple(envelope.rcpt_tos))
        self.attempts.append(mail)
        if failure := self._failure("DATA", mail.raw):
            return failure
        self.received.append(mail)
        if self.hook:
            self.hook(mail.raw)
        return "250 OK"


@pytest.fixture
def smtp_server(tmp_path_factory):
    with ExitStack() as stack:

        def make(user=None, **options):
            server = SmtpServer(tmp_path_factory.mktemp("smtp"), user, **options)
            stack.callback(server.close)
            return server

        yield make


@pytest.fixture
def smtp(smtp_server):
    return smtp_server()
