"""Move rejected mail to a folder for later, and learn from what the user moves in and out of it.

A scan sees states, not moves. So each message has a *home*: the one of the two folders that it
was last seen in alone. A change of home is a vote, unless newsfilterd made it.

Only `read` can change the cursor. What happens between two readings goes into a journal in the
plugin's memory, where an entry stays until a stored cursor shows that it was taken in.
"""

import os
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal

from newsfilterd.api import (
    Context,
    Cursor,
    Delivery,
    Item,
    Mail,
    NewsfilterdError,
    Outcome,
    Sent,
    Vote,
    Votes,
)
from newsfilterd_plugins.mail.archives import hides_archiving, lately_filed
from newsfilterd_plugins.mail.mailbox import Folder, Mailbox, MissingFolder, Ref
from newsfilterd_plugins.mail.notes import (
    FINGERPRINT_HEADERS,
    each_header,
    fingerprint,
    pack,
    unpack,
)

_KEPT, _LATER, _UNKNOWN = "kept", "later", "unknown"
_DAY = 86400
_STRAY_DAYS = 30
"""For so long, a message that has left both folders still votes when it turns up again."""


def location_of(ref: Ref, headers: Mapping[str, str]) -> str:
    """Return the `Mail.location` of a message in the source's folder."""
    return f"{fingerprint(headers)} {ref}"


class _View:
    """What one folder held when it was last scanned."""

    def __init__(self, stamp: str = "", packed: str = "") -> None:
        self.stamp = stamp
        self.packed = packed

    @cached_property
    def by_ref(self) -> dict[Ref, str]:
        return dict(line.rpartition(" ")[::2] for line in unpack(self.packed))

    @cached_property
    def copies(self) -> Counter[str]:
        return Counter(self.by_ref.values())

    def refs(self, marks: set[str]) -> list[Ref]:
        return [ref for ref, mark in self.by_ref.items() if mark in marks]

    def refreshed(self, mailbox: Mailbox, folder: Folder) -> "_View":
        listing = mailbox.scan(folder, self.stamp)
        if listing is None:
            return self
        found = {ref: self.by_ref[ref] for ref in listing.starred if ref in self.by_ref}
        unseen = [ref for ref in listing.starred if ref not in found]
        for ref, headers in each_header(mailbox, folder, unseen, FINGERPRINT_HEADERS):
            found[ref] = fingerprint(headers)
        stamp = listing.stamp if len(found) == len(listing.starred) else ""
        same = found == self.by_ref
        view = _View(stamp, self.packed if same else pack(map(" ".join, found.items())))
        view.by_ref = found
        return view


