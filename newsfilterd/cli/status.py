"""`status`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from newsfilterd.cli.output import print_json, print_table
from newsfilterd.cli.session import open_runtime

if TYPE_CHECKING:
    from newsfilterd.runtime import Runtime

_TIMES = ("last_cycle", "last_success", "failing_since", "next_try")


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option(
    "--max-age",
    type=click.IntRange(1),
    metavar="MINUTES",
    help="Also fail if no cycle has ended for this long.",
)
def status(as_json: bool, max_age: int | None) -> None:
    """Show the health of each source, sink and profile.

    The exit status is 1 if any of them failed at its last try, which serves a monitor.
    """
    runtime = open_runtime()
    report = _gather(runtime)
    parts = [part for key in ("sources", "sinks", "feedback", "profiles") for part in report[key]]
    stale = max_age is not None and runtime.now() - (report["last_cycle"] or 0) > max_age * 60
    report["ok"] = not stale and all(part["ok"] for part in parts)
    if as_json:
        _spell_out_times(report, *parts)
        print_json(report)
    else:
        _print(report, runtime.now())
        if stale:
            click.echo(f"\nNo cycle has ended in the last {max_age} min; see the daemon's log.")
    sys.exit(0 if report["ok"] else 1)


def _gather(runtime: Runtime) -> dict[str, Any]:
    """Builds no plugin, so that it answers quickly, and also when one of them is broken."""
    from newsfilterd import locks
    from newsfilterd.pipeline.timing import DAY, next_poll

    config, store = runtime.config, runtime.store
    channels = {(channel.role, channel.name): channel for channel in store.channels.active()}
    waiting = store.outbox.counts()

    def health(role: Any, name: str, interval: float | None = None) -> dict[str, Any]:
        channel = channels.get((role, name))
        due = channel and (channel.not_before or store.outbox.next_try(channel.id))
        if channel and interval:
            due = next_poll(channel, interval, runtime.now()) or runtime.now()
        entry = {
            "name": name,
            "ok": not (channel and channel.error),
            "last_success": channel and channel.last_success,
            "error": channel and channel.error,
            "failures": channel.failures if channel else 0,
            "failing_since": channel and channel.failing_since,
            "next_try": due,
        }
        if role in ("sink", "triage"):
            entry["waiting"] = waiting.get(channel.id, 0) if channel else 0
        return entry

    def profile(name: str) -> dict[str, Any]:
        votes = store.judgements.counts(name)
        return health("profile", name) | {
            "classifier": config.profiles[name].classifier.name,
            "likes": votes["more"],
            "dislikes": votes["less"],
            "accepted_last_day": store.decisions.count_accepted(name, runtime.now() - DAY),
        }

    triage = [
        health(*key) | {"name": f"triage of {key[1]}"} for key in channels if key[0] == "triage"
    ]
    return {
        "running": locks.is_running(config.data_dir),
        "last_cycle": store.db.get("last_cycle"),
        "items": store.items.position(),
        "database": str(config.database),
        "sources": [health("source", name, use.interval) for name, use in config.sources.items()],
        "sinks": [health("sink", name) for name in config.sinks] + triage,
        "feedback": [health(*key) for key in channels if key[0] == "feedback"],
        "profiles": [profile(name) for name in config.profiles],
    }


def _spell_out_times(*records: dict[str, Any]) -> None:
    from datetime import UTC, datetime

    for record in records:
        for key in _TIMES:
            if record.get(key):
                record[key] = datetime.fromtimestamp(int(record[key]), UTC).isoformat()


def _print(report: dict[str, Any], now: float) -> None:
    def when(time: float | None, never: str = "never") -> str:
        return never if time is None else _relative(time - now)

    def state(part: dict[str, Any]) -> str:
        return "FAILING" if part["error"] else "ok" if part["last_success"] else "idle"

    def next_try(part: dict[str, Any]) -> str:
        return "due" if 0 < (part["next_try"] or 0) <= now else when(part["next_try"], "")

    running = "Running" if report["running"] else "Not running"
    click.echo(
        f"{running}; last cycle {when(report['last_cycle'])}; {report['items']} items seen\n"
    )
    print_table(
        ["source", "state", "last success", "next try"],
        ([s["name"], state(s), when(s["last_success"]), next_try(s)] for s in report["sources"]),
        shrink=["source"],
    )
    click.echo()
    outlets = report["sinks"] + [f | {"name": f"feedback {f['name']}"} for f in report["feedback"]]
    print_table(
        ["sink", "state", "last success", "next try", "waiting"],
        (
            [s["name"], state(s), when(s["last_success"]), next_try(s), s.get("waiting")]
            for s in outlets
        ),
    )
    click.echo()
    print_table(
        ["profile", "state", "classifier", "likes", "dislikes", "accepted in 24 h"],
        (
            [
                p["name"],
                state(p),
                p["classifier"],
                p["likes"],
                p["dislikes"],
                p["accepted_last_day"],
            ]
            for p in report["profiles"]
        ),
    )
    for part in (*report["sources"], *outlets, *report["profiles"]):
        if part["error"]:
            click.secho(f"\n{part['name']}, first failed {when(part['failing_since'])}:", bold=True)
            click.echo(f"  {part['error']}")


def _relative(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if abs(seconds) >= 1.5 * size:
            span = f"{abs(seconds) / size:.0f} {unit}"
            break
    else:
        span = f"{abs(seconds):.0f} s"
    return f"in {span}" if seconds > 0 else f"{span} ago"
