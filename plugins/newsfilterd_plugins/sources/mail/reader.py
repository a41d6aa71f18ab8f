"""Find the messages in a folder that were not read before, and hand them over in parts."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import isfinite

from msgspec.structs import replace

from newsfilterd.api import Batch, Context, Cursor, Item, NewsfilterdError
from newsfilterd_plugins.feedback.triage import location_of
from newsfilterd_plugins.mail.mailbox import Folder, Listing, Mailbox, Ref
from newsfilterd_plugins.mail.notes import (
    FINGERPRINT_HEADERS,
    each_header,
    fingerprint,
    pack,
    unpack,
)
from newsfilterd_plugins.mail.own import OWN_HEADERS, is_own
from newsfilterd_plugins.sources.mail.threads import THREAD_HEADERS, OwnThreads

BATCH_MESSAGES = 500
BATCH_BYTES = 8 << 20
SAMPLE = 200
"""So many messages from before the backlog are read all the same, to show what is usual here."""

_HEADERS = tuple(dict.fromkeys((*FINGERPRINT_HEADERS, *OWN_HEADERS)))


@dataclass
class _Round:
    """The work that one listing gave. It lasts as many polls as that takes."""

    stamp: str
    first: bool
    seen: set[Ref]
    waiting: deque[Ref]
    missed_before: dict[Ref, bool]
    """The messages that could not be fetched last time, and whether that was reported."""
    cursor: Cursor
    """What the next poll must be given, for this round to go on."""
    sample: set[Ref] = field(default_factory=set)
    missed: dict[Ref, bool] = field(default_factory=dict)
    saved: int = 0
    download: Iterator[tuple[Ref, bytes | None]] | None = None


class Reader:
    """The cursor holds `seen`, the packed refs that were dealt with; `stamp`, once all were;
    `first`, until the mail that was there at the start has been read; and `missed`."""

    def __init__(self, threads: OwnThreads, context: Context) -> None:
        self._threads = threads
        self._context = context
        self._round: _Round | None = None

    def poll(self, mailbox: Mailbox, folder: Folder, cursor: Cursor) -> Batch:
        current, self._round = self._round, None
        if current is None or current.cursor != cursor:
            listing = mailbox.scan(folder, (cursor or {}).get("stamp"))
            if listing is None:
                return Batch(cursor=cursor)
            current = self._begin(mailbox, folder, listing, cursor)

        warnings: list[str] = []
        items = self._threads.mark(list(self._read(mailbox, folder, current, warnings)))
        if not current.waiting:
            stamp = "" if current.missed else current.stamp
            cursor = {"seen": pack(current.seen), "stamp": stamp, "missed": current.missed}
            return Batch(items, cursor, warnings=warnings)

        cursor = {**(cursor or {}), "first": current.first, "done": len(current.seen)}
        # Packing after every part would take quadratic time. A crash only repeats some reading.
        if len(current.seen) > 1.25 * current.saved:
            current.saved = len(current.seen)
            cursor |= {"seen": pack(current.seen), "stamp": ""}
        current.cursor = cursor
        self._round = current
        return Batch(items, cursor, more=True, warnings=warnings)

    def _begin(self, mailbox: Mailbox, folder: Folder, listing: Listing, cursor: Cursor) -> _Round:
        state = cursor or {"first": True}
        seen = listing.starred.keys() & unpack(state.get("seen"))
        unseen = [ref for ref in listing.starred if ref not in seen]
        sample: list[Ref] = []
        if unseen:
            self._threads.refresh(mailbox)
        if cursor is None:
            old = self._skip_old(mailbox, folder, unseen)
            sample = old[-SAMPLE:]
            seen.update(old[:-SAMPLE])
        elif unseen and (skipped := set(unpack(self._context.memory.get("skipped")))):
            # Old mail gets a new ref when it is renumbered, synced afresh, or moved out and back.
            found = each_header(mailbox, folder, unseen, FINGERPRINT_HEADERS)
            seen.update(ref for ref, headers in found if fingerprint(headers) in skipped)
        waiting = deque(ref for ref in unseen if ref not in seen)
        first, missed = state.get("first", False), state.get("missed", {})
        return _Round(listing.stamp, first, seen, waiting, missed, cursor, set(sample))

    def _skip_old(self, mailbox: Mailbox, folder: Folder, refs: list[Ref]) -> list[Ref]:
        """Return the messages from before the backlog, and remember what they look like."""
        old: list[Ref] = []
        if isfinite(self._context.backlog):
            recent = set(mailbox.since(folder, self._context.now() - self._context.backlog))
            old = [ref for ref in refs if ref not in recent]
        skipped = set()
        names = tuple(dict.fromkeys((*FINGERPRINT_HEADERS, *THREAD_HEADERS)))
        for _, headers in each_header(mailbox, folder, old, names):
            self._threads.note(headers)
            # With neither, new mail from the same sender could look just the same.
            if "message-id" in headers or "date" in headers:
                skipped.add(fingerprint(headers))
        self._context.memory.put("skipped", pack(skipped) if skipped else None)
        return old

    def _read(
        self, mailbox: Mailbox, folder: Folder, current: _Round, warnings: list[str]
    ) -> Iterator[Item]:
        """Take one batch's worth off `current.waiting`."""
        if not current.waiting:
            return
        from newsfilterd.api import messages

        current.download = current.download or mailbox.fetch(folder, list(current.waiting))
        count = size = 0
        for ref, raw in current.download:
            current.seen.add(ref)
            headers = messages.read_headers(raw or b"", _HEADERS)
            try:
                if raw is None:
                    raise NewsfilterdError(messages.TOO_LARGE)
                item = None if is_own(headers) else messages.read_message(raw)
            except NewsfilterdError as error:
                warnings.append(f"passed over {_describe(mailbox, folder, ref)}: {error}")
                continue
            if item and item.mail and not (ref in current.sample and self._looks_recent(item)):
                # Without a location, it is never set aside.
                if not (current.first or self._threads.may_miss(item.mail)):
                    item.mail = replace(item.mail, location=location_of(ref, headers))
                yield item
            count, size = count + 1, size + len(raw)
            if count >= BATCH_MESSAGES or size >= BATCH_BYTES:
                while current.waiting and current.waiting[0] in current.seen:
                    current.waiting.popleft()
                return
        # Most of these were just moved or deleted. One that is still there is tried at each poll.
        for ref in current.waiting:
            if ref not in current.seen:
                current.missed[ref] = ref in current.missed_before
                if current.missed_before.get(ref) is False:
                    warnings.append(f"cannot fetch message {ref} of {'/'.join(folder)} for now")
        current.waiting.clear()

    def _looks_recent(self, item: Item) -> bool:
        """The core goes by the Date field, and would deliver old mail that has a wrong one."""
        limit = self._context.now() - self._context.backlog
        return item.published is None or item.published >= limit


def _describe(mailbox: Mailbox, folder: Folder, ref: Ref) -> str:
    from newsfilterd.api.markup import one_line
    from newsfilterd.api.messages import decode_header

    subject = mailbox.headers(folder, [ref], ["subject"]).get(ref, {}).get("subject", "")
    subject = one_line(decode_header(subject)[:80])
    return f"message {ref} of {'/'.join(folder)}" + (f' ("{subject}")' if subject else "")
