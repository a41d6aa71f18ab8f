"""`demo`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from newsfilterd.cli.output import print_table, progress

if TYPE_CHECKING:
    from newsfilterd.demo import Message, Scratch

# What the demo's reader looks for in the subjects of the sample mail.
_TASTE = {"More": ("kernel", "telescope", "astronomers"), "Less": ("united", "crypto")}


@click.command()
@click.argument("urls", metavar="[URL]...", nargs=-1)
def demo(urls: Sequence[str]) -> None:
    """Show the whole loop on sample feeds, or on yours.

    It works in a new temporary folder, and touches neither your config nor your mail.
    """
    import logging
    import shlex
    import tempfile

    from newsfilterd.demo import PROFILE, Scratch

    logging.getLogger("newsfilterd").setLevel(logging.WARNING)
    scratch = Scratch(Path(tempfile.mkdtemp(prefix="newsfilterd-demo-")), urls)
    if not urls:
        scratch.publish("monday")
    _step("1. The first poll. The filter knows nothing yet, so it sends a spread of suggestions.")
    first = scratch.run_once(progress)
    click.echo(f"{first}.")
    if not urls:
        _on_samples(scratch)
    elif len(mail := scratch.messages(PROFILE)) > 1:
        _on_own_feeds(scratch, mail)
    script = Path(sys.argv[0])
    program = (
        [str(script)] if script.name == "newsfilterd" else [sys.executable, "-m", "newsfilterd"]
    )
    command = shlex.join([*program, "--config", str(scratch.config)])
    _step(f"The mail is in {scratch.maildir}")
    click.echo(
        f"Read it:        mutt -f {shlex.quote(str(scratch.maildir / f'.News.{PROFILE}'))}\n"
        "Teach it:       move mail to News/More or News/Less, or star it\n"
        f"Poll again:     {command} run --once\n"
        f"Look back:      {command} list\n"
        f"Make it yours:  {shlex.join(program)} init"
    )
    sys.exit(1 if first.failed else 0)


def _on_samples(scratch: Scratch) -> None:
    from newsfilterd.demo import PROFILE

    _step("2. You move a few mails, as you would in any mail client.")
    for folder, words in _TASTE.items():
        for message in scratch.messages(PROFILE):
            if any(word in message.subject.lower() for word in words):
                _move(scratch, message, folder)
    _step("3. The next day's poll. The filter has learned from those moves.")
    scratch.publish("tuesday")
    tally = scratch.run_once(progress)
    click.echo(f"{tally}.\n")
    with scratch.runtime() as runtime:
        records = runtime.store.listing.decisions(limit=tally.new)
    print_table(
        ["decision", "score", "title"],
        (
            ["delivered" if r["accepted"] else "filtered out", r["score"], r["title"]]
            for r in sorted(records, key=lambda record: -record["score"])
        ),
        shrink=["title"],
    )


def _on_own_feeds(scratch: Scratch, mail: Sequence[Message]) -> None:
    """These feeds have nothing new yet, so their other items show what a vote does."""
    from newsfilterd.api import WANTED
    from newsfilterd.demo import PROFILE

    _step("2. Suppose that you move two mails, as you would in any mail client.")
    _move(scratch, mail[0], "More")
    _move(scratch, mail[-1], "Less")
    scratch.run_once(progress, poll=False)
    _step("3. The filter has learned from those moves. It would now put these items first.")
    with scratch.runtime() as runtime:
        records = [r for r in runtime.store.listing.decisions(limit=2000) if not r["feedback"]]
        seqs = runtime.store.items.find(record["id"] for record in records)
        documents = runtime.models.documents.of([seqs[record["id"]] for record in records])
        verdicts = runtime.models.filter(runtime.config.profiles[PROFILE]).score(documents)
    rows = [
        (r["score"], float(verdict.scores[WANTED]), r["title"])
        for r, verdict in zip(records, verdicts, strict=True)
    ]
    rows.sort(key=lambda row: -row[1])
    print_table(["score before", "now", "title"], rows[:8], shrink=["title"])
    for folder in _TASTE:
        for message in scratch.messages(folder):
            scratch.move(message, PROFILE)
    scratch.run_once(progress, poll=False)
    click.echo("\nThose were not your votes, so both mails were moved back, which withdraws them.")


def _move(scratch: Scratch, message: Message, folder: str) -> None:
    scratch.move(message, folder)
    click.echo(f"to News/{folder}: {message.subject}")


def _step(heading: str) -> None:
    click.secho(f"\n{heading}", bold=True)
