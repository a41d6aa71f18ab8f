"""Put a mail source together from its options."""

from collections.abc import Callable, Sequence
from pathlib import Path

from newsfilterd.api import Batch, ConfigError, Context, Cursor, Delivery, Outcome, Votes
from newsfilterd_plugins.feedback.triage import Triage
from newsfilterd_plugins.mail.connect import (
    open_imap,
    open_maildir,
    source_folders,
    territory,
    triage_targets,
)
from newsfilterd_plugins.mail.mailbox import Folder, Mailbox
from newsfilterd_plugins.mail.maildir_files import root_of
from newsfilterd_plugins.sources.mail import ImapOptions, MaildirOptions, MailOptions
from newsfilterd_plugins.sources.mail.reader import Reader
from newsfilterd_plugins.sources.mail.threads import OwnThreads

Place = tuple[Mailbox, str]
"""A mailbox, and the name of a folder in it."""


def imap_source(name: str, options: ImapOptions, context: Context) -> "MailSource":
    mailbox = open_imap(options.account, context)
    return _build(name, mailbox.key, lambda: (mailbox, options.folder), options, context, None)


def maildir_source(name: str, options: MaildirOptions, context: Context) -> "MailSource":
    def find() -> Place:
        # The path may be one folder of a tree, once it exists. Later and Sent are then beside it.
        root = root_of(options.path) if options.folder == "INBOX" else options.path
        folder = options.path.relative_to(root)
        return open_maildir(root, context), options.folder if folder == Path() else str(folder)

    key = open_maildir(options.path, context).key
    return _build(name, key, find, options, context, options.address)


def _build(
    name: str,
    key: str,
    find: Callable[[], Place],
    options: MailOptions,
    context: Context,
    address: str | None,
) -> "MailSource":
    mailbox, folder = find()
    source_folders(context).add(territory(mailbox, folder))
    addresses = [account.address for account in context.accounts.values()]
    threads = OwnThreads(options.sent_folder, [*addresses, address or ""], context)
    key = f"{key}/{options.folder}"
    if options.move_rejected_to is None:
        return MailSource(key, find, threads, context)
    triage_targets(context)[territory(mailbox, options.move_rejected_to)] = name
    return TriagedSource(key, find, threads, context, options.move_rejected_to)


class MailSource:
    def __init__(
        self, key: str, find: Callable[[], Place], threads: OwnThreads, context: Context
    ) -> None:
        self.key = key
        self._find = find
        self._threads = threads
        self._reader = Reader(threads, context)

    def poll(self, cursor: Cursor) -> Batch:
        return self._reader.poll(*self._locate(), cursor)

    def check(self) -> Sequence[str]:
        mailbox, folder = self._locate()
        listing = mailbox.scan(folder)
        remarks = [f"messages in {'/'.join(folder)}: {len(listing.starred if listing else ()):,}"]
        if not self._threads.sent_folders(mailbox):
            return [*remarks, "no sent mail was found; set sent_folder to keep answers to yours"]
        return remarks

    def _locate(self) -> tuple[Mailbox, Folder]:
        mailbox, name = self._find()
        return mailbox, mailbox.locate(name)


class TriagedSource(MailSource):
    """Plays the roles `Triage` and `Feedback` too."""

    def __init__(
        self, key: str, find: Callable[[], Place], threads: OwnThreads, context: Context, later: str
    ) -> None:
        super().__init__(key, find, threads, context)
        self._later = later
        self._triage = Triage(context)

    def poll(self, cursor: Cursor) -> Batch:
        batch = super().poll(cursor)
        self._triage.note_arrivals(batch.items)
        return batch

    def read(self, cursor: Cursor) -> Votes:
        return self._triage.read(*self._folders(), cursor)

    def set_aside(self, deliveries: Sequence[Delivery]) -> Sequence[Outcome]:
        return self._triage.set_aside(*self._folders(), deliveries)

    def check(self) -> Sequence[str]:
        remarks = super().check()
        mailbox, _, later = self._folders()
        if later not in mailbox.folders(later):
            return [*remarks, f"{'/'.join(later)} will be created"]
        mailbox.scan(later)
        return remarks

    def _folders(self) -> tuple[Mailbox, Folder, Folder]:
        mailbox, folder = self._locate()
        later = mailbox.locate(self._later)
        if later == folder:
            raise ConfigError("move_rejected_to must not be the folder that is read")
        return mailbox, folder, later
