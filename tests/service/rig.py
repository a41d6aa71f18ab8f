"""Feeds to publish to, a Maildir to look into, and a running daemon to watch."""

import email
import email.policy
import os
import signal
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from email.utils import formatdate
from pathlib import Path

from newsfilterd.config import load_config
from newsfilterd.pipeline import cycle
from newsfilterd.pipeline.tally import Tally
from newsfilterd.runtime import Runtime
from tests.support.web import Reply

DAY = 86400
EVERYTHING = '[profiles.news]\nclassifier = "all"\n'


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s in vain"
        time.sleep(0.02)
    return result


class Feed:
    def __init__(self, web, name="feed"):
        self.name = name
        self.titles = []
        self.entries = []
        self.reply = None
        """If set, it answers in the feed's place."""
        self.polls = 0
        """Counted once the answer is fixed, so what is published then is for the next poll."""
        self._lock = threading.Lock()
        self.url = web.handle(f"/{name}", self._answer)

    def _answer(self, request):
        with self._lock:
            reply = self.reply or Reply(self.document())
            self.polls += 1
        return reply

    def publish(self, count=1, date=None):
        """`date` is in Unix seconds, or False for none. Returns the new titles."""
        entries = []
        for _ in range(count):
            number = len(self.titles)
            self.titles.append(f"{self.name}-{number}-news")
            dated = "" if date is False else f"<pubDate>{formatdate(date)}</pubDate>"
            entries.append(
                f"<item><guid>{self.name}{number}</guid><title>{self.titles[-1]}</title>{dated}"
                f"<link>https://example.org/{self.name}/{number}</link>"
                f"<description>Story of {self.name}word{number} and others</description></item>"
            )
        self.entries += entries  # a poll gets all of them or none
        return self.titles[-count:]

    def document(self):
        entries = "".join(reversed(self.entries))
        return f'<rss version="2.0"><channel><title>{self.name}</title>{entries}</channel></rss>'

    def toml(self, interval="30m"):
        return f'[sources.{self.name}]\nurl = "{self.url}"\ninterval = "{interval}"\n'


def mails(home):
    """Return the path and the message of all mail in the default sink."""
    paths = [p for part in ("new", "cur") for p in home.data.glob(f"Maildir/.*/{part}/*")]
    return {p: email.message_from_bytes(p.read_bytes(), policy=email.policy.default) for p in paths}


def subjects(home):
    return sorted(str(message["Subject"]) for message in mails(home).values())


def move(home, title, folder):
    [path] = [path for path, message in mails(home).items() if message["Subject"] == title]
    path.rename(home.data / f"Maildir/.News.{folder}/cur/{path.name}")


def cycle_at(home, now, *, eager=True):
    """One cycle of a new program whose clock shows `now`."""
    tally = Tally()
    with Runtime(load_config(home.config), now=lambda: now) as runtime:
        cycle.begin(runtime)
        cycle.cycle(runtime, runtime.config.sources, tally, eager=eager)
    return tally


class Daemon:
    """`newsfilterd run`, with a socket in the place of systemd's."""

    def __init__(self, home, *, abstract=False, command=None, **environment):
        self.notes = []
        """Each line that the daemon sent, with the time."""
        self._folder = tempfile.TemporaryDirectory()  # short enough for a socket's path
        name = f"{self._folder.name}/notify"
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.bind("\0" * abstract + name)
        self._socket.settimeout(0.05)
        self._log = Path(self._folder.name, "log")
        with open(self._log, "w") as log:
            self.process = subprocess.Popen(
                command or home.command("run"),
                stderr=log,
                env=os.environ | {"NOTIFY_SOCKET": "@" * abstract + name} | environment,
            )
        self._open = True
        self._listener = threading.Thread(target=self._listen)
        self._listener.start()

    def _listen(self):
        while self._open:
            with suppress(TimeoutError):
                lines = self._socket.recv(4096).decode().splitlines()
                self.notes += [(line, time.monotonic()) for line in lines]

    def said(self, note):
        return [at for line, at in self.notes if line.startswith(note)]

    @property
    def log(self):
        return self._log.read_text()

    def wait_for(self, condition):
        try:
            wait_for(lambda: condition() or self.process.poll() is not None)
            assert self.process.poll() is None, "the daemon has ended"
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.log}") from None

    def reload(self):
        ready = len(self.said("READY=1"))
        self.process.send_signal(signal.SIGHUP)
        self.wait_for(lambda: len(self.said("READY=1")) > ready)

    def stop(self):
        self.process.terminate()
        assert self.process.wait(20) == 0, self.log
        assert "Traceback" not in self.log

    def close(self):
        self.process.kill()
        self.process.wait()
        self._open = False
        self._listener.join()
        self._socket.close()
        self._folder.cleanup()
