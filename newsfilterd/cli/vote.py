"""`more`, `less` and `undo`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from newsfilterd.cli.session import find_item, open_runtime, require_profile

if TYPE_CHECKING:
    from newsfilterd.api import Vote
    from newsfilterd.runtime import Runtime

_Kind = Literal["more", "less", "undo"]

_profile_option = click.option(
    "--profile", metavar="NAME", help="Default: those that delivered the item, or the only one."
)


@click.command()
@click.argument("items", metavar="ID|FILE...", nargs=-1, required=True)
@_profile_option
def more(items: Sequence[str], profile: str | None) -> None:
    """Ask for more items like these.

    An item that was rejected is also delivered, in the next cycle. A FILE is a mail, or a .txt,
    .md or .html file of your own.
    """
    _cast("more", items, profile)


@click.command()
@click.argument("items", metavar="ID|FILE...", nargs=-1, required=True)
@_profile_option
def less(items: Sequence[str], profile: str | None) -> None:
    """Ask for fewer items like these."""
    _cast("less", items, profile)


@click.command()
@click.argument("items", metavar="ID...", nargs=-1, required=True)
@click.option("--profile", metavar="NAME", help="Default: every profile.")
def undo(items: Sequence[str], profile: str | None) -> None:
    """Withdraw your votes on these items."""
    _cast("undo", items, profile)


def _cast(kind: _Kind, arguments: Sequence[str], profile: str | None) -> None:
    """Either every vote is recorded or none is."""
    from newsfilterd.pipeline import learn

    runtime = open_runtime()
    require_profile(runtime.config, profile)
    votes = [_vote(runtime, kind, argument, profile) for argument in arguments]
    lines = []
    with runtime.store.transaction(durable=True):
        for vote in votes:
            id = learn.id_of(vote)
            if changed := learn.record(runtime, vote):
                [item] = runtime.store.items.load(runtime.store.items.find([id]).values()).values()
                lines.append(f"{id}: {kind} for {', '.join(changed)}: {item.title}")
            else:
                lines.append(f"{id}: {'no vote to withdraw' if kind == 'undo' else 'already so'}")
    click.echo("\n".join(lines))


def _vote(runtime: Runtime, kind: _Kind, argument: str, profile: str | None) -> Vote:
    from newsfilterd.api import ConfigError, Vote
    from newsfilterd.pipeline import learn

    store = runtime.store
    if os.path.isfile(argument):
        vote = _vote_on_file(runtime, kind, Path(argument), profile)
    elif not argument.strip().isalnum():
        raise ConfigError(f"there is no file {argument}; give a file, or an id from `list`")
    else:
        seq = find_item(runtime, argument)
        vote = Vote(kind=kind, item_id=store.items.ids([seq])[seq], profile=profile, deliver=True)
    decisions = store.decisions.about(store.items.find([learn.id_of(vote)]).values())
    # A mail client cannot be asked which profile was meant, so `more` may guess there. We can ask.
    guessed = vote.profile is None and len(decisions) > 1 and not any(d.accepted for d in decisions)
    unclear = guessed or not learn.profiles_for(runtime, vote, decisions)
    if unclear and kind != "undo" and len(runtime.config.profiles) > 1:
        names = ", ".join(runtime.config.profiles)
        raise ConfigError(f"no profile delivered {argument}; name one with --profile: {names}")
    return vote


def _vote_on_file(runtime: Runtime, kind: _Kind, path: Path, profile: str | None) -> Vote:
    """A mail that newsfilterd delivered stands for its item."""
    from email.parser import BytesHeaderParser

    from newsfilterd.api import Vote
    from newsfilterd.files import read_item

    item = read_item(path)
    headers = BytesHeaderParser().parsebytes(item.mail.raw if item.mail else b"")
    delivery = runtime.store.outbox.find(str(headers.get("X-Newsfilterd-Delivery", "")).strip())
    item_id, delivered_by = delivery or (str(headers.get("X-Newsfilterd-Item", "")).strip(), None)
    return Vote(kind=kind, item_id=item_id, item=item, profile=profile or delivered_by)
