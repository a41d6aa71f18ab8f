"""`list` and `why`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from newsfilterd.cli.output import print_json, print_table
from newsfilterd.cli.session import find_item, open_runtime, require_profile

if TYPE_CHECKING:
    from newsfilterd.api import Item
    from newsfilterd.runtime import Runtime
    from newsfilterd.store.decisions import Decision

_WITHOUT_NOTE = {
    "backlog": "It was already there, and too old, when its source was first polled",
    "classifier": "Its score was too low",
}


@click.command("list")
@click.option("--profile", metavar="NAME", help="Only this profile's.")
@click.option("--accepted/--rejected", default=None, help="Only those delivered, or the others.")
@click.option("--search", metavar="WORDS", help='Only items with all these words or "phrases".')
@click.option(
    "--limit", type=click.IntRange(0, 2**62), default=40, metavar="N", help="Default 40; 0: all."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def list_decisions(
    profile: str | None, accepted: bool | None, search: str | None, limit: int, as_json: bool
) -> None:
    """List decisions, newest first."""
    from datetime import UTC, datetime

    runtime = open_runtime()
    require_profile(runtime.config, profile)
    records = runtime.store.listing.decisions(
        profile=profile, accepted=accepted, search=search, limit=limit
    )
    if as_json:
        for record in records:
            for key in ("accepted", "waiting"):
                record[key] = bool(record[key])
            for key in ("published", "seen"):
                if record[key] is not None:
                    record[key] = datetime.fromtimestamp(int(record[key]), UTC).isoformat()
        print_json(records)
        return
    if not records:
        hint = "" if runtime.store.items.position() else "; try `newsfilterd run --once`"
        click.echo(f"Nothing to list{hint}.", err=True)
        return
    zone = runtime.config.timezone
    print_table(
        ["id", "date", "profile", "decision", "score", "vote", "from", "title"],
        (
            [
                r["id"],
                f"{datetime.fromtimestamp(r['published'] or r['seen'], zone):%Y-%m-%d}",
                r["profile"] + (f"/{r['topic']}" if r["topic"] else ""),
                _outcome(r["reason"], accepted=r["accepted"], waiting=r["waiting"]),
                r["score"],
                r["feedback"],
                r["publisher"],
                r["title"],
            ]
            for r in records
        ),
        shrink=["from", "title"],
    )


def _outcome(reason: str, *, accepted: bool, waiting: bool) -> str:
    if accepted:
        return "suggested" if reason == "explore" else "accepted"
    if waiting:
        return "waiting"
    return reason if reason in ("backlog", "duplicate") else "rejected"


@click.command()
@click.argument("item_id", metavar="ID")
@click.option("--profile", metavar="NAME", help="Only this profile's.")
def why(item_id: str, profile: str | None) -> None:
    """Give the reasons for a decision.

    The start of an id is enough. The words and judged items shown are those that count in the
    profile's latest model.
    """
    runtime = open_runtime()
    require_profile(runtime.config, profile)
    seq = find_item(runtime, item_id)
    item = runtime.store.items.load([seq])[seq]
    click.secho(item.title, bold=True)
    click.echo(" · ".join(filter(None, [item.id, item.publisher, item.url])))
    decisions = runtime.store.decisions.about([seq], profile)
    if not decisions:
        click.echo("\nNot decided: it is waiting for the next cycle, or no such profile reads it.")
    for decision in decisions:
        outcome = _outcome(decision.reason, accepted=decision.accepted, waiting=decision.waiting)
        if decision.waiting:
            outcome += " for room under per_day"
        if topic := runtime.store.judgements.standing(seq, decision.profile)[1] or decision.topic:
            outcome += f" as {topic}"
        click.secho(f"\n{decision.profile}: {outcome}, score {decision.score:.3f}", bold=True)
        for line in _reasons(runtime, item, decision):
            click.echo(f"  {line}")


def _reasons(runtime: Runtime, item: Item, decision: Decision) -> list[str]:
    from newsfilterd.profiles.explain import explain

    lines = [decision.note or _WITHOUT_NOTE.get(decision.reason, "")]
    twins = runtime.store.stories.twins([decision.item]).get(decision.item, [])
    for twin in runtime.store.items.load(twins, "brief").values():
        lines.append(f"Same story: {twin.id} from {twin.publisher}")
    profile = runtime.config.profiles.get(decision.profile)
    if profile and decision.reason in ("classifier", "explore"):
        documents = runtime.models.documents.of([decision.item])
        reasons = runtime.models.filter(profile, refit=False).explain(documents)
        [found] = explain(runtime.store, profile.name, [item], reasons)
        lines += [f"For: {', '.join(found.terms_for)}"] * bool(found.terms_for)
        lines += [f"Against: {', '.join(found.terms_against)}"] * bool(found.terms_against)
        lines += [f"{n.similarity:.0%} like {n.phrase}" for n in found.neighbours]
        if found.note and found.note.casefold() != decision.note.casefold():
            lines.append(f"{profile.classifier.name}: {found.note}")
    if vote := runtime.store.judgements.standing(decision.item, decision.profile)[0]:
        lines.append(f"You asked for {vote} like this")
    return lines
