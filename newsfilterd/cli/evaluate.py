"""`evaluate`: measure classifiers on a labelled stream, or on the user's own judgements."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from newsfilterd.cli.output import print_json, print_table, progress
from newsfilterd.cli.session import open_runtime, require_profile

if TYPE_CHECKING:
    from newsfilterd.evaluation import Result, Tasks
    from newsfilterd.evaluation.history import Comparison
    from newsfilterd.evaluation.protocols import Step

_WITH_HISTORY = {"history", "profile", "classifier", "options", "as_json"}


def _settings(ctx: click.Context, param: click.Parameter, pairs: Sequence[str]) -> dict[str, Any]:
    settings = {}
    for pair in pairs:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not key or not equals:
            raise click.BadParameter(f"write {pair!r} as KEY=VALUE, such as alpha=0.1")
        settings[key] = _typed(value)
    return settings


def _typed(value: str) -> Any:
    for number in int, float:
        with suppress(ValueError):
            return number(value)
    return {"true": True, "false": False}.get(value.lower(), value.strip("\"'"))


def _fraction(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):  # it passes every range check
        raise click.BadParameter("give a number from 0 to 1")
    return value


@click.command()
@click.argument("tasks", metavar="[TASKS.json]", type=click.Path(path_type=Path), required=False)
@click.option("--classifier", metavar="NAME", help="The classifier to measure. Default: logistic.")
@click.option(
    "--option",
    "options",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_settings,
    help="An option of the classifier. Repeatable.",
)
@click.option(
    "--batch",
    metavar="N",
    type=click.IntRange(1),
    help="Items decided before labels arrive. Default: 100, or 1 for tracking.",
)
@click.option(
    "--judged",
    metavar="FRACTION",
    type=click.FloatRange(0, 1),
    callback=_fraction,
    help="The user judges only this fraction of the deliveries.",
)
@click.option(
    "--delay",
    metavar="ITEMS",
    type=click.IntRange(0),
    default=0,
    help="The user judges this many items late.",
)
@click.option("--likes-only", is_flag=True, help="The user never dislikes anything.")
@click.option(
    "--seeds", metavar="N", type=click.IntRange(0), help="Start from only N seeds of each topic."
)
@click.option(
    "--drop-interest", is_flag=True, help="The user also wants a second topic, until half way."
)
@click.option("--topic", "topics", metavar="NAME", multiple=True, help="Only this. Repeatable.")
@click.option("--history", is_flag=True, help="Compare the classifiers on your own judgements.")
@click.option("--profile", metavar="NAME", help="With --history: only this profile.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def evaluate(
    tasks: Path | None,
    classifier: str | None,
    options: dict[str, Any],
    batch: int | None,
    topics: Sequence[str],
    history: bool,
    profile: str | None,
    as_json: bool,
    **habits: Any,
) -> None:
    """Measure a classifier on a labelled stream, or on your votes.

    TASKS.json names a stream and the topics to find in it, and needs no config. In the table,
    T11SU is 1 for a perfect filter and 0.333 for one that delivers nothing.
    """
    if history:
        _refuse_replay_options()
        _history(profile, classifier, options, as_json)
        return
    if tasks is None:
        raise click.UsageError("give a task file, or --history to use your own judgements")
    if profile is not None:
        raise click.UsageError("--profile goes with --history; use --topic with a task file")

    from newsfilterd import evaluation
    from newsfilterd.config import build_classifier
    from newsfilterd.config.uses import DEFAULT_CLASSIFIER

    built = build_classifier(classifier or DEFAULT_CLASSIFIER, options)
    loaded = evaluation.load_tasks(tasks)
    user = evaluation.User(**habits)
    result = evaluation.evaluate(loaded, built, user, only=topics, steps=_shown(loaded, batch))
    if as_json:
        print_json(result.as_json())
    else:
        _print_result(result)


def _shown(tasks: Tasks, batch: int | None) -> Iterator[Step]:
    from newsfilterd.evaluation import batches

    with progress("Replaying", len(tasks.documents) - tasks.start) as advance:
        for step in batches(tasks, batch):
            yield step
            advance(len(step[0]))


def _print_result(result: Result) -> None:
    headers = ["topic", "relevant", "delivered", "precision", "recall", "T11SU"]
    rows: list[list[Any]] = [
        [t.topic.name, len(t.topic.relevant), len(t.delivered), t.precision, t.recall, t.t11su]
        for t in result.topics
    ]
    if result.protocol == "tracking":
        print_table(headers[:-1], [row[:-1] for row in rows])
        click.echo(f"\naccuracy {result.accuracy:.3f}")
        return
    mean = result.mean
    rows.append(["mean", None, None, mean["precision"], mean["recall"], mean["t11su"]])
    if any(topic.dropped for topic in result.topics):
        headers += ["dropped", "still delivered"]
        for row, topic in zip(rows, result.topics, strict=False):
            dropped = topic.as_json()["dropped"]
            row += [dropped["name"], f"{dropped['delivered']} of {dropped['items']}"]
        rows[-1] += [None, None]
    print_table(headers, rows, shrink=["topic"])


def _refuse_replay_options() -> None:
    context = click.get_current_context()
    for param in context.command.params:
        given = context.get_parameter_source(param.name or "") is ParameterSource.COMMANDLINE
        if given and param.name not in _WITH_HISTORY:
            name = "a task file" if param.name == "tasks" else param.opts[0]
            raise click.UsageError(f"--history cannot be combined with {name}")


def _history(only: str | None, name: str | None, options: dict[str, Any], as_json: bool) -> None:
    from newsfilterd.config import build_classifier
    from newsfilterd.evaluation.history import compare
    from newsfilterd.registry import Registry, describe

    if options and name is None:
        raise click.UsageError("--option needs --classifier, to say whose option it is")
    runtime = open_runtime()
    require_profile(runtime.config, only)
    installed = {}
    for each in Registry().plugins["classifiers"]:
        try:
            installed[each] = build_classifier(each, {})
        except Exception as error:  # a plugin's may need options, or be broken
            if each != name:
                click.echo(f"warning: {each} is left out: {describe(error)}", err=True)
    rivals = {each: built for each, built in installed.items() if getattr(built, "learns", True)}
    if name is not None:
        settings = " ".join(f"{key}={value}" for key, value in options.items())
        rivals[f"{name} {settings}".strip()] = build_classifier(name, options)
    profiles = [p for p in runtime.config.profiles.values() if only in (None, p.name)]
    background = runtime.models.background(refresh=True)  # `all` keeps no statistics
    comparisons = {}
    with progress("Comparing", len(profiles)) as advance:
        for profile in profiles:
            training, scorer = runtime.models.training(profile), profile.classifier.name
            comparisons[profile.name] = compare(rivals, training, background, scorer)
            advance(1)
    if as_json:
        print_json({"profiles": [{"name": n, **c.as_json()} for n, c in comparisons.items()]})
        return
    for index, (profile_name, comparison) in enumerate(comparisons.items()):
        click.echo("\n" * bool(index) + f"{profile_name}: ", nl=False)
        _print_comparison(comparison)


def _print_comparison(comparison: Comparison) -> None:
    from newsfilterd.evaluation.history import ENOUGH

    click.echo(f"{comparison.likes} liked, {comparison.dislikes} disliked")
    if not comparison.trials:
        click.echo(f"Too few judgements to tell: it takes {ENOUGH} likes, and as many other items.")
        return
    print_table(
        ["classifier", "ranking", "likes accepted", "dislikes accepted", "stream accepted"],
        [
            [t.classifier, t.ranking, t.likes_accepted, t.dislikes_accepted, t.stream_accepted]
            for t in comparison.trials
        ],
    )
    rival = "a dislike" if comparison.against == "dislikes" else "a random item"
    click.echo(f"Ranking is how often a like scores above {rival}; 0.5 is chance.")
    *others, last = comparison.contenders
    if others:
        click.echo(f"Too close to tell between {', '.join(others)} and {last}.")
    else:
        click.echo(f"{last} ranks best, by a clear margin.")
