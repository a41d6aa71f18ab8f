"""`run` and `digest`."""

import sys
from pathlib import Path

import click

from newsfilterd.cli.output import progress
from newsfilterd.cli.session import open_runtime
from newsfilterd.cli.target import require_target


@click.command()
@click.option("--once", is_flag=True, help="Do one cycle for every source, then exit.")
def run(once: bool) -> None:
    """Read feedback, poll, decide and deliver, until stopped.

    SIGTERM stops the daemon, and SIGHUP makes it read the config again.
    """
    import logging

    from newsfilterd import locks, process
    from newsfilterd.pipeline import cycle
    from newsfilterd.pipeline.tally import Tally

    process.prepare()
    runtime = open_runtime()
    _ = runtime.links  # a mistake in the config comes before any other complaint
    with locks.sole_runner(runtime.config.data_dir):
        if not once:
            from newsfilterd.daemon import Daemon

            Daemon(runtime).run()
            return
        log = logging.getLogger(__name__)
        for warning in runtime.config.warnings:
            log.warning("%s", warning)
        tally = Tally(progress=progress)
        cycle.begin(runtime)
        cycle.cycle(runtime, runtime.config.sources, tally, eager=True)
    log.info("%s", tally)
    sys.exit(1 if tally.failed else 0)


@click.command()
@click.option(
    "--preview",
    metavar="FILE.html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Only write it to this file.",
)
@click.option("--sink", "sink_name", metavar="NAME", help="Which digest, if there are several.")
def digest(preview: Path | None, sink_name: str | None) -> None:
    """Send the pending digest now."""
    from newsfilterd.api import ConfigError
    from newsfilterd.config.tables import suggest
    from newsfilterd.pipeline import deliver
    from newsfilterd.pipeline.tally import Tally, count

    runtime = open_runtime()
    digests = {n: link for n, link in runtime.links["sink"].items() if deliver.is_scheduled(link)}
    if not digests:
        raise ConfigError('there is no digest; add a [sinks.NAME] with type = "digest"')
    if sink_name is not None and sink_name not in digests:
        raise ConfigError(f'there is no digest "{sink_name}"; {suggest(sink_name, digests)}')
    links = [link for name, link in digests.items() if sink_name in (None, name)]
    if preview is not None:
        require_target(preview, runtime.config)
        preview.write_text(deliver.preview(runtime, links[0]), "utf-8")
        click.echo(f"Wrote the digest {links[0].name} to {preview}", err=True)
        return
    tally = Tally()
    for link in links:
        try:
            deliver.send_scheduled(runtime, link, tally, only_if_due=False)
        except Exception as error:
            deliver.record_failure(runtime, link, error, tally)
    if tally.failed:
        sys.exit(1)
    sent = f"Sent {count(tally.delivered, 'item')}"
    click.echo(sent if tally.delivered else "Nothing new since the last digest", err=True)
