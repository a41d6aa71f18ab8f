"""Each program, set up at its best in a folder of its own."""

import json
import mailbox
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.measure import Cost, measure

BIN = Path(sys.executable).parent
INTERESTS = [
    "Python, Ruby, compilers, databases and open source programming",
    "elections, parliament, government policy and the economy",
    "space, astronomy, physics and scientific research",
]
EVERYTHING = '[profiles.news]\nclassifier = "all"\n'


def install(**packages: str) -> None:
    """Takes each program with its Debian package."""
    path = f"{os.environ['PATH']}:/usr/sbin"
    if missing := [name for tool, name in packages.items() if not shutil.which(tool, path=path)]:
        sudo = [] if os.geteuid() == 0 else ["sudo"]
        subprocess.run([*sudo, "apt-get", "update", "-qq"], check=True)
        subprocess.run([*sudo, "apt-get", "install", "-y", "-qq", *missing], check=True)


def profiles(count: int) -> str:
    return "".join(
        f'[profiles.p{n}]\nabout = "{INTERESTS[n % len(INTERESTS)]}"\n' for n in range(count)
    )


class Newsfilterd:
    def __init__(self, root: Path, urls: Sequence[str], settings: str) -> None:
        self.path = Path(tempfile.mkdtemp(dir=root))
        self.config = self.path / "config.toml"
        daemon = '[daemon]\ndata_dir = "data"\nbacklog = "all"\n'
        self.config.write_text(f"feeds = {json.dumps(list(urls))}\n{daemon}{settings}")

    def command(self, *arguments: object) -> list[str]:
        return [str(BIN / "newsfilterd"), "--config", str(self.config), *map(str, arguments)]

    def run(self, *arguments: object) -> Cost:
        return measure(self.command(*arguments), (0, 1))  # 1: real feeds include broken ones

    def poll(self) -> Cost:
        return self.run("run", "--once")

    def listed(self, *arguments: object) -> list[dict[str, object]]:
        return json.loads(subprocess.check_output(self.command("list", "--json", *arguments)))

    def delivered(self) -> int:
        return sum(1 for _ in self.path.glob("data/Maildir/.*/new/*"))


class Rss2email:
    def __init__(self, root: Path, urls: Sequence[str]) -> None:
        self.path = Path(tempfile.mkdtemp(dir=root))
        mailbox.Maildir(self.path / "Maildir").add_folder("INBOX")
        mailbox.Maildir(self.path / "Maildir" / "INBOX")
        feeds = "".join(f"[feed.f{n}]\nurl = {url}\n" for n, url in enumerate(urls))
        (self.path / "config").write_text(
            "[DEFAULT]\nto = me@example.org\nemail-protocol = maildir\nhtml-mail = True\n"
            f"maildir-path = {self.path / 'Maildir'}\nverbose = error\n{feeds}"
        )

    def poll(self) -> Cost:
        files = ["-c", self.path / "config", "-d", self.path / "data.json"]
        return measure([str(part) for part in (BIN / "r2e", *files, "run")], (0, 1))

    def delivered(self) -> int:
        return sum(1 for _ in self.path.glob("Maildir/*/new/*"))


class Newsboat:
    def __init__(self, root: Path, urls: Sequence[str]) -> None:
        self.path = Path(tempfile.mkdtemp(dir=root))
        (self.path / "urls").write_text("\n".join(urls))
        (self.path / "config").write_text(f"reload-threads {len(urls)}\n")

    def poll(self) -> Cost:
        files = ["-u", self.path / "urls", "-C", self.path / "config", "-c", self.path / "cache"]
        return measure(["newsboat", *map(str, files), "-x", "reload"])
