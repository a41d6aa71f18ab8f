"""Fixtures that give a test a fresh IMAP account.

- `imap`: on Dovecot with a flat layout, or else on pymap.
- `any_imap`: once on each of Dovecot's layouts (flat, `INBOX.` prefix, no MOVE), or else on pymap.
- `dovecot`: on Dovecot; skips without it. `pymap`: on pymap.
- `imap_user(layout)`: makes such accounts. `relay(user)`: puts a `Relay` in front of one.

With NEWSFILTERD_REQUIRE_DOVECOT=1, a missing Dovecot is a failure.
"""

import itertools
import os
import ssl
import uuid
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from functools import cached_property

import pytest

from newsfilterd.api import Account, Secret, Server
from tests.support import imap_servers as servers
from tests.support.imap_relay import Relay

ADDRESS = "me@example.org"


class User:
    """An account, and the user's own mail client. Folders are written `News/linux`."""

    address = ADDRESS

    def __init__(self, server):
        self.server = server
        self.on_dovecot = isinstance(server, servers.Dovecot)
        self.name = f"u{uuid.uuid4().hex[:12]}" if self.on_dovecot else "demouser"
        self.password = servers.PASSWORD if self.on_dovecot else "demopass"
        self.implicit_tls = self.on_dovecot
        self.port = server.tls_port if self.on_dovecot else server.port
        """Where newsfilterd is sent. A relay changes it."""
        self._validities = itertools.count(42)

    def toml(self, name="home", login=None):
        """Return the `[accounts.*]` table. More keys may follow it."""
        return (
            f'[accounts.{name}]\naddress = "{self.address}"\nusername = "{self.name}"\n'
            + (login or f'password = "{self.password}"')
            + f'\nimap = "imap{"s" * self.implicit_tls}://{servers.HOST}:{self.port}"\n'
            + f'ca_file = "{self.server.ca_file}"\n'
        )

    def account(self, name="home", **changes):
        settings = {
            "address": self.address,
            "username": self.name,
            "password": Secret(self.password),
            "imap": Server(servers.HOST, self.port, implicit_tls=self.implicit_tls),
            "ca_file": self.server.ca_file,
        }
        return Account(name, **settings | changes)

    @cached_property
    def client(self):
        """A second IMAP client, logged in."""
        from imapclient import IMAPClient

        context = ssl.create_default_context(cafile=self.server.ca_file)
        client = IMAPClient(servers.HOST, self.server.port, ssl=False, timeout=60)
        client.starttls(context)
        client.plain_login(self.name, self.password)
        return client

    def close(self):
        if "client" in vars(self):
            with suppress(OSError):
                vars(self).pop("client").shutdown()

    def spell(self, folder):
        name = folder.replace("/", self.server.delimiter)
        return name if folder == "INBOX" else self.server.prefix + name

    def folders(self, subscribed=False):
        listed = self.client.list_sub_folders() if subscribed else self.client.list_folders()
        return {
            name.removeprefix(self.server.prefix).replace(self.server.delimiter, "/")
            for flags, _, name in listed
            if b"\\Noselect" not in flags
        }

    def create(self, folder):
        if folder not in self.folders():
            self.client.create_folder(self.spell(folder))

    def add(self, folder, *messages, flags=(), date=None):
        """Put messages into a folder, which is created if need be. `date` is in Unix seconds."""
        self.create(folder)
        arrival = datetime.fromtimestamp(date, UTC) if date else None
        for raw in messages:
            self.client.append(self.spell(folder), raw, flags, arrival)

    def messages(self, folder):
        """Return the bytes of each message that is not marked as deleted, by UID."""
        self.client.select_folder(self.spell(folder), readonly=True)
        fetched = self.client.fetch(self.client.search("UNDELETED"), ["BODY.PEEK[]"])
        return {uid: fields[b"BODY[]"] for uid, fields in fetched.items()}

    def snapshot(self, folder):
        """Return the UID, flags and bytes of every message, deleted ones too."""
        self.client.select_folder(self.spell(folder), readonly=True)
        fetched = self.client.fetch(self.client.search("ALL"), ["FLAGS", "BODY.PEEK[]"])
        return [
            (uid, set(fields[b"FLAGS"]) - {b"\\Recent"}, fields[b"BODY[]"])
            for uid, fields in fetched.items()
        ]

    def find(self, folder, text):
        """Open a folder for writing, and return the UIDs of the messages that hold `text`."""
        uids = [uid for uid, raw in self.messages(folder).items() if text.encode() in raw]
        assert uids, f"no message in {folder} holds {text!r}"
        self.client.select_folder(self.spell(folder))
        return uids

    def flag(self, folder, text, flag="\\Flagged"):
        self.client.add_flags(self.find(folder, text), [flag])

    def unflag(self, folder, text, flag="\\Flagged"):
        self.client.remove_flags(self.find(folder, text), [flag])

    def copy(self, folder, text, target):
        self.create(target)
        self.client.copy(self.find(folder, text), self.spell(target))

    def delete(self, folder, text):
        uids = self.find(folder, text)
        self.client.delete_messages(uids)
        self.client.uid_expunge(uids)

    def move(self, folder, text, target):
        if self.client.has_capability("MOVE"):
            self.create(target)
            self.client.move(self.find(folder, text), self.spell(target))
        else:
            self.copy(folder, text, target)
            self.delete(folder, text)

    def renumber(self, folder):
        """Change a folder's UIDVALIDITY, and keep its mail."""
        name = self.spell(folder)
        if self.on_dovecot:
            validity = str(next(self._validities))
            self.close()
            update = ("mailbox", "update", "-u", self.name, "--uid-validity", validity, name)
            self.server.admin(*update).check_returncode()
        else:
            messages = self.snapshot(folder)
            self.client.select_folder("INBOX")
            self.client.delete_folder(name)
            self.client.create_folder(name)
            for _, flags, raw in messages:
                self.client.append(name, raw, flags)

    def kick(self):
        """Have Dovecot drop the user's connections, and wait until it has."""
        self.close()
        while self.name.encode() in self.server.admin("who", self.name).stdout:
            self.server.admin("kick", self.name)


