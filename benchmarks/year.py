"""A simulated year: do cycle time, memory, threads, open files and the database stay in bounds?

    python -m benchmarks.year FOLDER_OF_REAL_FEEDS

300 feeds on loopback publish 1,500 items a day. Each is a real entry under a new title and link,
with a tenth of its words replaced, some by words never seen before. Two profiles deliver to a
Maildir that is never emptied, and a user votes by moving mail. The pipeline runs in a process of
its own, on a clock that jumps from cycle to cycle. Linux only.
"""

import argparse
import multiprocessing
import os
import random
import re
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from email.utils import formatdate
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

DAY = 86400
FEEDS = 300
ITEMS_A_DAY = 1500
CYCLES_A_DAY = 2
VOTES_A_CYCLE = 3
PROFILES = ("work", "play")
LIKED_SHARE = 0.02
LARGEST_DATABASE = 500
GROWTH_THAT_COUNTS = 1.25
SETTLED_AFTER = 60
"""Days until retention has been at work for a whole period."""

_WORD_IN_TEXT = re.compile(r"(?<= )([a-z]{4,})(?= [^<>]*(?:<|$))")


class Sample(NamedTuple):
    cpu: float
    memory: float
    peak: float
    threads: int
    files: int
    database: float
    new: int
    delivered: int
    votes: int


