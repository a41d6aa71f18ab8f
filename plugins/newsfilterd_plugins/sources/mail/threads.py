"""The threads that the user has written in."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from newsfilterd.api import Context, Item, Mail
from newsfilterd_plugins.mail.mailbox import Folder, Mailbox, MissingFolder
from newsfilterd_plugins.mail.notes import each_header, pack, short_hash, unpack

THREAD_HEADERS = ("from", "message-id", "references", "in-reply-to")


class OwnThreads:
    """Learns from the sent folders, and from the user's own mail in the source's folder.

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
        self._has_sent_folder = False

    def sent_folders(self, mailbox: Mailbox) -> Sequence[Folder]:
        if not self._sent_name:
            return mailbox.marked("sent")
        folder = mailbox.locate(self._sent_name)
        if folder not in mailbox.folders(folder):
            raise MissingFolder(
                f"sent_folder: there is no folder {self._sent_name}; correct it, or leave it out"
            )
        return [folder]

    def refresh(self, mailbox: Mailbox) -> None:
        """Catch up with the sent folders. Call this before the methods below."""
        memory = self._context.memory
        self._ids = set(unpack(memory.get("threads")))
        self._saved = len(self._ids)
        state = memory.get("sent") or {}
        self._senders = set(state.get("senders", ()))
        known, read = state.get("folders", {}), {}
        for folder in self.sent_folders(mailbox):
            name = "/".join(folder)
            read[name] = self._catch_up(mailbox, folder, *known.get(name, ()))
        self._has_sent_folder = bool(read)
        if read != known:
            self._save()
            memory.put("sent", {"folders": read, "senders": sorted(self._senders)})

    def may_miss(self, mail: Mail) -> bool:
        """Whether this could answer the user, whose sent mail is nowhere to be seen."""
        return bool(mail.references) and not (mail.list_id or self._has_sent_folder)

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

    def _catch_up(
        self, mailbox: Mailbox, folder: Folder, stamp: str = "", packed: str = ""
    ) -> list[str]:
        """Return the new stamp, and the packed refs that have been read."""
        from newsfilterd.api.messages import address_in

        listing = mailbox.scan(folder, stamp)
        if listing is None:
            return [stamp, packed]
        seen = listing.starred.keys() & unpack(packed)
        unseen = [ref for ref in listing.starred if ref not in seen]
        for ref, headers in each_header(mailbox, folder, unseen, (*THREAD_HEADERS, "resent-from")):
            seen.add(ref)
            self._add(headers)
            self._senders.add(address_in(headers.get("resent-from") or headers.get("from", "")))
        self._senders.discard("")
        return [listing.stamp if len(seen) == len(listing.starred) else "", pack(seen)]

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
