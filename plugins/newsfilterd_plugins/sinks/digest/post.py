"""Get a digest's mails to where they go: an SMTP server, a directory, or both."""

import os
from datetime import tzinfo
from pathlib import Path

from newsfilterd.api import NewsfilterdError
from newsfilterd_plugins.mail import compose, own
from newsfilterd_plugins.mail.smtp import Smtp, SmtpRefusal
from newsfilterd_plugins.sinks.digest import DigestOptions
from newsfilterd_plugins.sinks.digest.journal import Letter


class Post:
    def __init__(self, options: DigestOptions, timezone: tzinfo) -> None:
        account = options.account
        self._smtp = Smtp(account) if account and account.smtp else None
        self._directory = options.directory
        self._sender = account.address if account else "newsfilterd@localhost"
        self._recipient = options.to or self._sender
        self._timezone = timezone

    def open(self) -> None:
        """Find out whether anything can be sent. Opening again costs nothing."""
        if self._smtp:
            self._smtp.connect()

    def close(self) -> None:
        if self._smtp:
            self._smtp.close()

    def send(self, letter: Letter, text: str, html: str) -> None:
        headers = {
            "From": compose.address("newsfilterd", self._sender),
            "To": self._recipient,
            "Subject": compose.subject(letter.subject),
            "Date": compose.date(letter.time, self._timezone),
            "Message-ID": own.message_id_for(letter.token),
            own.DELIVERY_HEADER: letter.token,
            "Auto-Submitted": "auto-generated",
            "X-Auto-Response-Suppress": "All",
        }
        message = compose.compose(headers, text, html)
        # Files come first: writing them again does no harm, and sending again does.
        files = self._save({f"{letter.name}.html": html.encode(), f"{letter.name}.eml": message})
        try:
            if self._smtp:
                self._smtp.send(self._recipient, message)
        except SmtpRefusal:
            for path in files:  # their entries will be in another digest
                path.unlink(missing_ok=True)
            raise

    def check(self) -> list[str]:
        remarks = []
        if self._directory:
            path = self._directory.absolute()
            nearest = next(folder for folder in (path, *path.parents) if folder.exists())
            if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
                raise NewsfilterdError(f"cannot write in {nearest}; choose another `directory`")
            remarks.append(f"digests are saved in {path}")
        if self._smtp:
            self._smtp.verify(self._recipient)
            remarks.append(f"digests are sent to {self._recipient}")
        return remarks

    def _save(self, files: dict[str, bytes]) -> list[Path]:
        if not self._directory:
            return []
        try:
            self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            for name, content in files.items():
                _write(self._directory / name, content)
            descriptor = os.open(self._directory, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        except OSError as error:
            problem = f"cannot save the digest in {self._directory}: {error.strerror}"
            raise NewsfilterdError(f"{problem}; its entries are kept until that is fixed") from None
        return [self._directory / name for name in files]


def _write(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{path.name}.tmp")
    with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