class Press:
    """Writes the feeds."""

    def __init__(self, folder, web):
        from newsfilterd_plugins.sources.feed import document, entries, items

        self._random = random.Random(0)
        self._templates = []
        for origin, file in enumerate(sorted(folder.iterdir())):
            try:
                feed = document.read(file.read_bytes(), "https://example.org/")
            except entries.Unreadable:
                continue
            # A podcast's whole archive is not what arrives day by day.
            for item in items.harvest(feed, "https://example.org/", time.time(), {})[0][:30]:
                parts = _WORD_IN_TEXT.split((item.html or escape(item.text))[:100_000])
                self._templates.append((origin, item.title.split(), parts))
        self._words = [word for _, _, parts in self._templates for word in parts[1::2]]
        self._weights = [1 / (rank + 5) for rank in range(FEEDS)]
        self._shown = defaultdict(list)
        self._web = web
        self.origins = []
        """For each item so far, which real feed it came from."""
        self.bytes = 0
        self.urls = [self._serve(feed, "", 0) for feed in range(FEEDS)]

    def publish(self, now):
        fresh = defaultdict(list)
        for feed in self._random.choices(
            range(FEEDS), self._weights, k=ITEMS_A_DAY // CYCLES_A_DAY
        ):
            fresh[feed].append(self._entry(feed, now))
        for feed, entries in fresh.items():
            self._shown[feed] = entries + self._shown[feed][:2]
            self._serve(feed, "".join(self._shown[feed]), now)

    def _entry(self, feed, now):
        choose = self._random
        origin, title, parts = choose.choice(self._templates)
        parts = parts.copy()
        for index in choose.sample(range(1, len(parts), 2), len(parts) // 20):
            parts[index] = self._word()
        title = [*choose.sample(title, len(title))[2:], self._word(), self._word()]
        slug = "-".join(re.findall("[a-z]+", " ".join(title).lower())[:8])
        link = f"https://site{feed}.example.org/posts/{len(self.origins)}/{slug}"
        html = "".join(parts)
        self.origins.append(origin)
        self.bytes += len(html.encode())
        return (
            f"<item><title>{escape(' '.join(title))}</title><link>{link}</link><guid>{link}</guid>"
            f"<pubDate>{formatdate(now - choose.random() * DAY / CYCLES_A_DAY)}</pubDate>"
            f"<description>{escape(html)}</description></item>"
        )

    def _word(self):
        if self._random.random() < 0.05:
            return "".join(self._random.choices("abcdefghiklmnoprstu", k=8))
        return self._random.choice(self._words)

    def _serve(self, feed, entries, now):
        from tests.support.web import Reply

        body = f'<rss version="2.0"><channel><title>Site {feed}</title>{entries}</channel></rss>'
        etag = f'"{now}"'

        def answer(request):
            if request.headers["If-None-Match"] == etag:
                return Reply(status=304)
            return Reply(body, headers={"ETag": etag})

        return self._web.handle(f"/{feed}", answer)


def read_mail(maildir, origins):
    """Mark all as read, and vote on a few. Each profile likes what some of the real feeds write."""
    for profile in PROFILES:
        for index, mail in enumerate(sorted((maildir / f".News.{profile}/new").glob("*"))):
            target = profile
            number = re.search(rb"/posts/(\d+)/", mail.read_bytes())
            if number and index < VOTES_A_CYCLE:
                liked = random.Random(f"{profile}{origins[int(number[1])]}").random() < LIKED_SHARE
                target = "More" if liked else "Less"
            mail.rename(maildir / f".News.{target}/cur/{mail.name}:2,S")


def run_pipeline(config, connection):
    """Do a cycle, as the daemon would, at each time that is received."""
    from newsfilterd import process

    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    process.prepare()
    from newsfilterd.config import load_config
    from newsfilterd.pipeline import cycle
    from newsfilterd.pipeline.tally import Tally
    from newsfilterd.runtime import Runtime

    now = connection.recv()
    with Runtime(load_config(config), now=lambda: now) as runtime:
        cycle.begin(runtime)
        while now:
            tally, started = Tally(), time.process_time()
            cycle.cycle(runtime, runtime.config.sources, tally, eager=False)
            process.release_memory()
            cpu = time.process_time() - started
            assert not tally.failed, tally.failed
            time.sleep(0.02)  # for the last worker threads to end
            status = dict(re.findall(r"(\w+):\s+(\d+)", Path("/proc/self/status").read_text()))
            database = sum(f.stat().st_size for f in runtime.config.data_dir.glob("*.db*"))
            sizes = (int(status[key]) * 1024 / 1e6 for key in ("VmRSS", "VmHWM"))
            counts = int(status["Threads"]), len(os.listdir("/proc/self/fd"))
            done = tally.new, tally.delivered, tally.votes
            connection.send((cpu, *sizes, *counts, database / 1e6, *done))
            now = connection.recv()


def simulate(feeds, folder, days):
    from tests.support.web import Web

    web = Web()
    press = Press(feeds, web)
    config = folder / "config.toml"
    profiles = "".join(f"[profiles.{name}]\nper_day = 20\n" for name in PROFILES)
    config.write_text(f'feeds = {press.urls}\n[daemon]\ndata_dir = "data"\n{profiles}')
    ours, theirs = multiprocessing.Pipe()
    context = multiprocessing.get_context("spawn")
    pipeline = context.Process(target=run_pipeline, args=(config, theirs), daemon=True)
    pipeline.start()
    theirs.close()
    start, samples = time.time(), []
    print("day  CPU s a cycle  memory MB  peak MB  threads  files  database MB")
    for step in range(1, days * CYCLES_A_DAY + 1):
        now = start + step * DAY / CYCLES_A_DAY
        press.publish(now)
        ours.send(now)
        samples.append(Sample(*ours.recv()))
        read_mail(folder / "data/Maildir", press.origins)
        web.requests.clear()
        if step % (15 * CYCLES_A_DAY) == 0 or step == days * CYCLES_A_DAY:
            s = _typical(samples[-15 * CYCLES_A_DAY :])
            print(
                f"{step // CYCLES_A_DAY:3}  {s.cpu:13.2f}  {s.memory:9.0f}  {s.peak:7.0f}"
                f"  {s.threads:7.0f}  {s.files:5.0f}  {samples[-1].database:11.0f}",
                flush=True,
            )
    ours.send(None)
    pipeline.join()
    total = Sample(*map(sum, zip(*samples, strict=True)))
    print(
        f"{total.new} of {len(press.origins)} items, of {press.bytes / len(press.origins):.0f}"
        f" bytes on average; {total.delivered} delivered; {total.votes} votes"
    )
    return samples, total.new == len(press.origins)


def _typical(samples):
    medians = Sample(*map(statistics.median, zip(*samples, strict=True)))
    return medians._replace(cpu=statistics.fmean(sample.cpu for sample in samples))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("feeds", type=Path, help="a folder of real feed files")
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--keep", type=Path, help="work in this new folder, and leave it there")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.keep:
            arguments.keep.mkdir()
        samples, whole = simulate(arguments.feeds, arguments.keep or Path(scratch), arguments.days)
    misses = [] if whole else ["items were lost"]
    if max(sample.database for sample in samples) > LARGEST_DATABASE:
        misses.append(f"the database outgrew {LARGEST_DATABASE} MB")
    month = 30 * CYCLES_A_DAY
    if settled := samples[SETTLED_AFTER * CYCLES_A_DAY :]:
        early, late = _typical(settled[:month]), _typical(settled[-month:])
        for measure in ("cpu", "memory", "threads", "files"):
            growth = getattr(late, measure) / getattr(early, measure)
            print(f"{measure}: the last month has {growth:.2f} times that of the third")
            misses += [f"{measure} grew"] * (growth > GROWTH_THAT_COUNTS)
    sys.exit("; ".join(misses) or None)


if __name__ == "__main__":
    main()
