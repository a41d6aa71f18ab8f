"""`rebuild`, `backup` and `restore`."""

import time
from pathlib import Path

import click

from newsfilterd.cli.output import progress
from newsfilterd.cli.session import open_config, open_runtime
from newsfilterd.cli.target import require_target


@click.command()
def rebuild() -> None:
    """Retrain every profile from its judgements."""
    from newsfilterd.pipeline.tally import count

    runtime = open_runtime()
    profiles = runtime.config.profiles.values()
    runtime.models.rebuild()
    with progress("Training", len(profiles)) as advance:
        for profile in profiles:
            runtime.models.filter(profile)
            if profile.topics:
                runtime.models.sorter(profile)
            advance(1)
    for profile in profiles:
        votes = runtime.store.judgements.counts(profile.name)
        learned = f"{count(votes['more'], 'like')} and {count(votes['less'], 'dislike')}"
        click.echo(f"{profile.name}: trained {profile.classifier.name} on {learned}")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Copy the database to FILE, even while the daemon runs."""
    from newsfilterd.api import ConfigError
    from newsfilterd.store.backup import back_up

    runtime = open_runtime()
    database = runtime.config.database
    if not database.exists():
        raise ConfigError(f"there is no database at {database} yet; run newsfilterd first")
    require_target(file, runtime.config)
    back_up(runtime.store.db, file, time.time())
    click.echo(f"Wrote {file} ({file.stat().st_size / 1e6:.1f} MB)")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Put a backup in the database's place. Stop the daemon first.

    What was delivered since the backup is not delivered again, and the next cycle regains the
    votes that are still in your folders.
    """
    from newsfilterd import locks
    from newsfilterd.store import backup

    config = open_config()
    with locks.sole_runner(config.data_dir):
        aside = backup.restore(file, config.database, time.time())
    click.echo(
        f"Restored {file}" + (f"; the replaced database is kept as {aside}" if aside else "")
    )
