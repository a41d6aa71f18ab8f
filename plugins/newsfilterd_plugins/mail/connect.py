"""Get the one mailbox object that all plugins share. Nothing is opened until it is used."""

import os
import re
from pathlib import Path

from newsfilterd.api import Account, ConfigError, Context
from newsfilterd_plugins.mail.mailbox import Mailbox


def open_maildir(path: Path, context: Context) -> Mailbox:
    from newsfilterd_plugins.mail.maildir import MaildirMailbox

    root = Path(os.path.abspath(context.directory / path))
    return context.share(("maildir", root), lambda: MaildirMailbox(root))


def open_imap(account: Account, context: Context) -> Mailbox:
    from newsfilterd_plugins.mail.imap import ImapMailbox

    server = account.imap
    if server is None:
        raise ConfigError(f'accounts.{account.name} has no IMAP server; add imap = "imaps://HOST"')
    return context.share(("imap", account.name), lambda: ImapMailbox(account, server, context.now))


def territory(mailbox: Mailbox, name: str) -> tuple[str, ...]:
    """Return one path for all ways to write a folder's name, without asking the server.

    Only the server knows its delimiter, and whether it tells letter case.
    """
    return (mailbox.key, *re.findall("[^/.]+", re.sub("^inbox[/.]", "", name.lower())))


def source_folders(context: Context) -> set[tuple[str, ...]]:
    """The territory of each folder that a source reads.

    Sources fill this and `triage_targets` in for the sinks, which are built after them.
    """
    return context.share("source folders", set)


def triage_targets(context: Context) -> dict[tuple[str, ...], str]:
    """The territory of each `move_rejected_to`, with the name of its source."""
    return context.share("triage targets", dict)
