"""The sources `imap` and `maildir`: a mail folder, read without changing it."""

from pathlib import Path

from newsfilterd.api import Account, Options, Plugin, hookimpl

_INTERVAL = 120  # a poll that finds nothing costs one round trip


class MailOptions(Options, frozen=True, kw_only=True):
    folder: str = "INBOX"
    move_rejected_to: str | None = None
    sent_folder: str | None = None
    """Where the user's own mail is, if the mailbox does not say."""

    def __post_init__(self) -> None:
        for key in ("folder", "move_rejected_to", "sent_folder"):
            name = getattr(self, key)
            if name is not None and not (name.strip("/. ") and name.isprintable()):
                raise ValueError(f"{key} must be the name of a folder, such as Lists/lkml")
        if (self.move_rejected_to or "").lower() == self.folder.lower():
            raise ValueError("move_rejected_to must not be the folder that is read")


class ImapOptions(MailOptions, frozen=True, kw_only=True):
    account: Account


class MaildirOptions(MailOptions, frozen=True, kw_only=True):
    path: Path
    address: str | None = None
    """The user's own address, if no account and no sent mail gives it."""


@hookimpl
def newsfilterd_sources() -> list[Plugin]:
    return [
        Plugin(
            "imap",
            f"{__name__}.build:imap_source",
            ImapOptions,
            "A folder of an IMAP account",
            private=True,
            interval=_INTERVAL,
        ),
        Plugin(
            "maildir",
            f"{__name__}.build:maildir_source",
            MaildirOptions,
            "A Maildir on this machine",
            private=True,
            interval=_INTERVAL,
        ),
    ]
