"""`report`."""

from pathlib import Path

import click

from newsfilterd.cli.session import open_runtime, require_profile
from newsfilterd.cli.target import require_target


@click.command()
@click.argument("file", metavar="FILE.html", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--days",
    metavar="N",
    type=click.IntRange(1, 10_000),
    default=365,
    help="How far to look back. Default: 365.",
)
@click.option("--profile", metavar="NAME", help="Only this profile.")
def report(file: Path, days: int, profile: str | None) -> None:
    """Write a page of charts on how the filter is doing.

    It shows the volume, the shares delivered and liked, and which sources earn their place.
    """
    from newsfilterd.report import render

    runtime = open_runtime()
    require_profile(runtime.config, profile)
    require_target(file, runtime.config)
    file.write_text(render(runtime, days, profile), "utf-8")
    click.echo(f"Wrote {file}; open it in a browser", err=True)
