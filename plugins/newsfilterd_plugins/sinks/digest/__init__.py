"""The `digest` sink: one mail a day, and the replies to it as votes."""

import re
from pathlib import Path

from newsfilterd.api import Account, Options, Plugin, hookimpl
from newsfilterd_plugins.sinks.digest.schedule import parse_days, parse_time

_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w.-]+", re.ASCII)


class DigestOptions(Options, frozen=True, kw_only=True):
    account: Account | None = None
    directory: Path | None = None
    at: str = "07:00"
    days: tuple[str, ...] | str = "daily"
    to: str | None = None

    def __post_init__(self) -> None:
        if not self.directory and not self.account:
            raise ValueError("set `account` to send the digest, or `directory` to save it")
        if not self.directory and self.account and not self.account.smtp:
            raise ValueError(f"to send the digest, set `smtp` in [accounts.{self.account.name}]")
        if self.to is not None and not _ADDRESS.fullmatch(self.to):
            raise ValueError(f'`to` must be one address such as "me@example.org", not {self.to!r}')
        parse_time(self.at)
        parse_days(self.days)


@hookimpl
def newsfilterd_sinks() -> list[Plugin]:
    return [
        Plugin(
            "digest",
            "newsfilterd_plugins.sinks.digest.sink:build",
            DigestOptions,
            "One mail a day; replies to it are votes",
            private=True,
        )
    ]
