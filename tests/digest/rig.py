"""A digest sink with a clock, and an outbox as the core keeps one."""

import base64
import hashlib
import itertools
import re
from datetime import datetime
from email.message import EmailMessage
from zoneinfo import ZoneInfo

from newsfilterd.api import Delivery, Item, ProfileInfo, Sent
from newsfilterd.testing.context import make_context
from newsfilterd_plugins.sinks.digest import DigestOptions
from newsfilterd_plugins.sinks.digest.sink import build
from tests.support.smtp import Mail

HOUR = 3600
DAY = 24 * HOUR
BERLIN = ZoneInfo("Europe/Berlin")
_serial = itertools.count()


def moment(text, zone=BERLIN):
    return datetime.fromisoformat(text).replace(tzinfo=zone).timestamp()


def story(name, profile="linux", kind="item", score=0.5, topic=None, same="", reason="", **item):
    """Return a delivery of the item whose id is `name`."""
    digest = hashlib.sha256(f"{name} {profile}".encode()).digest()
    item = {"title": f"Story {name}", "url": f"https://example.org/{name}"} | item
    return Delivery(
        token=base64.b32encode(digest).decode().lower()[:26],
        item=Item(id=name, **{"publisher": "The Paper"} | item),
        kind=kind,
        profile=profile,
        topic=topic,
        score=score,
        story=same,
        reason=reason,
    )


def titles(mail):
    return re.findall(r"(?m)^ *\d+\. (.*)", mail.text)


def reply(digest, body, subtype="plain", **headers):
    """Answer a digest. `In_Reply_To=None` leaves that header out."""
    fields = {
        "From": "Ann <me@example.org>",
        "To": digest.message["From"],
        "Subject": f"Re: {digest.message['Subject']}",
        "In_Reply_To": digest.message["Message-ID"],
        "Message_ID": f"<reply{next(_serial)}@example.org>",
    } | headers
    message = EmailMessage()
    for name, value in fields.items():
        if value is not None:
            message[name.replace("_", "-")] = value
    message.set_content(body, subtype)
    return message.as_bytes().replace(b"\n", b"\r\n")


class Past:
    """What a test wants the core to remember."""

    def __init__(self):
        self.rejects = []
        self.broken = []

    def count_rejected(self, profiles, since):
        return sum(d.item.seen >= since and d.profile in profiles for d in self.rejects)

    def closest_rejects(self, profiles, since, limit):
        return [d for d in self.rejects if d.item.seen >= since and d.profile in profiles][:limit]

    def troubles(self):
        return self.broken


class Rig:
    def __init__(self, path, now=None, zone=BERLIN, **options):
        self.now = now or moment("2027-01-04 07:30", zone)
        self.past = Past()
        self.context = make_context(
            path,
            now=lambda: self.now,
            timezone=zone,
            history=self.past,
            profiles={name: ProfileInfo(name, sinks=("daily",)) for name in ("linux", "music")},
        )
        self.outbox = []
        self.last_sent = None
        self.cursor = None
        self.configure(**options)

    def configure(self, **options):
        self.directory = options.get("directory")
        self.sink = build("daily", DigestOptions(**options), self.context)

    def send(self, *deliveries):
        """Do as the `digest` command does, and return the problems."""
        self.outbox += deliveries
        outcomes = self.sink.deliver(self.outbox)
        pairs = zip(self.outbox, outcomes, strict=True)
        self.outbox = [delivery for delivery, outcome in pairs if not isinstance(outcome, Sent)]
        problems = {getattr(outcome, "problem", "") for outcome in outcomes} - {""}
        self.last_sent = self.last_sent if problems else self.now
        return problems

    def cycle(self, *deliveries):
        self.outbox += deliveries
        return self.send() if self.sink.due(self.now, self.last_sent) else set()

    def votes(self):
        found = self.sink.read(self.cursor)
        self.cursor = found.cursor
        return [f"{vote.kind} {vote.item_id} {vote.profile}" for vote in found.votes]

    def saved(self):
        paths = sorted(self.directory.glob("*.eml"))
        return [Mail(path.read_bytes()) for path in paths]
