"""Large mailboxes, IMAP delivery, and classifying mail beside bogofilter."""

import os
import random
import re
import shutil
import subprocess
import time
from pathlib import Path

from benchmarks.measure import Cost, measure, median
from benchmarks.peers.table import note, row
from newsfilterd_plugins.mail.imap import ImapMailbox
from newsfilterd_plugins.mail.mailbox import INBOX, Outgoing
from tests.mail.helpers import mail, source_toml
from tests.support.cli import Home
from tests.support.imap import User
from tests.support.imap_relay import Relay
from tests.support.imap_servers import LAYOUTS, Dovecot
from tests.support.maildir import MaildirUser

ROUND_TRIP = 0.05
REPEATS = 5
MESSAGES, DELIVERED = 50_000, 5_000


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


def large(data: Path, folder: Path) -> None:
    """Fill a source folder, deliver some of it to News, and then run with nothing new."""
    chance = random.Random(1)
    with Dovecot() as server, Relay(server) as relay:
        user = User(server)
        user.port = relay.port
        user.create("Lists")
        store = MaildirUser(server.directory / "mail" / user.name / "Maildir")
        store.add("Lists", *invented(MESSAGES - DELIVERED, chance))
        store.add("Lists", *invented(DELIVERED, chance, "wanted"))
        for path in store.root.rglob("*"):
            os.chown(path, *server.owner)
        user.client.select_folder("Lists")  # Dovecot indexes it now, and not on the clock

        home = Home(folder)
        home.configure(
            source_toml(user)
            + 'move_rejected_to = "Later"\n'
            + '[profiles.p]\nsources = ["letters"]\nalways = ["title:wanted"]\nexplore = 0\n'
            + '[sinks.news]\ntype = "folder"\naccount = "home"\n'
        )
        for name in ("first cycle", "nothing new", "one new mail"):
            if name == "one new mail":
                user.add("Lists", mail("one more"))
            relay.sent.clear(), relay.received.clear()
            cost = measure(home.command("run", "--once"))
            fetches = len(re.findall(rb"(?m)^\w+ UID FETCH ", relay.sent))
            row(f"An IMAP folder of {MESSAGES:,} mails, {name} ({fetches} FETCH commands)", cost)
        assert user.client.folder_status("News/p")[b"MESSAGES"] >= DELIVERED


def append(data: Path, folder: Path) -> None:
    outgoing = [Outgoing(raw, time.time()) for raw in invented(1000, random.Random(1))]
    servers = {
        "MULTIAPPEND": ({}, 1000),
        "MULTIAPPEND, few": ({}, 50),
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
            note(f"{count:,} mails to IMAP at 50 ms, server with {name}", f"{seconds:.2f} s")


def classify(data: Path, folder: Path) -> None:
    """Train both on 1,000 mails, then time 3,000 others. Ham is what is wanted."""
    files = sorted(data.resolve().glob("spamassassin/*/*.txt"))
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

    theirs = [*bogofilter, "-T", "-B", *map(str, testing)]
    for work, sinks in ("kept for a digest", digest), ("delivered to a Maildir", sink):
        pairs = [(ours(sinks), measure(theirs, (0, 1, 2))) for _ in range(REPEATS)]
        costs = [median(list(side)) for side in zip(*pairs, strict=True)]
        row(f"3,000 mails classified, the wanted {work}", costs[0], "bogofilter", costs[1])
