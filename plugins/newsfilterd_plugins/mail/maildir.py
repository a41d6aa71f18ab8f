"""A tree of Maildirs: Maildir++, or the plain subdirectories that mbsync can keep."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from newsfilterd.api import NewsfilterdError
from newsfilterd_plugins.mail import maildir_files as files
from newsfilterd_plugins.mail.mailbox import (
    INBOX,
    Folder,
    Listing,
    MissingFolder,
    Outgoing,
    Ref,
    Use,
    clean_name,
    with_use,
)

T = TypeVar("T")

_UTF7_USERS = ("dovecot-uidlist", "dovecot-uidvalidity", "courierimapuiddb")


class MaildirMailbox:
    def __init__(self, root: Path) -> None:
        self.key = f"maildir:{root}"
        self._root = root
        self._files: dict[Path, dict[Ref, str]] = {}
        """Where each message was last seen. A mail client may have renamed it since."""
        self._swept: set[Path] = set()
        self._moving = threading.Lock()

    def locate(self, name: str) -> Folder:
        plain = files.plain_inbox(self._root) is not None
        parts = tuple(part for part in re.split("/" if plain else "[/.]", name) if part.strip("."))
        if parts and parts[0].upper() == "INBOX":
            return (*INBOX, *parts[1:]) if plain else parts[1:] or INBOX
        return parts or INBOX

    def child(self, parent: Folder, name: str) -> Folder:
        if parent == INBOX and files.plain_inbox(self._root) is None:
            parent = ()
        return (*parent, clean_name(name))

    def folders(self, root: Folder = ()) -> Sequence[Folder]:
        with self._reporting():
            found = [folder for folder in self._walk() if folder[: len(root)] == root]
            return sorted({folder for folder in found if files.is_maildir(self._path(folder))})

    def marked(self, use: Use) -> Sequence[Folder]:
        return with_use(use, dict.fromkeys(self.folders(), ()))

    def create(self, folder: Folder) -> None:
        with self._reporting():
            path = self._path(folder)
            if files.plain_inbox(self._root) is None:
                files.create(self._root)
            if files.create(path) and path != self._root and path.name.startswith("."):
                (path / "maildirfolder").touch(0o600)

    def scan(self, folder: Folder, stamp: str | None = None) -> Listing | None:
        with self._reporting(folder):
            path = self._path(folder)
            now = files.stamp(path)
            if now and now == stamp:
                return None
            starred = {}
            for ref, name in sorted(self._list(path).items()):
                flags = name.partition(":2,")[2]
                if "T" not in flags:
                    starred[ref] = "F" in flags
            return Listing(now, starred)

    def since(self, folder: Folder, time: float) -> Sequence[Ref]:
        listing = self.scan(folder)
        dates = self._each(folder, list(listing.starred if listing else ()), os.path.getmtime)
        return [ref for ref, date in dates if date >= time]

    def headers(
        self, folder: Folder, refs: Sequence[Ref], names: Sequence[str]
    ) -> Mapping[Ref, Mapping[str, str]]:
        from newsfilterd.api.messages import MAX_HEADER_BYTES, read_headers

        heads = self._each(folder, refs, lambda file: files.read_head(file, MAX_HEADER_BYTES))
        return {ref: read_headers(head, names) for ref, head in heads}

    def fetch(self, folder: Folder, refs: Sequence[Ref]) -> Iterator[tuple[Ref, bytes | None]]:
        from newsfilterd.api.messages import MAX_MESSAGE_BYTES

        return self._each(folder, refs, lambda file: files.read(file, MAX_MESSAGE_BYTES))

    def append(self, folder: Folder, messages: Sequence[Outgoing]) -> Sequence[Ref]:
        with self._reporting(folder):
            path = self._path(folder)
            if path not in self._swept:
                files.sweep(path, time.time())
                self._swept.add(path)
            return files.store(path, messages)

    def move(self, folder: Folder, refs: Sequence[Ref], target: Folder) -> None:
        with self._reporting(target):
            destination = self._path(target)
            files.stamp(destination)  # a missing target must not pass for a message that is gone
        with self._moving, self._reporting(folder):
            for _ in self._each(folder, refs, lambda file: files.move(file, destination), ()):
                pass
            for path in (destination, self._path(folder)):
                files.sync(path / "new")
                files.sync(path / "cur")

    def _each(
        self,
        folder: Folder,
        refs: Sequence[Ref],
        use: Callable[[str], T],
        passed_over: tuple[type[OSError], ...] = (PermissionError, IsADirectoryError),
    ) -> Iterator[tuple[Ref, T]]:
        """Apply `use` to each message's file, following the file if it is renamed meanwhile."""
        with self._reporting(folder):
            path = self._path(folder)
            names = self._files.get(path, {})
            if any(ref not in names for ref in refs):
                names = self._list(path)
            for ref in refs:
                for _ in range(files.ATTEMPTS):
                    if ref not in names:
                        break
                    try:
                        yield ref, use(f"{path}/{names[ref]}")
                        break
                    except FileNotFoundError:
                        names = self._list(path)
                    except passed_over:
                        break

    def _list(self, path: Path) -> dict[Ref, str]:
        names = self._files[path] = files.list_messages(path)
        return names

    def _walk(self) -> Iterator[Folder]:
        inbox = files.plain_inbox(self._root)
        if inbox is None:
            yield INBOX
            for name in os.listdir(self._root) if self._root.exists() else ():
                if name.startswith(".") and name != ".INBOX":
                    yield tuple(_from_utf7(name[1:]).split("."))
            return
        for directory, children, _ in os.walk(self._root):
            children[:] = [c for c in children if c not in files.PARTS and not c.startswith(".")]
            if parts := Path(_from_utf7(os.path.relpath(directory, self._root))).parts:
                yield (*INBOX, *parts[1:]) if parts[0] == inbox else parts

    def _path(self, folder: Folder) -> Path:
        inbox = files.plain_inbox(self._root)
        if inbox is not None:
            name = "/".join((inbox, *folder[1:]) if folder[:1] == INBOX else folder)
        else:
            name = "" if folder == INBOX else "." + ".".join(folder)
        path = self._root / name
        if (name.isascii() and "&" not in name) or path.exists():
            return path
        # IMAP servers, and some programs that copy from them, spell such names in modified UTF-7.
        from imapclient.imap_utf7 import encode

        encoded: Path = self._root / encode(name).decode()
        served = any((self._root / marker).exists() for marker in _UTF7_USERS)
        return encoded if served or encoded.exists() else path

    @contextmanager
    def _reporting(self, folder: Folder | None = None) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if folder and isinstance(error, FileNotFoundError | NotADirectoryError):
                raise MissingFolder(
                    f"{self._path(folder)} is not a Maildir (a directory that holds cur, new and "
                    "tmp); check the path and the folder's name"
                ) from None
            raise NewsfilterdError(
                f"cannot use {error.filename or self._root}: {error.strerror}; "
                "check its permissions and the free space"
            ) from None


def _from_utf7(name: str) -> str:
    if not name.isascii() or not re.fullmatch(r"[^&]*(?:&[\w+,]*-[^&]*)+", name):
        return name
    from imapclient.imap_utf7 import decode

    try:
        return str(decode(name.encode()))
    except UnicodeError:
        return name
