"""`init`."""

from __future__ import annotations

import os
import shlex
import sys
from typing import TYPE_CHECKING

import click

from newsfilterd.cli.session import config_path
from newsfilterd.cli.subscriptions import print_outcome

if TYPE_CHECKING:
    from newsfilterd.config import Config
    from newsfilterd.setup.starter import Mail


@click.command()
@click.argument("feeds", metavar="[URL|FILE.opml]...", nargs=-1)
def init(feeds: tuple[str, ...]) -> None:
    """Write a commented starter config. Never overwrites one.

    Give it the addresses of feeds, and any file that `import` reads. With no arguments, on a
    terminal, it asks for feeds, an interest and a mail account, and tries the login.
    """
    from newsfilterd.api import ConfigError
    from newsfilterd.setup import questions, starter
    from newsfilterd.subscriptions import editing, reading

    path = config_path()
    if os.path.lexists(path):
        raise ConfigError(
            f"{path} exists already, and is left as it is; "
            "edit it, or subscribe with `newsfilterd add` or `newsfilterd import`"
        )
    about, mail = "", None
    if not feeds and sys.stdin.isatty() and sys.stdout.isatty():
        click.echo(f"This writes {path}. Enter skips a question; Ctrl-C leaves nothing behind.")
        wanted = questions.ask_feeds(path)
        about = questions.ask_interest()
        mail = questions.ask_mail(path)
        click.echo()
    else:
        wanted = reading.read_arguments(feeds, path)
    outcome = editing.extend(starter.text(about, mail), path, wanted)
    starter.write(path, outcome.text, mail)
    click.echo(f"Wrote {path}")
    if wanted.feeds or wanted.remarks:
        print_outcome(outcome)
    _print_next_steps(outcome.config, mail)


def _print_next_steps(config: Config, mail: Mail | None) -> None:
    from click.core import ParameterSource

    program = "newsfilterd"
    root = click.get_current_context().find_root()
    if root.get_parameter_source("config") is ParameterSource.COMMANDLINE:
        program += f" --config {shlex.quote(str(config_path()))}"
    steps = {
        "add URL": "subscribe to a feed or a site",
        "import FILE": "bring feeds from OPML, newsboat or rss2email",
        "check --online": "try each feed" + " and the login" * bool(mail),
        "run --once": "poll and deliver once",
        "run": "keep going",
    }
    click.echo("\nNext:")
    for command, purpose in list(steps.items())[2 if config.sources else 0 :]:
        click.echo(f"  {program} {command:15} # {purpose}")
    folder = mail.folder if mail else "News"
    where = f"of {mail.address}" if mail else f"of the Maildir {config.data_dir / 'Maildir'}"
    click.echo(f"\nItems arrive in the folder {folder}/news {where}.")
    click.echo(f"Teach the filter by moving them to {folder}/More or {folder}/Less.")
