"""Deliver each item as a mail, to IMAP or a Maildir, and learn from where the user moves it."""

from collections.abc import Iterable
from pathlib import Path

from newsfilterd.api import Account, Options, Plugin, hookimpl


class FolderOptions(Options, frozen=True, kw_only=True):
    account: Account | None = None
    maildir: Path | None = None
    folder: str = "News"

    def __post_init__(self) -> None:
        if (self.account is None) == (self.maildir is None):
            raise ValueError('set either account = "NAME" or maildir = "PATH"')
        if self.account and not self.account.imap:
            raise ValueError(f'give [accounts.{self.account.name}] an imap = "imaps://HOST"')
        if self.folder.strip("/. ").upper() in ("", "INBOX"):
            raise ValueError('folder must name a folder for newsfilterd alone, such as "News"')


@hookimpl
def newsfilterd_sinks() -> Iterable[Plugin]:
    summary = "One mail for each item, in IMAP or Maildir folders; moving it is feedback"
    return [Plugin("folder", f"{__name__}.sink:FolderSink", FolderOptions, summary, private=True)]
