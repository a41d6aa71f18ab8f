"""Time newsfilterd on large mailboxes, and beside bogofilter.

    python -m benchmarks.mailbox large [--messages 50000] [--delivered 5000] [--triage]
    python -m benchmarks.mailbox append [--messages 1000]
    python -m benchmarks.mailbox classify DATA

`large` and `append` need Dovecot; `classify` needs bogofilter, and DATA/spamassassin/*/*.txt.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from newsfilterd_plugins.mail.imap import ImapMailbox
from newsfilterd_plugins.mail.mailbox import INBOX, Outgoing
from tests.mail.helpers import mail, source_toml
from tests.support.cli import Home
from tests.support.imap import User
from tests.support.imap_relay import Relay
from tests.support.imap_servers import LAYOUTS, Dovecot
from tests.support.maildir import MaildirUser

ROUND_TRIP = 0.05
REPEATS = 3


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:6.2f} s wall {self.cpu:6.2f} s CPU {self.megabytes:5.0f} MB"


def measure(command: list[str], statuses: tuple[int, ...] = (0,)) -> Cost:
    # A child inherits its parent's peak memory, so a small go-between starts and measures it.
    go_between = (
        "import os, sys; _, status, use = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], "
        "sys.argv[1:]), 0); print(os.waitstatus_to_exitcode(status), "
        "use.ru_utime + use.ru_stime, use.ru_maxrss)"
    )
    started = time.monotonic()
    result = subprocess.run(
        [sys.executable, "-S", "-c", go_between, *command], capture_output=True, text=True
    )
    status, cpu, kilobytes = result.stdout.splitlines()[-1].split()
    if int(status) not in statuses:
        sys.exit(f"{command[0]} ended with status {status}:\n{result.stderr}")
    return Cost(time.monotonic() - started, float(cpu), int(kilobytes) / 1024)


def invented(count: int, chance: random.Random, mark: str = "") -> list[bytes]:
    """Return mails of about 2.5 KB, with word frequencies that fall off as in real text."""
    letters = "etaoinshrdlucmfw"
    words = ["".join(chance.choices(letters, k=chance.randint(3, 9))) for _ in range(30_000)]
    pool = chance.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=200_000)
    return [
        mail(
            f"{mark} {' '.join(chance.choices(pool, k=5))} {number}",
            "\r\n".join(" ".join(chance.choices(pool, k=10)) for _ in range(32)),
        )
        for number in range(count)
    ]


def large(folder: Path, messages: int, delivered: int, triage: bool) -> None:
    """Fill a source folder, deliver some of it to News, and then run with nothing new."""
    chance = random.Random(1)
    with Dovecot() as server, Relay(server) as relay:
        user = User(server)
        user.port = relay.port
        user.create("Lists")
        store = MaildirUser(server.directory / "mail" / user.name / "Maildir")
        store.add("Lists", *invented(messages - delivered, chance))
        store.add("Lists", *invented(delivered, chance, "wanted"))
        for path in store.root.rglob("*"):
            os.chown(path, *server.owner)
        user.client.select_folder("Lists")  # Dovecot indexes it now, and not on the clock

        home = Home(folder)
        home.configure(
            source_toml(user)
            + ('move_rejected_to = "Later"\n' if triage else "")
            + '[profiles.p]\nsources = ["letters"]\nalways = ["title:wanted"]\nexplore = 0\n'
            + '[sinks.news]\ntype = "folder"\naccount = "home"\n'
        )
        for name in ("first cycle", "nothing new", "nothing new", "one new mail"):
            if name == "one new mail":
                user.add("Lists", mail("one more"))
            relay.sent.clear(), relay.received.clear()
            cost = measure(home.command("run", "--once"))
            fetches = len(re.findall(rb"(?m)^\w+ UID FETCH ", relay.sent))
            print(f"{name:13} {cost} {fetches:4} FETCH {len(relay.received):12,} bytes received")
        news = user.client.folder_status("News/p")[b"MESSAGES"]
        print(f"{len(home.decisions()):,} decisions, {news:,} messages in News")


def append(messages: int) -> None:
    outgoing = [Outgoing(raw, time.time()) for raw in invented(messages, random.Random(1))]
    servers = {
        "MULTIAPPEND": ({}, messages),
        "LITERAL+": ({"capabilities": "IMAP4rev1 LITERAL+"}, 50),
        "neither": (LAYOUTS["no-move"], 50),
    }
    for name, (layout, count) in servers.items():
        with Dovecot(**layout) as server, Relay(server, ROUND_TRIP) as relay:
            user = User(server)
            user.port = relay.port
            account = user.account()
            mailbox = ImapMailbox(account, account.imap, time.time)
            mailbox.folders()
            started = time.monotonic()
            mailbox.append(INBOX, outgoing[:count])
            seconds = time.monotonic() - started
            mailbox.close()
            assert len(user.messages("INBOX")) == count
            print(f"{name:12} {count:5} messages {seconds:5.2f} s {count / seconds:6.0f} a second")


def classify(folder: Path, data: Path) -> None:
    """Train both on 1,000 mails, then time 3,000 others. Ham is what is wanted."""
    files = sorted(data.glob("spamassassin/*/*.txt"))
    random.Random(1).shuffle(files)
    training, testing = files[:1000], files[1000:4000]
    ham = [file for file in training if "ham" in file.parent.name]
    spam = [file for file in training if file not in ham]

    bogofilter = ["bogofilter", "-C", "-d", str(folder / "words")]
    subprocess.run([*bogofilter, "-n", "-B", *ham], check=True)
    subprocess.run([*bogofilter, "-s", "-B", *spam], check=True)

    user = MaildirUser(folder / "Maildir")
    home = Home(folder)
    profile = '[profiles.p]\nsources = ["letters"]\nexplore = 0\nsinks = ["out"]\n'
    sink = '[sinks.out]\ntype = "folder"\nmaildir = "out"\n'
    digest = '[sinks.out]\ntype = "digest"\ndirectory = "out"\nat = "07:00"\n'
    home.configure(source_toml(user, "INBOX") + profile + digest)
    user.add("INBOX", *(file.read_bytes() for file in training))
    home.cycle()
    for vote, examples in (("more", ham), ("less", spam)):
        home.run(vote, *(shutil.copy(file, folder / f"{file.stem}.eml") for file in examples))
    home.run("rebuild")
    home.run("digest")
    shutil.copytree(home.data, folder / "trained")
    user.add("INBOX", *(file.read_bytes() for file in testing))

    def ours(sinks: str) -> Cost:
        home.configure(source_toml(user, "INBOX") + profile + sinks)
        shutil.rmtree(home.data)
        shutil.copytree(folder / "trained", home.data)
        return measure(home.command("run", "--once"))

    runs = {
        "bogofilter": lambda: measure([*bogofilter, "-T", "-B", *map(str, testing)], (0, 1, 2)),
        "newsfilterd, kept for a digest": lambda: ours(digest),
        "newsfilterd, delivered to a Maildir": lambda: ours(sink),
    }
    rounds = [{name: run() for name, run in runs.items()} for _ in range(REPEATS)]
    best = {name: min((costs[name] for costs in rounds), key=lambda c: c.cpu) for name in runs}
    for name, cost in best.items():
        print(f"{name:36} {cost} {cost.cpu / best['bogofilter'].cpu:5.2f}x CPU")
    rows = home.decisions()
    print(f"{len(rows):,} decisions, {sum(row['accepted'] for row in rows):,} accepted")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    sizes = commands.add_parser("large")
    sizes.add_argument("--messages", type=int, default=50_000)
    sizes.add_argument("--delivered", type=int, default=5_000)
    sizes.add_argument("--triage", action="store_true")
    commands.add_parser("append").add_argument("--messages", type=int, default=1000)
    commands.add_parser("classify").add_argument("data", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.command == "large":
            large(Path(folder), options.messages, options.delivered, options.triage)
        elif options.command == "append":
            append(options.messages)
        else:
            classify(Path(folder), options.data.resolve())


if __name__ == "__main__":
    main()
