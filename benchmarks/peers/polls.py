"""Polling the real feeds."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.measure import Cost, median
from benchmarks.peers.programs import EVERYTHING, Newsboat, Newsfilterd, Rss2email, profiles
from benchmarks.peers.server import serving
from benchmarks.peers.table import note, row

REPEATS = 5
IDLE_TIME = 180


def real_feeds(data: Path) -> list[bytes]:
    return [path.read_bytes() for path in sorted((data / "feeds").iterdir())]


def delivering(data: Path, root: Path) -> None:
    liked = root / "liked"
    liked.mkdir()
    for number, text in enumerate(["Python compilers", "Ruby on Rails", "database indexes"]):
        (liked / f"{number}.txt").write_text(text)
    with serving(real_feeds(data)) as feeds:
        peer = Rss2email(root, feeds.urls)
        theirs = peer.poll()
        for work, settings in [
            ("everything delivered", EVERYTHING),
            ("a profile with examples", f'[profiles.news]\nexamples = ["{liked}/*"]\n'),
        ]:
            runs = [Newsfilterd(root, feeds.urls, settings) for _ in range(REPEATS)]
            ours = median([run.poll() for run in runs])
            work = f"First poll, {work} ({runs[0].delivered()} mails)"
            row(work, ours, f"rss2email ({peer.delivered()} mails)", theirs)


def filtering(data: Path, root: Path) -> None:
    with serving(real_feeds(data)) as feeds:
        pairs = [
            (Newsfilterd(root, feeds.urls, profiles(3)), Newsboat(root, feeds.urls))
            for _ in range(REPEATS)
        ]
        ours, theirs = zip(*((a.poll(), b.poll()) for a, b in pairs), strict=True)
        row("First poll, three profiles", median(ours), "newsboat", median(theirs))

        program, peer = pairs[0]
        peer.poll()  # it sends validators only from its third poll
        changes = {"nothing new": lambda: None, "a tenth of the feeds new": feeds.add_entries}
        peer_costs = {}
        for work, change in changes.items():
            ours, theirs = zip(
                *((change(), program.poll(), peer.poll())[1:] for _ in range(REPEATS)), strict=True
            )
            peer_costs[work] = median(theirs)
            row(f"`run --once`, {work}", median(ours), "newsboat", peer_costs[work])

        sources = "".join(
            f'[sources.f{n}]\nurl = "{url}"\ninterval = "8s"\n' for n, url in enumerate(feeds.urls)
        )
        with _daemon(Newsfilterd(root, [], sources + profiles(3))) as daemon:
            for _ in range(2):
                daemon.polls(len(feeds.urls))
            for work, change in changes.items():
                rounds = [(change(), daemon.polls(len(feeds.urls)))[1] for _ in range(REPEATS)]
                row(f"In the daemon, {work}", median(rounds), "newsboat", peer_costs[work])


def idle(data: Path, root: Path) -> None:
    with (
        serving(real_feeds(data)) as feeds,
        _daemon(Newsfilterd(root, feeds.urls, profiles(3))) as daemon,
    ):
        daemon.polls(len(feeds.urls))
        time.sleep(5)
        before = daemon.cpu()
        time.sleep(IDLE_TIME)
        share = (daemon.cpu() - before) / IDLE_TIME
        note("The idle daemon, after a first poll", f"{daemon.megabytes():.0f} MB, {share:.3%} CPU")


class _Daemon:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def polls(self, feeds: int) -> Cost:
        """Add up cycles, by their log lines, until so many feeds have been tried."""
        before, wall = self.cpu(), 0.0
        for line in self._process.stderr or ():
            if match := re.search(r"([1-9]\d*) sources? polled.* in ([\d.]+) s", line):
                failed = re.search(r"(\d+) failed", line)
                feeds -= int(match[1]) + (int(failed[1]) if failed else 0)
                wall += float(match[2])
                if feeds <= 0:
                    return Cost(wall, self.cpu() - before, self.megabytes())
        raise SystemExit("the daemon ended")

    def cpu(self) -> float:
        fields = Path(f"/proc/{self._process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> float:
        pages = Path(f"/proc/{self._process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE") / 2**20


@contextmanager
def _daemon(program: Newsfilterd) -> Iterator[_Daemon]:
    with subprocess.Popen(program.command("-v", "run"), stderr=subprocess.PIPE, text=True) as run:
        try:
            yield _Daemon(run)
        finally:
            run.kill()
