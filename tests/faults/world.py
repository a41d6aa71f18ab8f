"""Two feeds and a mail folder, delivered to a Maildir, IMAP, SMTP and a webhook; and the audit."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from collections import Counter, defaultdict
from email import message_from_bytes
from email.utils import formatdate
from pathlib import Path

from newsfilterd.store import Store
from tests.service.rig import Feed, subjects

_TITLE = re.compile(r"\b[a-z]+-\d+-news\b")


class World:
    def __init__(self, home, web, imap, smtp):
        self.home, self.web, self.imap, self.smtp = home, web, imap, smtp
        self.feeds = [Feed(web, "one"), Feed(web, "two")]
        self.letters = []
        self.liked = []
        imap.create("Letters")
        home.configure(f"""
            {smtp.toml()}
            {"".join(feed.toml() for feed in self.feeds)}
            [sources.letters]
            type = "imap"
            account = "home"
            folder = "Letters"
            [sinks]
            files = {{ type = "folder", maildir = "data/Maildir" }}
            imap = {{ type = "folder", account = "home" }}
            daily = {{ type = "digest", account = "home", at = "00:00" }}
            hook = {{ type = "webhook", url = "{web.serve("/hook")}" }}
            [profiles.news]
            classifier = "all"
            sources = ["feeds", "letters"]
            sinks = ["files", "imap", "daily", "hook"]
        """)
        self._victim = subprocess.Popen(
            [sys.executable, "-m", "tests.faults.victim"],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=(log := (home.path / "log").open("w")),
            text=True,
        )
        log.close()

    def close(self):
        self._victim.communicate()

    @property
    def log(self):
        return (self.home.path / "log").read_text()

    def publish(self, count=1):
        for feed in self.feeds:
            feed.publish(count)
        self.letters.append(title := f"letter-{len(self.letters)}-news")
        head = f"From: a@example.org\r\nMessage-ID: <{len(self.letters)}@example.org>\r\n"
        self.imap.add("Letters", f"{head}Date: {formatdate()}\r\nSubject: {title}\r\n\r\nHi\r\n")

    def like(self):
        """Move the latest delivery to More, where a retry must still find it."""
        maildir = self.home.data / "Maildir"
        for path in sorted(maildir.glob(".News.news/new/*"), key=os.path.getmtime, reverse=True):
            title = message_from_bytes(path.read_bytes())["Subject"]
            if title in self.feeds[0].titles:
                path.rename(maildir / ".News.More/cur" / path.name)
                self.liked.append(title)
                return

    def run(self, **death):
        """Do a cycle and send the digest. Return the exit status, or None if it was killed."""
        config = ["--config", str(self.home.config)]
        order = {"commands": [[*config, "run", "--once"], [*config, "digest"]], **death}
        print(json.dumps(order), file=self._victim.stdin, flush=True)
        status = int(self._victim.stdout.readline())
        assert status in (0, 1, -signal.SIGKILL), self.log[-3000:]
        return None if status < 0 else status

    def kill_at_commits(self, step=1):
        """Kill just before and just after each commit in turn. Return the number of kills."""
        kills = 0
        while True:
            self.publish()
            if self.run(commit=kills * step) is not None:
                return kills
            kills += 1
            self.like()
            assert self.run() == 0, self.log[-3000:]

    def kill_at_random(self, kills, random):
        """Kills follow one another at times, so that recovery is cut short too."""
        done = 0
        while done < kills:
            self.publish(2)
            started = time.monotonic()
            assert self.run() == 0, self.log[-3000:]
            usual = time.monotonic() - started
            for _ in range(min(4, kills - done)):
                self.publish(2)
                self.like()
                done += self.run(seconds=random.uniform(0.1, 1) * usual) is None

    def audit(self):
        """Finish all that is left, and return how many items SMTP and HTTP got more than once."""
        assert self.run() == 0, self.log[-3000:]
        titles = sorted([*self.letters, *(title for feed in self.feeds for title in feed.titles)])
        assert subjects(self.home) == titles
        in_imap = map(message_from_bytes, self.imap.messages("News/news").values())
        assert sorted(message["Subject"] for message in in_imap) == titles

        posts = [(hit.headers["webhook-id"], hit.body.decode()) for hit in self.web.hits("/hook")]
        digests = [(mail.message["Message-ID"], mail.text) for mail in self.smtp.received]
        repeats = {}
        for protocol, sent in (("HTTP", posts), ("SMTP", digests)):
            ids = defaultdict(Counter)
            for id, text in sent:
                for title in set(_TITLE.findall(text)):
                    ids[title][id] += 1
            assert sorted(ids) == titles, protocol
            assert [title for title in ids if len(ids[title]) > 1] == [], protocol
            repeats[protocol] = sum(count.total() > 1 for count in ids.values())

        store = Store(self.home.data / "newsfilterd.db")
        votes = store.db.column("SELECT title FROM judgements JOIN items ON seq = item")
        assert sorted(votes) == sorted(self.liked)
        assert store.db.is_sound()
        store.close()
        return repeats
