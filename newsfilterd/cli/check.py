"""`check` and `plugins`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from newsfilterd.cli.output import print_table, progress
from newsfilterd.cli.session import open_runtime

if TYPE_CHECKING:
    from newsfilterd.runtime import Runtime

_CHECKS_AT_ONCE = 32


@click.command()
@click.option("--online", is_flag=True, help="Also try each login, folder and feed.")
def check(online: bool) -> None:
    """Check the config. Nothing is delivered or changed."""
    from newsfilterd.files import read_item
    from newsfilterd.pipeline.tally import count

    runtime = open_runtime()
    config = runtime.config
    _ = runtime.links
    classifiers_work = _try_classifiers(runtime)
    for profile in config.profiles.values():
        for seeds in (profile.seeds, *profile.topics.values()):
            for file in seeds.files:
                read_item(file)
    for warning in (*config.warnings, *_unused_judgements(runtime)):
        click.echo(f"warning: {warning}")
    sizes = [(config.sources, "source"), (config.profiles, "profile"), (config.sinks, "sink")]
    click.echo(f"{config.path} is valid: {', '.join(count(len(n), noun) for n, noun in sizes)}")
    sys.exit(0 if try_plugins(runtime, online=online) and classifiers_work else 1)


def _try_classifiers(runtime: Runtime) -> bool:
    from newsfilterd.api import ConfigError
    from newsfilterd.registry import describe, factory_of

    works = True
    for name, profile in runtime.config.profiles.items():
        try:
            factory_of(profile.classifier.plugin)(profile.classifier.options)
        except ConfigError as error:
            where = f"{runtime.config.path.name}: profiles.{name}.classifier"
            raise ConfigError(*(f"{where}: {problem}" for problem in error.problems)) from None
        except (Exception, SystemExit) as error:
            click.echo(f"{click.style('FAILED', fg='red')}  profile {name}: {describe(error)}")
            works = False
    return works


def _unused_judgements(runtime: Runtime) -> list[str]:
    if not runtime.config.database.exists():
        return []
    return [
        f'no profile uses the judgements of "{name}"; renamed_from = "{name}" gives them to one'
        for name in runtime.store.judgements.profiles()
        if name not in runtime.config.profiles
    ]


def try_plugins(runtime: Runtime, *, online: bool) -> bool:
    """Print how each plugin's own check goes. Offline, only those that failed to load are named."""
    from newsfilterd.api import redact
    from newsfilterd.pipeline.parallel import in_parallel
    from newsfilterd.registry import describe
    from newsfilterd.runtime import Broken

    if online and runtime.config.database.exists():
        runtime.http.keep_holds(runtime.store.db.get("holds", {}))
    links = {
        id(link.plugin): link
        for named in reversed(runtime.links.values())
        for link in named.values()
    }
    wanted = [
        link
        for link in links.values()
        if isinstance(link.plugin, Broken) or (online and hasattr(link.plugin, "check"))
    ]
    results = {}
    with progress("Checking", len(wanted)) as advance:
        for link, result in in_parallel(
            lambda link: list(link.plugin.check() or ()), wanted, _CHECKS_AT_ONCE, runtime.stopping
        ):
            results[str(link)] = result
            advance(1)
    for name, result in sorted(results.items()):
        if isinstance(result, BaseException):
            click.echo(f"{click.style('FAILED', fg='red')}  {name}: {describe(result)}")
        else:
            remarks = f": {redact('; '.join(map(str, result)))}" if result else ""
            click.echo(f"{click.style('ok', fg='green')}      {name}{remarks}")
    return not any(isinstance(result, BaseException) for result in results.values())


@click.command()
def plugins() -> None:
    """List the installed plugins."""
    from newsfilterd.registry import Registry

    registry = Registry()
    print_table(
        ["kind", "type", "package", "what it does"],
        (
            [kind.removesuffix("s"), name, registry.origins[kind, name].split(".")[0], p.summary]
            for kind, known in registry.plugins.items()
            for name, p in known.items()
        ),
        shrink=["what it does"],
    )
    for fault in registry.faults:
        click.echo(f"error: {fault}", err=True)
    sys.exit(1 if registry.faults else 0)
