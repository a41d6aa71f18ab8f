import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.service.rig import EVERYTHING, subjects

UNITS = Path(__file__).parents[2] / "systemd"
SYSTEM_UNIT = UNITS / "newsfilterd-system.service"
needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")


def analyze(*arguments, **environment):
    command = ["systemd-analyze", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


@needs_systemd
@pytest.mark.parametrize("scope", ["--user", "--system"])
def test_the_units_are_valid_as_shipped_and_as_printed(home, scope):
    home.config = home.path / 'a "b" 100% $c.toml'
    printed = home.path / "newsfilterd.service"
    printed.write_text(home.run("systemd", *[scope] * (scope == "--system")).stdout)
    for unit in (printed, SYSTEM_UNIT if scope == "--system" else UNITS / "newsfilterd.service"):
        # Without this option, a misspelt key passes.
        strict = "--recursive-errors=no"
        assert not analyze("verify", scope, strict, unit, XDG_RUNTIME_DIR=str(home.path)).stderr


@needs_systemd
def test_the_system_unit_is_hardened():
    analyze("security", "--offline=true", "--threshold=20", SYSTEM_UNIT)


def test_the_printed_unit_starts_this_installation_with_its_credentials(home, web, feed, start):
    feed.publish()
    (home.path / "password").write_text("sesame\n")
    login = 'username = "me"\npassword_file = "$CREDENTIALS_DIRECTORY/password"\n'
    home.configure(feed.toml() + login + EVERYTHING)
    unit = home.run("systemd", env=os.environ | {"XDG_DATA_HOME": "/my data"}).stdout
    assert '\nEnvironment="XDG_DATA_HOME=/my data"\n' in unit
    settings = dict(re.findall(r"(?m)^(\w+)=(.*)", unit))
    daemon = start(command=shlex.split(settings["ExecStart"]), CREDENTIALS_DIRECTORY=str(home.path))
    daemon.wait_for(lambda: subjects(home))
    assert web.requests[0].headers["Authorization"] == "Basic bWU6c2VzYW1l"
    reload = shlex.split(settings["ExecReload"])
    subprocess.run(reload, env={"MAINPID": str(daemon.process.pid)}, check=True)
    daemon.wait_for(lambda: "reloaded" in daemon.log)


def test_a_system_unit_that_could_not_see_its_config_comes_with_a_warning(home):
    home.config = Path("/home/me/config.toml")
    assert "cannot see /home/me/config.toml" in home.run("systemd", "--system").stderr
    environment = {key: value for key, value in os.environ.items() if key != "NEWSFILTERD_CONFIG"}
    command = [sys.executable, "-m", "newsfilterd", "systemd", "--system"]
    unit = subprocess.check_output(command, text=True, env=environment)
    assert "--config /etc/newsfilterd/config.toml run\n" in unit


def system_calls(group):
    lines = analyze("syscall-filter", group).stdout.splitlines()[1:]
    names = {line.strip() for line in lines if line.strip() and "#" not in line}
    return {call for name in names for call in (system_calls(name) if name[0] == "@" else [name])}


@needs_systemd
@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_the_system_unit_allows_every_call_of_a_cycle(home, web, feed, imap, smtp_server):
    feed.publish(30)
    # Large enough to wait in the temporary folder, and to be parsed by a process of its own.
    ill_formed = f"<rss><channel><item><title>A & B</title></item>{' ' * 2**21}</channel></rss>"
    home.configure(f"""
        feeds = ["{web.serve("/ill-formed", ill_formed)}"]
        {smtp_server(imap).toml(login=f'password_command = "echo {imap.password}"')}
        {feed.toml()}
        [sinks]
        imap = {{ type = "folder", account = "home" }}
        files = {{ type = "folder", maildir = "Maildir" }}
        daily = {{ type = "digest", account = "home", at = "00:00" }}
        hook = {{ type = "webhook", url = "{web.serve("/hook")}" }}
    """)
    trace = home.path / "trace"
    (temporary := home.path / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(temporary), "PYTHONDONTWRITEBYTECODE": "1"}
    command = ["strace", "-f", "-o", trace, *home.command("run", "--once")]
    subprocess.run(command, check=True, env=environment)
    text, unit = trace.read_text(errors="replace"), SYSTEM_UNIT.read_text()
    allowed, denied = re.findall(r"(?m)^SystemCallFilter=~?(.*)", unit)
    used = set(re.findall(r"(?m)^\d+ +(\w+)\(", text)) - {"fchown"}  # by SQLite, only as root
    assert "connect" in used
    assert used - (system_calls(allowed) - system_calls(denied)) == set()
    assert text.count(f'execve("{sys.executable}"') == 2 and 'execve("/bin/sh"' in text
    written = set(re.findall(r'openat\(AT_FDCWD, "([^"]*)", O_(?:WRONLY|RDWR)', text))
    places = {Path(p).relative_to(home.path).parts[0] for p in written - {"/dev/null", "/dev/tty"}}
    assert places == {"data", "Maildir", "tmp"} and "\nPrivateTmp=yes\n" in unit
    [families] = re.findall(r"(?m)^RestrictAddressFamilies=(.*)", unit)
    assert set(re.findall(r" socket\((AF_\w+)", text)) <= set(families.split())
