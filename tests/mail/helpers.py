"""Sample mail, and the config that reads it."""

import time
from email.utils import formatdate

from tests.support.maildir import MaildirUser

_START = time.time()


def mail(subject, body="Some words.", *, date=_START, **fields):
    """Return a message. `in_reply_to="x"` adds a field, and `message_id=None` takes one away."""
    fields = {
        "from": "Ann Writer <ann@example.com>",
        "subject": subject,
        "date": formatdate(date),
        "message_id": f"<{subject.replace(' ', '-')}@example.com>",
        "content_type": "text/plain; charset=utf-8",
    } | {name.rstrip("_"): value for name, value in fields.items()}
    lines = [
        f"{name.replace('_', '-').title()}: {v}" for name, v in fields.items() if v is not None
    ]
    return "\r\n".join([*lines, "", body, ""]).encode()


def subjects(user, folder):
    lines = (line for raw in user.messages(folder).values() for line in raw.splitlines())
    return sorted(line[9:].decode() for line in lines if line.startswith(b"Subject: "))


def source_toml(user, folder="Lists", name="letters"):
    """Return the config for a source on the user's mailbox. More keys may follow it."""
    if isinstance(user, MaildirUser):
        return f'[sources.{name}]\ntype = "maildir"\npath = "{user.path(folder)}"\n'
    return f'{user.toml()}[sources.{name}]\ntype = "imap"\naccount = "home"\nfolder = "{folder}"\n'
