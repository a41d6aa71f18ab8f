"""Kills newsfilterd at each commit and at random, and audits Maildir, IMAP, SMTP and a webhook.

    python -m benchmarks.faults

Needs the `test` extra, and uses Dovecot if that is installed.
"""

import argparse
import logging
import random
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from tests.faults.world import World
from tests.support import imap_servers
from tests.support.cli import Home
from tests.support.imap import User
from tests.support.smtp import SmtpServer
from tests.support.web import Web


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    logging.getLogger("mail.log").setLevel(logging.CRITICAL)  # aiosmtpd reports each hang-up
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = imap_servers.Dovecot() if imap_servers.dovecot_program() else imap_servers.Pymap()
        imap = User(stack.enter_context(server))
        world = World(Home(folder), Web(), imap, SmtpServer(folder, imap))
        stack.enter_context(closing(world))
        at_commits = world.kill_at_commits()
        world.kill_at_random(arguments.kills, random.Random(arguments.seed))
        repeats = world.audit()  # raises on any loss, and on any repeat that could be avoided
    items = len(world.letters) + sum(len(feed.titles) for feed in world.feeds)
    print(f"{at_commits} kills at commits, {arguments.kills} at random times")
    print(f"{items} items, {len(world.liked)} votes: none lost")
    print("Maildir and IMAP: no item twice")
    for protocol, count in repeats.items():
        print(f"{protocol}: {count} items more than once, each under one id")


if __name__ == "__main__":
    main()
