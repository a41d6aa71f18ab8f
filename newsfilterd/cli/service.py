"""`systemd`."""

import os
import re
import sys
from pathlib import Path

import click
from click.core import ParameterSource

from newsfilterd.cli.session import config_path

_SYSTEM_CONFIG = Path("/etc/newsfilterd/config.toml")
_HIDDEN_FROM_SYSTEM_UNIT = ("/home", "/root", "/run/user", "/tmp", "/var/tmp")


@click.command()
@click.option("--system", is_flag=True, help="The hardened system unit, not the user unit.")
def systemd(system: bool) -> None:
    """Print a systemd unit that runs this installation.

    \b
    mkdir -p ~/.config/systemd/user
    newsfilterd systemd > ~/.config/systemd/user/newsfilterd.service
    systemctl --user enable --now newsfilterd
    """
    named = click.get_current_context().find_root().get_parameter_source("config")
    config = config_path().absolute()
    if system and named is ParameterSource.DEFAULT:
        config = _SYSTEM_CONFIG
    # -P: a folder called newsfilterd in the home directory must not be taken for the program.
    command = [sys.executable, "-P", "-m", "newsfilterd", "--config", str(config), "run"]
    lines = [f"ExecStart={' '.join(_quoted(word.replace('$', '$$')) for word in command)}"]
    if not system and (data_home := os.environ.get("XDG_DATA_HOME")):
        # systemd reads no shell profile, and would use another database than the shell does.
        lines.insert(0, f"Environment={_quoted(f'XDG_DATA_HOME={data_home}')}")
    unit = _template("newsfilterd-system.service" if system else "newsfilterd.service")
    click.echo(re.sub("(?m)^ExecStart=.*", lambda _: "\n".join(lines), unit), nl=False)
    needed = (Path(sys.executable), Path(sys.base_prefix), Path(__file__).parent.parent, config)
    for path in needed if system else ():
        if any(map(path.is_relative_to, _HIDDEN_FROM_SYSTEM_UNIT)):
            advice = "keep the program under /opt and the config under /etc, or use the user unit"
            click.echo(f"warning: the system unit cannot see {path}; {advice}", err=True)


def _template(name: str) -> str:
    """A wheel has the units in the package, and a checkout beside it."""
    package = Path(__file__).parent.parent
    folder = package / "units" if (package / "units").is_dir() else package.parent / "systemd"
    return (folder / name).read_text("utf-8")


def _quoted(word: str) -> str:
    escaped = re.sub(r'["\\]', r"\\\g<0>", word).replace("%", "%%")
    return escaped if re.fullmatch(r"[\w/.=+@-]+", word) else f'"{escaped}"'