class Triage:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._lock = threading.Lock()
        self._last: Sequence[Sequence[str]] = ((), ())
        """The latest views, packed, so that `set_aside` need not read every header again."""
        self._state: Cursor = {}
        """What the latest reading found."""
        self._all: list[Triage] = context.share("triages", list)
        self._all.append(self)

    def note_arrivals(self, items: Sequence[Item]) -> None:
        """Give new mail a home, in case the user moves it before the next reading."""
        if self._context.memory.get("began") is None:
            self._context.memory.put("began", self._context.now())
        locations = [item.mail.location for item in items if item.mail and item.mail.location]
        if locations:
            with self._lock:
                self._write((place.partition(" ")[0] for place in locations), _KEPT)

    def set_aside(
        self, mailbox: Mailbox, folder: Folder, later: Folder, deliveries: Sequence[Delivery]
    ) -> Sequence[Outcome]:
        with self._lock:
            kept, aside = self._look(mailbox, folder, later, self._last)
            handled = {mark for triage in self._all for mark in triage._handled()}
            # Old mail that the user files here, from the archive say, is not new mail. The day
            # allows for the mailbox's clock.
            began = min(self._context.memory.get("began") or 0, self._context.now())
            new = set(mailbox.since(folder, began - _DAY))
            moving, doubled = {}, []
            for delivery in deliveries:
                location = delivery.item.mail.location if delivery.item.mail else ""
                mark, _, ref = location.partition(" ")
                # Whatever has left the folder and come back has another ref, and so stays. A move
                # without MOVE that was cut short leaves two copies: the user may have moved one
                # back, and it must not be copied again.
                copied = mark in aside.copies or (delivery.retry and kept.copies[mark] > 1)
                in_place = ref in new and kept.by_ref.get(ref) == mark
                if in_place and copied:  # as by another source; removing this one is no vote
                    doubled.append(mark)
                elif in_place and mark not in handled:
                    moving[ref] = mark
            if moving or doubled:
                self._write([*moving.values(), *doubled], _UNKNOWN)
            if moving:
                mailbox.move(folder, list(moving), later)
                views = self._look(mailbox, folder, later, self._last)
                self._write((m for m in moving.values() if _home(m, *views) == _LATER), _LATER)
        return [Sent()] * len(deliveries)

    def read(self, mailbox: Mailbox, folder: Folder, later: Folder, cursor: Cursor) -> Votes:
        """The cursor holds the two `views`; `strays`, the homes of messages that are now in both
        folders or in neither; `returned`, those that were moved back; and `taken_in`."""
        with self._lock:
            state = cursor if cursor and cursor["later"] == list(later) else {}
            journal = self._read_journal(state.get("taken_in", {}))
            stored = state.get("views", ((), ()))
            now = self._look(mailbox, folder, later, stored)
            state = {**state, "later": list(later), "views": self._last, "taken_in": journal}
            before = [_View(*view) for view in stored]
            if not journal and [view.packed for view in before] == [view.packed for view in now]:
                self._state = state
                return Votes(cursor=state)

            moved, state["strays"] = self._compare(before, now, journal, state.get("strays"))
            returned = set(unpack(state.get("returned")))
            folders = {_KEPT: (folder, now[0]), _LATER: (later, now[1])}
            twice = before[0].copies.keys() & before[1].copies.keys()
            voting = {
                home: moved[home] - _archived(mailbox, (folder, later), *place, moved[home] & twice)
                for home, place in folders.items()
            }
            votes = [
                *_votes("more", mailbox, *folders[_KEPT], voting[_KEPT]),
                # No profile accepted these, so `less` alone would leave the earlier vote standing.
                *_votes("undo", mailbox, *folders[_LATER], voting[_LATER] & returned),
                *_votes("less", mailbox, *folders[_LATER], voting[_LATER]),
            ]
            state["returned"] = pack(returned - moved[_LATER] | moved[_KEPT])
            self._state = state
            return Votes(votes, state)

    def _handled(self) -> set[str]:
        """Mail that was set aside, or that the user took away. It stays wherever they put it: in
        another source's folder too, and even if this source has never seen it."""
        state = self._state
        aside = _View(*state.get("views", ((), ()))[1])
        strays = (line.split()[0] for line in unpack(state.get("strays")))
        return {*aside.copies, *strays, *unpack(state.get("returned"))}

    def _compare(
        self,
        before: Sequence[_View],
        now: Sequence[_View],
        journal: Mapping[str, Sequence[str]],
        packed_strays: str | None,
    ) -> tuple[dict[str, set[str]], str]:
        """Return the messages that the user gave each new home, and the strays."""
        today = int(self._context.now() // _DAY)
        strays = {
            mark: (home, int(day))
            for mark, home, day in map(str.split, unpack(packed_strays))
            if today - int(day) <= _STRAY_DAYS or mark in before[0].copies
        }
        changed = set(journal)
        for old, new in zip(before, now, strict=True):
            changed |= old.copies.keys() ^ new.copies.keys()
        moved: dict[str, set[str]] = {_KEPT: set(), _LATER: set()}
        for mark in changed:
            was = strays.pop(mark)[0] if mark in strays else _home(mark, *before)
            if mark in journal and (was is None or journal[mark][0] != _KEPT):
                was = journal[mark][0]
            home = _home(mark, *now)
            if home is None and was:
                strays[mark] = (was, today)
            elif home and was in (_KEPT, _LATER) and was != home:
                moved[home].add(mark)
        return moved, pack(f"{mark} {home} {day}" for mark, (home, day) in strays.items())

    def _look(
        self, mailbox: Mailbox, folder: Folder, later: Folder, known: Sequence[Sequence[str]]
    ) -> tuple[_View, _View]:
        kept = _View(*known[0]).refreshed(mailbox, folder)
        try:
            aside = _View(*known[1]).refreshed(mailbox, later)
        except MissingFolder:
            mailbox.create(later)
            aside = _View()
        self._last = [[view.stamp, view.packed] for view in (kept, aside)]
        return kept, aside

    def _read_journal(self, taken_in: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        journal = self._context.memory.get("journal") or {}
        left = {mark: entry for mark, entry in journal.items() if taken_in.get(mark) != entry}
        if len(left) < len(journal):
            self._context.memory.put("journal", left or None)
        return left

    def _write(self, marks: Iterable[str], home: str) -> None:
        journal = self._context.memory.get("journal") or {}
        entry = [home, os.urandom(4).hex()]  # unlike any that was taken in before
        for mark in marks:
            # That a poll came across a message must not hide that newsfilterd moved it.
            if home != _KEPT or mark not in journal:
                journal[mark] = entry
        self._context.memory.put("journal", journal)


def _home(mark: str, kept: _View, aside: _View) -> str | None:
    if (mark in kept.copies) == (mark in aside.copies):
        return None
    return _KEPT if mark in kept.copies else _LATER


def _archived(
    mailbox: Mailbox, own: Sequence[Folder], folder: Folder, view: _View, marks: set[str]
) -> set[str]:
    """Return those of these messages that also lie in some third folder, or may do so unseen."""
    if not marks or hides_archiving(mailbox):
        return marks
    sought = mailbox.headers(folder, view.refs(marks), ["date"]).values()
    found = lately_filed(mailbox, own, sought, FINGERPRINT_HEADERS)
    return marks.intersection(map(fingerprint, found))


def _votes(
    kind: Literal["more", "less", "undo"],
    mailbox: Mailbox,
    folder: Folder,
    view: _View,
    marks: set[str],
) -> Iterator[Vote]:
    if not marks:
        return
    from newsfilterd.api.messages import parse_message

    for _, raw in mailbox.fetch(folder, view.refs(marks)):
        try:
            key = parse_message(raw or b"").key
        except NewsfilterdError:
            continue  # it never became an item either
        # Without its text, mail that the source never brought cannot become an example.
        yield Vote(kind=kind, item=Item(keys=(key,), mail=Mail()))