def _has_dovecot():
    found = servers.dovecot_program() is not None
    if not found and os.environ.get("NEWSFILTERD_REQUIRE_DOVECOT") == "1":
        pytest.fail("NEWSFILTERD_REQUIRE_DOVECOT is set; install Dovecot 2.3 (dovecot-imapd)")
    return found


@pytest.fixture(scope="session")
def _dovecots():
    running = {}
    with ExitStack() as stack:

        def get(layout):
            if layout not in running:
                running[layout] = stack.enter_context(servers.Dovecot(**servers.LAYOUTS[layout]))
            return running[layout]

        yield get


@pytest.fixture
def imap_user(_dovecots):
    with ExitStack() as stack:

        def make(layout="flat"):
            if layout != "pymap" and _has_dovecot():
                server = _dovecots(layout)
            elif layout in ("flat", "pymap"):
                server = stack.enter_context(servers.Pymap())
            else:
                pytest.skip("needs Dovecot 2.3")
            user = User(server)
            stack.callback(user.close)
            return user

        yield make


@pytest.fixture
def imap(imap_user):
    return imap_user()


@pytest.fixture(params=servers.LAYOUTS)
def any_imap(request, imap_user):
    return imap_user(request.param)


@pytest.fixture
def dovecot(imap_user):
    if not _has_dovecot():
        pytest.skip("needs Dovecot 2.3")
    return imap_user()


@pytest.fixture
def pymap(imap_user):
    return imap_user("pymap")


@pytest.fixture
def relay():
    with ExitStack() as stack:

        def make(user, **options):
            made = stack.enter_context(Relay(user.server, **options))
            user.port, user.implicit_tls = made.port, True
            return made

        yield make
