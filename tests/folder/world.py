"""A folder sink, the user's mail client, and as much of the core as the sink can see."""

import json

from newsfilterd.api import ProfileInfo, Sent
from newsfilterd.testing.context import make_context
from newsfilterd.testing.sinks import sample_delivery
from newsfilterd_plugins.sinks.folder import FolderOptions
from newsfilterd_plugins.sinks.folder.sink import FolderSink
from tests.support.maildir import MaildirUser


def profile(name, **fields):
    return ProfileInfo(name, **{"sinks": ("out",)} | fields)


PROFILES = (profile("linux"), profile("music"), profile("watch", topics=("rust", "go")))


class World:
    """Story number 1 is the mail that holds `Story 1.`"""

    def __init__(self, user, directory):
        self.user = user
        self.directory = directory
        self.time = 1_800_000_000.0
        self.cursor = None
        self.deliveries = {}
        self.shared = {}
        self.configure(*PROFILES)

    def configure(self, *profiles, folder="News"):
        self.context = make_context(
            self.directory,
            profiles={profile.name: profile for profile in profiles},
            history=self,
            now=lambda: self.time,
            share=lambda key, build: self.shared.setdefault(key, build()),
        )
        if isinstance(self.user, MaildirUser):
            options = FolderOptions(maildir=self.user.root, folder=folder)
        else:
            options = FolderOptions(account=self.user.account(), folder=folder)
        self.sink = FolderSink("out", options, self.context)

    def close(self):
        for mailbox in self.shared.values():
            getattr(mailbox, "close", lambda: None)()

    def knows(self, item_id):
        return any(delivery.item.id == item_id for delivery in self.deliveries.values())

    def delivered(self, token):
        delivery = self.deliveries.get(token)
        return delivery and (delivery.item.id, delivery.profile)

    def deliver(self, *numbers, profile="linux", **changes):
        deliveries = [sample_delivery(number, profile=profile, **changes) for number in numbers]
        self.deliveries |= {delivery.token: delivery for delivery in deliveries}
        assert self.sink.deliver(deliveries) == [Sent()] * len(deliveries)
        return deliveries

    def move(self, number, source, target):
        self.user.move(f"News/{source}", f"Story {number}.", f"News/{target}")

    def copy(self, number, source, target):
        self.user.copy(f"News/{source}", f"Story {number}.", f"News/{target}")

    def delete(self, number, source):
        self.user.delete(f"News/{source}", f"Story {number}.")

    def archive(self, number, source):
        self.user.move(f"News/{source}", f"Story {number}.", "Archive")

    def unarchive(self, number, target):
        self.user.move("Archive", f"Story {number}.", f"News/{target}")

    def star(self, number, source):
        self.user.flag(f"News/{source}", f"Story {number}.")

    def read(self):
        """Return the new votes, each as `kind story profile[/topic]`."""
        found = self.sink.read(self.cursor)
        self.cursor = json.loads(json.dumps(found.cursor))
        self.votes = found.votes
        numbers = {sample_delivery(number).item.id: number for number in range(20)}
        return sorted(
            f"{vote.kind} {numbers.get(vote.item_id) or vote.item.title} {vote.profile}"
            + (f"/{vote.topic}" if vote.topic else "")
            for vote in found.votes
        )
