"""Folder names as one IMAP server spells them."""

from typing import TYPE_CHECKING

from msgspec import Struct

from newsfilterd_plugins.mail.mailbox import INBOX, Folder, clean_name

if TYPE_CHECKING:
    from newsfilterd_plugins.mail.imap_session import Client


class Names(Struct, frozen=True):
    prefix: str
    delimiter: str
    shared: tuple[str, ...] = ()
    """The prefixes of other people's folders, which do not lie under the user's own."""

    @classmethod
    def ask(cls, client: "Client") -> "Names":
        if client.has_capability("NAMESPACE"):
            personal, *others = client.namespace()
            if personal:
                shared = tuple(prefix for kind in others for prefix, _ in kind or () if prefix)
                return cls(personal[0][0], personal[0][1] or "/", shared)
        listed = client.list_folders("", "INBOX")
        return cls("", listed[0][1].decode() if listed and listed[0][1] else "/")

    def locate(self, name: str) -> Folder:
        """Take `/` between levels on any server, and the server's own spelling too."""
        return self.read(name.strip("/").replace("/", self.delimiter))

    def child(self, parent: Folder, name: str) -> Folder:
        return self.read(self.spell(parent) + self.delimiter + clean_name(name, self.delimiter))

    def read(self, name: str) -> Folder:
        if self.prefix and name.upper().startswith(self.prefix.upper()):
            name = name[len(self.prefix) :]
        parts = tuple(filter(None, name.split(self.delimiter)))
        return (*INBOX, *parts[1:]) if not parts or parts[0].upper() == "INBOX" else parts

    def spell(self, folder: Folder) -> str:
        name = self.delimiter.join(folder)
        return name if folder == INBOX or name.startswith(self.shared) else self.prefix + name
