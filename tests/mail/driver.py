"""Call a mail source as the core does, one step at a time."""

import json
from dataclasses import replace

from newsfilterd.api import Delivery
from newsfilterd_plugins.sources.mail import ImapOptions, MaildirOptions
from newsfilterd_plugins.sources.mail.build import imap_source, maildir_source
from tests.support.maildir import MaildirUser


class Driver:
    def __init__(self, user, context, mailbox, **options):
        self.user = user
        self.mailbox = mailbox
        self.context = replace(
            context, share=lambda key, build: mailbox if key[0] in ("imap", "maildir") else build()
        )
        self.options = {"folder": "Lists"} | options
        self.poll_cursor = self.read_cursor = None
        self.items = {}
        self.warnings = []
        user.create(self.options["folder"])
        self.restart()

    def restart(self):
        if isinstance(self.user, MaildirUser):
            options = MaildirOptions(path=self.user.root, address=self.user.address, **self.options)
            self.source = maildir_source("letters", options, self.context)
        else:
            account = self.user.account()
            context = replace(self.context, accounts={"home": account})
            self.source = imap_source(
                "letters", ImapOptions(account=account, **self.options), context
            )

    def step(self):
        """Poll once, and store the result."""
        batch = self.source.poll(self.poll_cursor)
        self.poll_cursor = json.loads(json.dumps(batch.cursor))
        self.warnings += batch.warnings
        for item in batch.items:
            self.items.setdefault(item.keys, item)
        return batch

    def poll(self):
        """Poll until there is no more, and return the titles that are new."""
        known = len(self.items)
        while self.step().more:
            pass
        return [item.title for item in list(self.items.values())[known:]]

    def item(self, title):
        return next(item for item in self.items.values() if item.title == title)

    def set_aside(self, *titles, retry=False):
        deliveries = [Delivery(token="t", item=self.item(title), retry=retry) for title in titles]
        return self.source.set_aside(deliveries)

    def read(self, store=True):
        found = self.source.read(self.read_cursor)
        if store:
            self.read_cursor = json.loads(json.dumps(found.cursor))
        return [(vote.kind, self.items[vote.item.keys].title) for vote in found.votes]
