"""An IMAP account as a mailbox. Folders are opened read-only, but for a move."""

import hashlib
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from newsfilterd.api import Account, Refused, Retry, Server
from newsfilterd_plugins.mail.imap_names import Names
from newsfilterd_plugins.mail.mailbox import (
    Appended,
    Folder,
    Listing,
    MissingFolder,
    Outgoing,
    Ref,
    Use,
    with_use,
)

if TYPE_CHECKING:
    from newsfilterd_plugins.mail.imap_session import Client, Session

T = TypeVar("T")

_MESSAGES_PER_COMMAND = 500
_BYTES_PER_COMMAND = 8 << 20
_MOST_FETCH_FAILURES = 24
_DAY = 86400
_HOPELESS = re.compile(r"(?i)\[(?:TOOBIG|PARSE)\]|too (?:large|big)|larger than|maximum.*size")
_APPENDUID = re.compile(r"(?i)\[APPENDUID (\d+) (\d+(?:[:,]\d+)*)\]")
_NO_ROOM = re.compile(r"(?i)\[(?:OVERQUOTA|TRYCREATE|NOPERM|UNAVAILABLE)\]|quota")


class ImapMailbox:
    def __init__(self, account: Account, server: Server, now: Callable[[], float]) -> None:
        # Without the port, so that a change from STARTTLS to TLS keeps every cursor.
        self.key = f"imap:{account.username.lower()}@{server.host.lower()}"
        self._account = account
        self._server = server
        self._now = now
        self._lock = threading.Lock()
        self._session: Session | None = None
        self._known_names: Names | None = None

    def close(self) -> None:
        if self._session:
            self._session.close()

    def locate(self, name: str) -> Folder:
        return self._names.locate(name)

    def child(self, parent: Folder, name: str) -> Folder:
        return self._names.child(parent, name)

    def folders(self, root: Folder = ()) -> Sequence[Folder]:
        # Gmail and Exchange ignore case, and answer with their own spelling.
        wanted = [part.lower() for part in root]
        return sorted(
            (*root, *folder[len(root) :])
            for folder in self._list(root)
            if [part.lower() for part in folder[: len(root)]] == wanted
        )

    def marked(self, use: Use) -> Sequence[Folder]:
        return with_use(use, self._list(()))

    def create(self, folder: Folder) -> None:
        from newsfilterd_plugins.mail.imap_session import Declined

        if folder in self.folders(folder):
            return
        name = self._names.spell(folder)
        try:
            self._run(lambda client: client.create_folder(name))
        except Declined as error:
            if folder not in self.folders(folder):  # else another client was quicker
                raise Declined(f"{error}; create {name} yourself, or choose another name") from None
        self._run(lambda client: client.subscribe_folder(name))

    def scan(self, folder: Folder, stamp: str | None = None) -> Listing | None:
        def scan(client: "Client", name: str) -> Listing | None:
            # Opening anew costs one round trip, as STATUS does, which an open folder may not get.
            state = client.open(name)
            validity, changes = state.get(b"UIDVALIDITY", 0), state.get(b"HIGHESTMODSEQ")

            def search(key: str) -> set[int]:
                return set(client.search(key)) if state[b"EXISTS"] else set()

            flags = None
            if not changes:  # without CONDSTORE, only a search shows that a flag has changed
                flags = search("FLAGGED"), search("DELETED")
                changes = hashlib.sha256(repr([*map(sorted, flags)]).encode()).hexdigest()[:16]
            now = f"{validity} {state.get(b'UIDNEXT')} {state[b'EXISTS']} {changes}"
            if now == stamp and b"UIDNEXT" in state:
                return None
            starred = flags[0] if flags else search("FLAGGED")
            present = search("ALL") - flags[1] if flags else search("UNDELETED")
            return Listing(now, {f"{validity}:{uid}": uid in starred for uid in sorted(present)})

        return self._in(folder, scan)

    def since(self, folder: Folder, time: float) -> Sequence[Ref]:
        # SINCE counts whole days, in a time zone that the server does not tell.
        day = datetime.fromtimestamp(max(time - _DAY, 0), UTC).date()

        def search(client: "Client", name: str) -> Sequence[Ref]:
            validity = client.open(name).get(b"UIDVALIDITY", 0)
            uids = client.search(["UNDELETED", "SINCE", day])
            return [f"{validity}:{uid}" for uid in sorted(uids)]

        return self._in(folder, search)

    def headers(
        self, folder: Folder, refs: Sequence[Ref], names: Sequence[str]
    ) -> Mapping[Ref, Mapping[str, str]]:
        from newsfilterd.api.messages import read_headers

        wanted = f"BODY.PEEK[HEADER.FIELDS ({' '.join(names)})]"
        return {
            ref: read_headers(head, names)
            for group in _groups(refs)
            for ref, head in self._get(folder, group, wanted, b"BODY[")
        }

    def fetch(self, folder: Folder, refs: Sequence[Ref]) -> Iterator[tuple[Ref, bytes | None]]:
        from newsfilterd.api.messages import MAX_MESSAGE_BYTES

        for group in _groups(refs):
            sizes = dict(self._get(folder, group, "RFC822.SIZE", b"RFC822.SIZE"))
            yield from ((ref, None) for ref, size in sizes.items() if size > MAX_MESSAGE_BYTES)
            fitting = [ref for ref, size in sizes.items() if size <= MAX_MESSAGE_BYTES]
            for part in _groups(fitting, sizes.__getitem__):
                yield from self._get(folder, part, "BODY.PEEK[]", b"BODY[")

    def append(self, folder: Folder, messages: Sequence[Outgoing]) -> Sequence[Appended]:
        name = self._names.spell(folder)

        def store(client: "Client", group: Sequence[Outgoing]) -> Sequence[Appended]:
            stored, words = client.store_all(name, group)
            if stored:
                return _appended_refs(words, len(group))
            passing = _NO_ROOM.search(words)
            if len(group) > 1 and not passing:  # find the one at fault
                return [outcome for message in group for outcome in store(client, [message])]
            kind = Refused if _HOPELESS.search(words) and not passing else Retry
            return [kind(f"{self._server} did not take a message for {name}: {words}")] * len(group)

        def append(client: "Client") -> list[Appended]:
            most = _MESSAGES_PER_COMMAND if client.batches else 1
            return [
                outcome
                for group in _groups(messages, lambda message: len(message.raw), most)
                for outcome in store(client, [Outgoing(_for_wire(m.raw), m.date) for m in group])
            ]

        # APPEND cannot be repeated blindly, so first find out whether the connection has died.
        self._run(lambda client: client.noop())
        return self._run(append, repeatable=False)

    def move(self, folder: Folder, refs: Sequence[Ref], target: Folder) -> None:
        destination = self._names.spell(target)

        def move(client: "Client", name: str) -> None:
            for group in _groups(refs):
                uids = list(_open_for(client, name, group, readonly=False))
                if uids and client.has_capability("MOVE"):
                    client.move(uids, destination)
                elif uids:
                    client.copy(uids, destination)
                    client.delete_messages(uids, silent=True)
                    # A bare EXPUNGE would also purge what the user has marked as deleted.
                    if client.has_capability("UIDPLUS"):
                        client.uid_expunge(uids)

        self._in(folder, lambda client, name: client.open(name, readonly=False))
        self._in(folder, move, repeatable=False)

    def _get(
        self, folder: Folder, refs: Sequence[Ref], wanted: str, answer: bytes
    ) -> list[tuple[Ref, Any]]:
        """Fetch one thing about each message.

        A server that cannot read one message fails the whole command, and Dovecot even hangs up.
        Halving finds that message, so that it hides no other.
        """
        from newsfilterd_plugins.mail.imap_session import Declined, HungUp

        def get(part: Sequence[Ref], client: "Client", name: str) -> list[tuple[Ref, Any]]:
            uids = _open_for(client, name, part)
            return [
                (uids[uid], value)
                for uid, fields in client.fetch(list(uids), [wanted]).items()
                for key, value in fields.items()
                if key.startswith(answer) and value is not None
            ]

        found: list[tuple[Ref, Any]] = []
        parts, failures = [refs], 0
        while parts and failures < _MOST_FETCH_FAILURES:
            part = parts.pop()
            try:
                found += self._in(folder, partial(get, part), repeatable=not failures)
            except (Declined, HungUp):
                failures += 1
                if failures == _MOST_FETCH_FAILURES and not found:
                    raise
                self._in(folder, lambda client, name: client.open(name))  # raises in an outage
                if len(part) > 1:
                    parts += [part[len(part) // 2 :], part[: len(part) // 2]]
        return found

    def _list(self, root: Folder) -> dict[Folder, set[bytes]]:
        names = self._names
        pattern = names.spell(root) + "*" if root else "*"
        listed = {
            names.read(name): {flag.lower() for flag in flags}
            for flags, _, name in self._run(lambda client: client.list_folders("", pattern))
        }
        unusable = {b"\\noselect", b"\\nonexistent"}
        return {folder: flags for folder, flags in listed.items() if not flags & unusable}

    @property
    def _names(self) -> Names:
        self._known_names = self._known_names or self._run(Names.ask)
        return self._known_names

    def _in(
        self, folder: Folder, action: Callable[["Client", str], T], *, repeatable: bool = True
    ) -> T:
        from newsfilterd_plugins.mail.imap_session import Declined

        name = self._names.spell(folder)
        try:
            return self._run(lambda client: action(client, name), repeatable=repeatable)
        except Declined:
            if folder in self.folders(folder):
                raise
        others = ", ".join("/".join(other) for other in self.folders()[:30])
        raise MissingFolder(
            f"accounts.{self._account.name} has no folder {'/'.join(folder)}; it has: {others}"
        )

    def _run(self, action: Callable[["Client"], T], *, repeatable: bool = True) -> T:
        with self._lock:
            if self._session is None:
                from newsfilterd_plugins.mail.imap_session import Session

                self._session = Session(self._account, self._server, self._now)
        return self._session.run(action, repeatable=repeatable)


def _open_for(
    client: "Client", name: str, refs: Sequence[Ref], *, readonly: bool = True
) -> dict[int, Ref]:
    """Open a folder unless it is open, and return the refs that are valid in it, by UID."""
    opened = client.opened
    if opened and opened[:2] == (name, readonly):
        validity = opened[2]
    else:
        validity = client.open(name, readonly=readonly).get(b"UIDVALIDITY", 0)
    return {int(ref.partition(":")[2]): ref for ref in refs if ref.startswith(f"{validity}:")}


def _appended_refs(answer: str, count: int) -> list[Ref]:
    refs: list[Ref] = []
    if found := _APPENDUID.search(answer):
        spans = (sorted(map(int, span.split(":"))) for span in found[2].split(","))
        uids = (uid for span in spans for uid in range(span[0], span[-1] + 1))
        refs = [f"{found[1]}:{uid}" for uid in islice(uids, count + 1)]
    return refs if len(refs) == count else [""] * count


def _groups(
    things: Sequence[T], size: Callable[[T], int] = lambda _: 0, most: int = _MESSAGES_PER_COMMAND
) -> Iterator[list[T]]:
    """Split into as much as one command should carry."""
    group: list[T] = []
    total = 0
    for thing in things:
        if group and (len(group) == most or total + size(thing) > _BYTES_PER_COMMAND):
            yield group
            group, total = [], 0
        group.append(thing)
        total += size(thing)
    if group:
        yield group


def _for_wire(raw: bytes) -> bytes:
    """Strict servers refuse a bare CR or LF, and a NUL."""
    lines = raw.replace(b"\0", b"").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return lines.replace(b"\n", b"\r\n")
