"""Put a mail source together from its options."""

import os
from collections.abc import Callable, Sequence

from newsfilterd.api import Batch, ConfigError, Context, Cursor, Delivery, Outcome, Votes
from newsfilterd_plugins.feedback.triage import Triage
from newsfilterd_plugins.mail.connect import open_imap, open_maildir, territory, triage_targets
from newsfilterd_plugins.mail.mailbox import Folder, Mailbox
from newsfilterd_plugins.sources.mail import ImapOptions, MaildirOptions, MailOptions
from newsfilterd_plugins.sources.mail.reader import Reader
from newsfilterd_plugins.sources.mail.threads import OwnThreads

Place = tuple[Mailbox, Folder]


def imap_source(name: str, options: ImapOptions, context: Context) -> "MailSource":
    mailbox = open_imap(options.account, context)
    _declare_target(name, mailbox, options, context)
    return _build(
        mailbox.key, lambda: (mailbox, mailbox.locate(options.folder)), options, context, None
    )


def maildir_source(name: str, options: MaildirOptions, context: Context) -> "MailSource":
    path = options.path
    # The path may be one folder of a Maildir++ tree. Later and Sent are then beside it.
    like_a_folder = path.name.startswith(".") and options.folder == "INBOX"
    for root in (path, path.parent) if like_a_folder else (path,):
        _declare_target(name, open_maildir(root, context), options, context)

    def find() -> Place:
        inside = os.path.isdir(path.parent / "cur") or os.path.exists(path / "maildirfolder")
        if like_a_folder and inside:
            mailbox = open_maildir(path.parent, context)
            return mailbox, mailbox.locate(path.name)
        mailbox = open_maildir(path, context)
        return mailbox, mailbox.locate(options.folder)

    return _build(open_maildir(path, context).key, find, options, context, options.address)


def _declare_target(name: str, mailbox: Mailbox, options: MailOptions, context: Context) -> None:
    if options.move_rejected_to:
        triage_targets(context)[territory(mailbox, options.move_rejected_to)] = name


def _build(
    key: str, find: Callable[[], Place], options: MailOptions, context: Context, address: str | None
) -> "MailSource":
    addresses = [account.address for account in context.accounts.values()]
    threads = OwnThreads(options.sent_folder, [*addresses, address or ""], context)
    key = f"{key}/{options.folder}"
    if options.move_rejected_to is None:
        return MailSource(key, find, threads, context)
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
        return self._reader.poll(*self._find(), cursor)

    def check(self) -> Sequence[str]:
        mailbox, folder = self._find()
        listing = mailbox.scan(folder)
        remarks = [f"messages in {'/'.join(folder)}: {len(listing.starred if listing else ()):,}"]
        sent = self._threads.sent_folder(mailbox)
        if sent is None:
            return [*remarks, "no sent mail was found; set sent_folder to keep answers to yours"]
        mailbox.scan(sent)
        return remarks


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
        mailbox, folder = self._find()
        later = mailbox.locate(self._later)
        if later == folder:
            raise ConfigError("move_rejected_to must not be the folder that is read")
        return mailbox, folder, later
