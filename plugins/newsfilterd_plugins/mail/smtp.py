"""Send mail through an account's SMTP server, always over verified TLS."""

import smtplib
import ssl
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from newsfilterd.api import Account, NewsfilterdError, Unavailable
from newsfilterd.api.markup import one_line
from newsfilterd_plugins.mail.tls import explain_tls, tls_context

TIMEOUT = 60
_HELLO = "[127.0.0.1]"  # as mail clients say: the machine's name would end up in the headers


class SmtpRefusal(NewsfilterdError):
    """The server said no for good (5xx): nothing arrived, and asking again soon will not help."""

    def __init__(self, message: str, *, for_content: bool = False) -> None:
        super().__init__(message)
        self.for_content = for_content


class Smtp:
    """One connection, opened when first needed. Raises `SmtpRefusal` or `Unavailable`."""

    def __init__(self, account: Account) -> None:
        if account.smtp is None:
            raise ValueError(f"accounts.{account.name} has no SMTP server")
        self._account = account
        self._server = account.smtp
        self._client: smtplib.SMTP | None = None

    def connect(self) -> smtplib.SMTP:
        if self._client is not None:
            return self._client
        host, port = self._server.host, self._server.port
        tls = tls_context(self._account)
        with self._step("the connection", "check the host and the port"):
            if self._server.implicit_tls:
                self._client = smtplib.SMTP_SSL(host, port, _HELLO, timeout=TIMEOUT, context=tls)
            else:
                self._client = smtplib.SMTP(host, port, _HELLO, TIMEOUT)
                self._client.starttls(context=tls)
            self._client.ehlo_or_helo_if_needed()
        key = f"accounts.{self._account.name}"
        advice = (
            f"check {key}.token_command"
            if self._account.token
            else f"check the password of {key}; Gmail and others need an app password, "
            "and Microsoft needs token_command"
        )
        with self._step("the login", advice):
            self._log_in(self._client)
        return self._client

    def verify(self, recipient: str) -> None:
        """Try the login and both addresses, and send nothing."""
        client = self._address(recipient)
        with self._step("the connection"):
            client.rset()

    def send(self, recipient: str, message: bytes) -> None:
        """Send a 7-bit message that has LF line endings."""
        client = self._address(recipient)
        with self._step("the message", for_content=True):
            _expect(client.data(message.replace(b"\n", b"\r\n")))

    def close(self) -> None:
        if self._client is not None:
            with suppress(OSError):
                self._client.quit()
        self._drop()

    def _drop(self) -> None:
        if self._client is not None:
            self._client.close()
            self._client = None

    def _address(self, recipient: str) -> smtplib.SMTP:
        client = self.connect()
        account = self._account
        with self._step(f"the sender {account.address}", f"check accounts.{account.name}"):
            _expect(client.mail(account.address))
        with self._step(f"the recipient {recipient}", "check that address"):
            _expect(client.rcpt(recipient))
        return client

    def _log_in(self, client: smtplib.SMTP) -> None:
        # Not smtplib's login, which fails on a password that is not ASCII, and tries a wrong one
        # once for each mechanism.
        account = self._account
        user = account.username
        offered = client.esmtp_features.get("auth", "").upper().split()
        if not offered:  # a relay that knows its clients by their address
            return
        if account.token:
            bearer = _base64(f"user={user}\1auth=Bearer {account.token.reveal()}\1\1")
            reply = client.docmd("AUTH XOAUTH2", bearer)
            # A refusal comes as a challenge, and wants an empty answer.
            _expect(client.docmd("") if reply[0] == 334 else reply)
        elif account.password:
            password = account.password.reveal()
            if "PLAIN" in offered:
                _expect(client.docmd("AUTH PLAIN", _base64(f"\0{user}\0{password}")))
            elif "LOGIN" in offered:
                _expect(client.docmd("AUTH LOGIN"), 3)
                _expect(client.docmd(_base64(user)), 3)
                _expect(client.docmd(_base64(password)))
            else:
                raise smtplib.SMTPResponseException(504, f"it takes only {', '.join(offered)}")

    @contextmanager
    def _step(self, what: str, advice: str = "", *, for_content: bool = False) -> Iterator[None]:
        server = f"the SMTP server {self._server}"
        try:
            try:
                yield
            except BaseException:
                self._drop()
                raise
        except smtplib.SMTPResponseException as error:
            code, said = error.smtp_code, error.smtp_error
            words = one_line(said.decode(errors="replace") if isinstance(said, bytes) else said)
            answer = f"{code} {words[:200]}"
            if code >= 500:
                problem = f"{server} refused {what} ({answer}); {advice}".rstrip("; ")
                raise SmtpRefusal(problem, for_content=for_content) from None
            if code < 400:
                raise Unavailable(f"{self._server} does not speak SMTP; check the port") from None
            raise Unavailable(f"{server} put off {what} ({answer}); it is tried again") from None
        except smtplib.SMTPNotSupportedError:
            problem = "offers no STARTTLS, and nothing is sent unencrypted; try smtps://"
            raise Unavailable(f"{server} {problem}") from None
        except ssl.SSLError as error:
            raise Unavailable(f"{server}: {explain_tls(error, self._account, 'smtp')}") from None
        except UnicodeError:
            raise SmtpRefusal(f"{server} cannot be given {what}; write it in ASCII") from None
        except OSError as error:
            problem = f"{error.strerror or error}; if this lasts, check the host and the port"
            raise Unavailable(f"cannot reach {server}: {problem}") from None


def _expect(reply: tuple[int, bytes], hundreds: int = 2) -> None:
    if reply[0] // 100 != hundreds:
        raise smtplib.SMTPResponseException(*reply)


def _base64(text: str) -> str:
    return b64encode(text.encode()).decode()
