"""Each job at its usual size and at ten times that, and the commands on a large database."""

import gzip
import json
import sys
from collections.abc import Iterator
from itertools import count, cycle, islice
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks.measure import Cost, measure, median
from benchmarks.peers.polls import real_feeds
from benchmarks.peers.programs import BIN, EVERYTHING, Newsfilterd, profiles
from benchmarks.peers.server import serving
from benchmarks.peers.table import row

REPEATS = 5
DIGEST = '[sinks.daily]\ntype = "digest"\ndirectory = "digests"\n'


def _entries(data: Path) -> Iterator[str]:
    """Endless RSS items, each different: arXiv titles, with other abstracts in each round."""
    with gzip.open(data / "streams" / "arxiv.jsonl.gz", "rt") as lines:
        papers = [json.loads(line) for line in lines]
    for number, paper in zip(count(), cycle(papers)):
        text = papers[(number + number // len(papers)) % len(papers)]["text"][:600]
        yield (
            f"<item><link>https://papers.example/{number}</link>"
            f"<title>{escape(paper['title'])} {number}</title>"
            f"<description>{escape(escape(text))}</description></item>"
        )


def _feed(entries: Iterator[str], size: int) -> bytes:
    items = "".join(islice(entries, size))
    return f'<rss version="2.0"><channel><title>Papers</title>{items}</channel></rss>'.encode()


def feeds(data: Path, root: Path) -> None:
    entries = _entries(data)
    with serving([_feed(entries, 10) for _ in range(2000)]) as served:
        large, small = (Newsfilterd(root, served.urls[:n], profiles(3)) for n in (2000, 200))
        row("2,000 feeds, first poll", large.poll(), "200 feeds", small.poll())
        row("2,000 feeds, nothing new", large.poll(), "200 feeds", small.poll())
    with serving(real_feeds(data)) as served:
        large, small = (Newsfilterd(root, served.urls, profiles(n)) for n in (30, 3))
        row("30 profiles, first poll", large.poll(), "3 profiles", small.poll())


class _Filled:
    """An installation whose database was filled through `run --once`."""

    def __init__(self, root: Path, entries: Iterator[str], items: int, settings: str) -> None:
        self._entries = entries
        self.program = Newsfilterd(root, [f"{n}.xml" for n in range(50)], settings)
        for start in range(0, items, 25_000):
            self.poll(min(items - start, 25_000))
        self.ids = [record["id"] for record in self.program.listed("--limit", 100)]

    def poll(self, items: int) -> Cost:
        for number in range(50):
            (self.program.path / f"{number}.xml").write_bytes(_feed(self._entries, items // 50))
        return self.program.poll()

    def typical(self, *arguments: object) -> Cost:
        """ID stands for another item each time."""
        costs = [
            self.program.run(*(self.ids.pop() if part == "ID" else part for part in arguments))
            for _ in range(REPEATS)
        ]
        return median(costs)


def commands(data: Path, root: Path) -> None:
    def imports(modules: str) -> Cost:
        return median([measure([sys.executable, "-c", f"import {modules}"]) for _ in range(11)])

    help = median([measure([str(BIN / "newsfilterd"), "--help"]) for _ in range(11)])
    row("`--help`", help, "`import click`", imports("click"))
    entries = _entries(data)
    tiny, small, large = (_Filled(root, entries, n, profiles(1)) for n in (1000, 50_000, 500_000))
    row("`import sqlite_utils, scipy.sparse`", imports("sqlite_utils, scipy.sparse"))
    for command in ("status", "list", "list --search network", "why ID", "more ID"):
        costs = [filled.typical(*command.split()) for filled in (large, tiny)]
        row(f"`{command}`, 500,000 items", costs[0], "1,000 items", costs[1])
    polls = [median([filled.poll(100) for _ in range(REPEATS)]) for filled in (large, small)]
    row("100 new items, 500,000 stored", polls[0], "50,000 stored", polls[1])
    for name, *arguments in (["rebuild"], ["report", root / "r.html"], ["backup", root / "b.db"]):
        costs = [filled.program.run(name, *arguments) for filled in (large, small)]
        row(f"`{name}`, 500,000 items", costs[0], "50,000 items", costs[1])


def tools(data: Path, root: Path) -> None:
    def digest(items: int) -> Cost:
        filled = _Filled(root, _entries(data), 50, EVERYTHING + DIGEST)
        filled.program.run("digest")
        filled.poll(items)
        return filled.program.run("digest")

    def import_opml(size: int) -> Cost:
        outlines = "".join(
            f'<outline text="Feed {n}" xmlUrl="https://feed{n}.example/rss"/>' for n in range(size)
        )
        (root / "feeds.opml").write_text(f'<opml version="2.0"><body>{outlines}</body></opml>')
        return Newsfilterd(root, [], "").run("import", root / "feeds.opml")

    row("`digest`, 500 entries", digest(500), "50 entries", digest(50))
    row("`import`, 2,000 feeds", import_opml(2000), "200 feeds", import_opml(200))
