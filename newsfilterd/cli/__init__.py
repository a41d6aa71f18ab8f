"""The command line. Modules here import the rest only once a command runs, to start quickly."""

import gc
import importlib
import os
import sys
from pathlib import Path
from typing import Any

import click

from newsfilterd import __version__

_SECTIONS = {
    "Set up": {
        "demo": "demo",
        "init": "setup",
        "add": "subscriptions",
        "import": "subscriptions",
        "export": "subscriptions",
        "check": "check",
        "systemd": "service",
    },
    "Run": {"run": "run", "digest": "run", "status": "status"},
    "Read and teach": {
        "list": "look",
        "why": "look",
        "more": "vote",
        "less": "vote",
        "undo": "vote",
        "report": "report",
        "evaluate": "evaluate",
    },
    "Maintain": {"rebuild": "data", "backup": "data", "restore": "data", "plugins": "check"},
}
_MODULES = {name: module for section in _SECTIONS.values() for name, module in section.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        members = vars(importlib.import_module(f"{__name__}.{_MODULES[cmd_name]}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in _SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(heading):
                formatter.write_dl([(f"{c.name:8}", c.get_short_help_str(66)) for c in commands])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            from newsfilterd.api import ConfigError, NewsfilterdError, redact

            if not isinstance(error, NewsfilterdError | OSError):
                raise
            for line in redact(str(error)).splitlines():
                click.echo(f"error: {line}", err=True)
            sys.exit(2 if isinstance(error, ConfigError) else 1)


def _default_config() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config") / "newsfilterd" / "config.toml"


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    envvar="NEWSFILTERD_CONFIG",
    default=_default_config,
    help="The config file. Default: $NEWSFILTERD_CONFIG, else ~/.config/newsfilterd/config.toml.",
)
@click.option("-v", "--verbose", is_flag=True, help="Log details, and tracebacks of plugins.")
@click.version_option(__version__, prog_name="newsfilterd")
@click.pass_context
def cli(ctx: click.Context, config: Path, verbose: bool) -> None:
    """Filter feeds and mail down to the few items a day that matter to you.

    Exit status: 0 fine; 1 a source or sink failed and the rest was done; 2 bad usage or config.
    """
    from newsfilterd import logs

    logs.set_up(verbose)
    ctx.obj = config.expanduser()


def main() -> None:
    os.umask(0o077)  # all that is written is somebody's mail or reading habits
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are too small to gain
    gc.set_threshold(50_000)  # the default spends a tenth of a run on finding few cycles
    try:
        cli(prog_name="newsfilterd")
    finally:
        gc.freeze()  # nor is a last search worth its time at exit
