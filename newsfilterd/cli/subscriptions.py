"""`add`, `import` and `export`."""

from __future__ import annotations

import os
import stat
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from newsfilterd.cli.session import config_path, open_config
from newsfilterd.cli.target import require_target

if TYPE_CHECKING:
    from newsfilterd.subscriptions.editing import Outcome
    from newsfilterd.subscriptions.feeds import FeedList

_tag_option = click.option(
    "--tag", "tags", metavar="TAG", multiple=True, help="Add this tag. May be repeated."
)
_BACKLOG_HELP = 'What the first poll may deliver: an age such as 3d, "all" or "none".'


@click.command()
@click.argument("url")
@click.option("--name", metavar="NAME", help="Its name in the config. Default: from its title.")
@_tag_option
@click.option("--backlog", metavar="AGE", help=_BACKLOG_HELP)
@click.option("--offline", is_flag=True, help="Take URL for a feed, without fetching it.")
def add(
    url: str, name: str | None, tags: tuple[str, ...], backlog: str | None, offline: bool
) -> None:
    """Subscribe to a feed, or to the feed of a web page.

    URL may also be a file on this machine.
    """
    from newsfilterd.api import ConfigError, redact
    from newsfilterd.subscriptions import editing, finding
    from newsfilterd.subscriptions.feeds import Feed, FeedList, address

    path = config_path()
    feed = Feed(finding.locate(url, path))
    others: list[Feed] = []
    subscribed = editing.subscribed_in(path)
    if not offline and not subscribed.find(feed.url):
        feed, *others = finding.discover(feed.url, path)
    if name is not None and not subscribed.find(feed.url):
        if not subscribed.is_free(name):
            raise ConfigError(f"the name {name!r} is taken or has a meaning; choose another")
        feed.name = name
    outcome = _subscribe(FeedList([feed]), tags, backlog)
    for added in outcome.added:
        click.echo(f"Subscribed to {redact(added.url)} as {added.name}")
    for known in outcome.known:
        change = "added the tags" if outcome.tagged else "nothing changed"
        click.echo(f"Already subscribed to {redact(known.url)}{known.called}; {change}")
    for other in others:
        if address(other.url) != address(feed.url):
            click.echo(f"The page also offers {redact(other.url)} ({other.title or 'no title'})")
    _print_remarks(outcome)


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_tag_option
@click.option(
    "--backlog",
    metavar="AGE",
    help=f"{_BACKLOG_HELP} Default: none for a file of newsboat or rss2email, else the config's.",
)
def import_(file: Path, tags: tuple[str, ...], backlog: str | None) -> None:
    """Subscribe to the feeds in an OPML, newsboat or rss2email file.

    FILE is an OPML export, newsboat's `urls` or `rss2email.cfg`. Folders become tags. Nothing is
    fetched, and feeds that you have already only get the tags that they lack.
    """
    from newsfilterd.subscriptions.reading import read_list

    print_outcome(_subscribe(read_list(file), tags, backlog))


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--with-logins", is_flag=True, help="Keep the user:password@ of URLs.")
def export(file: Path | None, with_logins: bool) -> None:
    """Print your feeds as OPML, or write them to FILE. Tags become folders."""
    from newsfilterd.api import redact
    from newsfilterd.subscriptions import editing, opml
    from newsfilterd.subscriptions.feeds import without_login

    config = open_config()
    feeds = editing.subscribed_in(config.path).feeds
    for feed in feeds:
        bare = without_login(feed.url)
        if not with_logins:
            if bare != feed.url:
                _warn(f"the login of {redact(bare)} is left out; --with-logins keeps it")
            feed.url, feed.homepage = bare, without_login(feed.homepage)
        if redact(bare) != bare:
            _warn(f"{redact(bare)} seems to hold a key; mind whom you give the export")
    if file is None or file == Path("-"):
        sys.stdout.buffer.write(opml.write(feeds))
    else:
        require_target(file, config)
        file.touch(0o600)  # addresses may hold logins and keys
        file.write_bytes(opml.write(feeds))
        click.echo(f"Wrote {_feeds(len(feeds))} to {file}", err=True)


def _subscribe(wanted: FeedList, tags: tuple[str, ...], backlog: str | None) -> Outcome:
    from newsfilterd.setup import starter
    from newsfilterd.subscriptions import editing

    path = config_path()
    if backlog is not None:
        editing.require_valid({"url": "./feed.xml", "backlog": backlog}, path)
    for feed in wanted.feeds:
        feed.add_tags(tags)
        feed.backlog = backlog or feed.backlog
    is_new = not os.path.lexists(path)
    outcome = editing.subscribe(path, wanted, starter.text())
    if is_new and outcome.added:
        click.echo(f"Wrote {path}; `newsfilterd run --once` polls for the first time")
    return outcome


def print_outcome(outcome: Outcome) -> None:
    known = f"; already subscribed to {len(outcome.known)}" if outcome.known else ""
    tagged = f", of which {len(outcome.tagged)} got new tags" if outcome.tagged else ""
    click.echo(f"Added {_feeds(len(outcome.added))}{known}{tagged}")
    if read := sum(feed.backlog == "none" for feed in outcome.added):
        click.echo(f'For {_feeds(read)}, what the first poll finds counts as read (backlog "none")')
    _print_remarks(outcome)


def _print_remarks(outcome: Outcome) -> None:
    from newsfilterd import locks
    from newsfilterd.subscriptions.feeds import some, without_login

    for remark in outcome.remarks:
        _warn(remark)
    if not (outcome.added or outcome.tagged):
        return
    config = outcome.config
    read = set().union(*(profile.sources for profile in config.profiles.values()))
    if unread := [feed.name for feed in outcome.added if feed.name not in read]:
        _warn(f"no profile reads {some(unread)}; see the profiles' `sources`")
    has_login = any(without_login(feed.url) != feed.url for feed in outcome.added)
    if has_login and config.path.stat().st_mode & stat.S_IROTH:
        _warn(f"{config.path} now holds a login, and others can read it; chmod 600 it")
    if os.access(config.data_dir, os.W_OK) and locks.is_running(config.data_dir):
        click.echo(
            "The running daemon needs a reload to see this: "
            "`systemctl --user reload newsfilterd`, or SIGHUP"
        )


def _feeds(number: int) -> str:
    return f"{number} feed{'' if number == 1 else 's'}"


def _warn(text: str) -> None:
    click.echo(f"warning: {text}", err=True)
