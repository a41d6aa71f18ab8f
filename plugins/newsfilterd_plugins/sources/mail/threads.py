"""The threads that the user has written in."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from newsfilterd.api import Context, Item
from newsfilterd_plugins.mail.mailbox import Folder, Mailbox
from newsfilterd_plugins.mail.notes import each_header, pack, short_hash, unpack

THREAD_HEADERS = ("from", "message-id", "references", "in-reply-to")


class OwnThreads:
    """Learns from the sent folder, and from the user's own mail in the source's folder.

    What it learns is kept in the plugin's memory, so it outlasts the mail itself.
    """

    def __init__(self, sent_name: str | None, addresses: Iterable[str], context: Context) -> None:
        self._sent_name = sent_name
        self._context = context
        self._configured = {address.lower() for address in addresses if address}
        self._senders: set[str] = set()
        self._ids: set[str] = set()
        """Hashes of the ids of the user's messages, and of the messages that those answer."""
        self._saved = 0

    def sent_folder(self, mailbox: Mailbox) -> Folder | None:
        return mailbox.locate(self._sent_name) if self._sent_name else mailbox.special("sent")

    def refresh(self, mailbox: Mailbox) -> None:
        """Catch up with the sent folder. Call this before `note` and `mark`."""
        from newsfilterd.api.messages import address_in

        memory = self._context.memory
        self._ids = set(unpack(memory.get("threads")))
        self._saved = len(self._ids)
        state = memory.get("sent") or {}
        self._senders = set(state.get("senders", ()))
        folder = self.sent_folder(mailbox)
        if folder is None:
            return
        if state.get("folder") != list(folder):
            state = {}
        listing = mailbox.scan(folder, state.get("stamp"))
        if listing is None:
            return
        seen = listing.starred.keys() & unpack(state.get("seen"))
        unseen = [ref for ref in listing.starred if ref not in seen]
        for ref, headers in each_header(mailbox, folder, unseen, (*THREAD_HEADERS, "resent-from")):
            seen.add(ref)
            self._add(headers)
            self._senders.add(address_in(headers.get("resent-from") or headers.get("from", "")))
        self._senders.discard("")
        self._save()
        stamp = listing.stamp if len(seen) == len(listing.starred) else ""
        senders = sorted(self._senders)
        memory.put(
            "sent", {"folder": list(folder), "stamp": stamp, "seen": pack(seen), "senders": senders}
        )

    def note(self, headers: Mapping[str, str]) -> None:
        """Learn from a message in the source's folder, if it is the user's."""
        from newsfilterd.api.messages import address_in

        if self._is_user(address_in(headers.get("from", ""))):
            self._add(headers)

    def mark(self, items: list[Item]) -> list[Item]:
        """Set `involves_user` on other people's replies in the user's threads."""
        for mail in (item.mail for item in items):
            if mail and self._is_user(mail.sender):
                self._ids.update(map(short_hash, filter(None, (mail.message_id, *mail.references))))
        self._save()
        for item in items if self._ids else ():
            mail = item.mail
            replies = mail and not self._ids.isdisjoint(map(short_hash, mail.references))
            if mail and replies and not self._is_user(mail.sender):
                item.mail = replace(mail, involves_user=True)
        return items

    def _is_user(self, address: str) -> bool:
        return address in self._configured or address in self._senders

    def _add(self, headers: Mapping[str, str]) -> None:
        from newsfilterd.api.messages import message_id, references

        ids = (message_id(headers.get("message-id", "")), *references(headers))
        self._ids.update(map(short_hash, filter(None, ids)))

    def _save(self) -> None:
        if len(self._ids) != self._saved:
            self._context.memory.put("threads", pack(self._ids))
            self._saved = len(self._ids)
