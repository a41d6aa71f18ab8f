"""Get the one mailbox object that all plugins share. Nothing is opened until it is used."""

import os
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
