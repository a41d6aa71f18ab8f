"""The first config. A line that starts `#key` is a setting to try, and `# ` a comment."""

import os
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from newsfilterd.subscriptions import saving
from newsfilterd.subscriptions.toml import literal, table

_TEMPLATE = """\
# newsfilterd's config. Remove the # before a setting, and before its [heading], to use it.
# `newsfilterd check` finds mistakes. Paths are relative to this file.

#[daemon]
#data_dir = "~/.local/share/newsfilterd"
#timezone = "Europe/Berlin"
# What a new feed's first poll may deliver: an age, "all" or "none".
#backlog = "3d"

# A profile is one interest, with a folder of its own. Add as many as you like.
# With none, there is one named "news", which learns from your votes alone.
{profile}
# Words that outrank what it has learned.
#always = ["bcachefs"]
#never = ["sponsored"]
# At most about this many items a day, and how many rejects it offers a day, to learn from.
#per_day = 20
#explore = 5

# A mail account. imap:// and smtp:// mean STARTTLS. The password comes from password_command,
# password_file or password_env.
{account}

# Where items go. With no sinks, they go to a Maildir in data_dir.
# Move an item to the folder More or Less, or star it, and the filter learns.
{folder}

# One mail a day with all that was delivered. Reply "more 1 4" or "less 2" to vote.
{digest}

# Your feeds. `newsfilterd add URL` and `newsfilterd import FILE` put theirs at the end.
#[sources.example]
#type = "feed"
#url = "https://example.org/feed.xml"
#interval = "30m"
#tags = ["tech"]
"""


@dataclass
class Mail:
    address: str
    imap: str = ""
    smtp: str = ""
    username: str = ""
    ca_file: str = ""
    folder: str = "News"
    secret_key: str = "password_command"
    secret: str = ""
    password: str = ""
    """As typed. It goes to the file that `secret` names."""


_EXAMPLE = Mail(
    "me@example.org",
    "imaps://mail.example.org",
    "smtps://mail.example.org",
    secret="pass show mail",
)


def text(about: str = "", mail: Mail | None = None) -> str:
    shown = mail or _EXAMPLE
    account: dict[str, str | list[str]] = {
        "address": shown.address,
        "username": shown.username if shown.username != shown.address else "",
        shown.secret_key: shown.secret,
        "imap": shown.imap,
        "smtp": shown.smtp,
        "ca_file": shown.ca_file,
    }
    profile = f"[profiles.news]\nabout = {literal(about or 'Linux kernel, filesystems')}"
    folder = {"type": "folder", "account": "home", "folder": shown.folder}
    digest = {"type": "digest", "account": "home", "at": "07:00"}
    return _TEMPLATE.format(
        profile=_setting(profile, bool(about)),
        account=_setting(table(("accounts", "home"), account), bool(mail)),
        folder=_setting(table(("sinks", "news"), folder), bool(mail)),
        digest=_setting(table(("sinks", "daily"), digest), bool(mail and mail.smtp)),
    )


def _setting(lines: str, active: bool) -> str:
    lines = lines.rstrip("\n")
    return lines if active else "#" + lines.replace("\n", "\n#")


def password_file(config: Path) -> str:
    """Return a name that is free beside the config."""
    names = (f"mail-password{f'-{number}' if number > 1 else ''}" for number in count(1))
    return next(name for name in names if not os.path.lexists(config.parent / name))


def write(path: Path, config: str, mail: Mail | None) -> None:
    with saving.sole_editor(path):
        saving.create(path, config)
        if mail and mail.password:
            saving.create(path.parent / mail.secret, f"{mail.password}\n")
