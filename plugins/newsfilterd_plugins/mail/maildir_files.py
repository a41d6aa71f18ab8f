"""The files of one Maildir, which other programs may be renaming at any moment."""

import itertools
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from newsfilterd_plugins.mail.mailbox import Outgoing, Ref

PARTS = ("tmp", "new", "cur")
ATTEMPTS = 5

_SUFFIX = ".newsfilterd"
_SYNC_THREADS = 16
_ABANDONED_AFTER = 36 * 3600  # the Maildir convention for files in tmp
_MBSYNC_UID = re.compile(r",U=\d+")
_MBSYNC_FILES = (".uidvalidity", ".isyncuidmap.db", ".mbsyncstate")
_serial = itertools.count()


def is_maildir(path: Path) -> bool:
    return os.path.isdir(path / "cur") and os.path.isdir(path / "new")


def plain_inbox(root: Path) -> str | None:
    """Return the name of the inbox if a tree's folders are plain subdirectories, not Maildir++."""
    names = () if is_maildir(root) else ("INBOX", "Inbox", "inbox")
    return next((name for name in names if is_maildir(root / name)), None)


def root_of(path: Path) -> Path:
    """Return the top of the tree that a Maildir is one folder of, or else the Maildir itself."""
    if path.name.startswith(".") and (
        os.path.isdir(path.parent / "cur") or os.path.exists(path / "maildirfolder")
    ):
        return path.parent
    # mbsync and OfflineIMAP would miss a Maildir++ folder in a plain tree, and so delete from the
    # server what is moved there. A lone Maildir that happens to be called inbox is no such tree.
    root = next(filter(plain_inbox, path.parents), None)
    if root is None or any(map(is_maildir, path.glob(".*"))):
        return path
    synced = any(os.path.exists(path / name) for name in _MBSYNC_FILES)
    return root if synced or any(map(is_maildir, root.glob("*Sent*"))) else path


def create(path: Path) -> bool:
    """Make whatever is missing of a Maildir, and return whether anything was."""
    wanted = (*reversed(path.parents), path, *(path / part for part in PARTS))
    missing = [directory for directory in wanted if not directory.is_dir()]
    for directory in missing:
        directory.mkdir(0o700, exist_ok=True)
    for parent in {directory.parent for directory in missing}:
        sync(parent)
    return bool(missing)


def stamp(path: Path) -> str:
    """Return a text that any change alters, or "" if the last change is too recent to tell."""
    state, settled = _state(path)
    return state if settled else ""


def list_messages(path: Path) -> dict[Ref, str]:
    """Return each message's file, relative to `path`.

    A file that is renamed while its directory is read can be missed. So read again until nothing
    changed meanwhile; failing that, keep all that any reading saw.
    """
    seen: dict[Ref, str] = {}
    previous = None
    for _ in range(ATTEMPTS):
        before, settled = _state(path)
        found = {
            _ref(name): f"{part}/{name}"
            for part in ("new", "cur")
            for name in os.listdir(path / part)
            if not name.startswith(".")
        }
        if before == _state(path)[0] and (settled or found == previous):
            return found
        seen |= found
        previous = found
    return seen


def read(file: str, limit: int) -> bytes | None:
    with open(file, "rb", buffering=0) as stream:
        return stream.readall() if os.fstat(stream.fileno()).st_size <= limit else None


def read_head(file: str, limit: int) -> bytes:
    """Return at least the headers."""
    with open(file, "rb", buffering=0) as stream:
        head = stream.read(8192)
        return head if b"\n\n" in head or b"\n\r\n" in head else head + stream.read(limit)


def store(path: Path, messages: Sequence[Outgoing]) -> list[Ref]:
    """Deliver to `new`. No message shows there before all of it is on disk."""
    from concurrent.futures import ThreadPoolExecutor

    names = [_unique_name() for _ in messages]
    drafts = [f"{path}/tmp/{name}" for name in names]
    try:
        for draft, message in zip(drafts, messages, strict=True):
            descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with open(descriptor, "wb") as stream:
                stream.write(message.raw.replace(b"\r\n", b"\n"))
            os.utime(draft, (time.time(), message.date))
        # Syncs that wait together share one journal commit.
        with ThreadPoolExecutor(_SYNC_THREADS) as pool:
            list(pool.map(_sync_all, (drafts[n::_SYNC_THREADS] for n in range(_SYNC_THREADS))))
        for draft, name in zip(drafts, names, strict=True):
            os.rename(draft, f"{path}/new/{name}")
    except OSError:
        for draft in drafts:
            with suppress(OSError):
                os.unlink(draft)
        raise
    sync(path / "new")
    return names


def move(file: str, destination: Path) -> None:
    """Move a message with its flags. It gets a new name, as mbsync requires."""
    directory, name = os.path.split(file)
    flags = "".join(name.partition(":")[1:])
    os.rename(file, destination / os.path.basename(directory) / (_unique_name() + flags))


def sweep(path: Path, now: float) -> None:
    """Remove the drafts that a killed newsfilterd left behind."""
    (path / "tmp").mkdir(0o700, exist_ok=True)  # backups and git drop empty directories
    for draft in (path / "tmp").glob(f"*{_SUFFIX}"):
        with suppress(FileNotFoundError):
            if now - draft.stat().st_ctime > _ABANDONED_AFTER:
                draft.unlink()


def sync(path: Path | str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _state(path: Path) -> tuple[str, bool]:
    """Return the directories' times, and whether the next change is sure to alter them."""
    now = time.time_ns()
    states = [os.stat(path / part) for part in ("new", "cur")]
    latest = max(state.st_ctime_ns for state in states)
    # A second change within one tick of the file system's clock leaves the times as they are.
    tick = 50_000_000 if latest % 10_000_000 else 2_100_000_000
    times = " ".join(f"{state.st_ino}:{state.st_mtime_ns}:{state.st_ctime_ns}" for state in states)
    return times, now - latest >= tick


def _sync_all(paths: Sequence[str]) -> None:
    for path in paths:
        sync(path)


def _ref(name: str) -> Ref:
    unique = name.partition(":")[0]
    if ",U=" in unique:
        unique = _MBSYNC_UID.sub("", unique)
    # Refs are stored as text, which a file name need not be.
    return unique if unique.isascii() and unique.isprintable() else ascii(unique)


def _unique_name() -> str:
    seconds, micro = divmod(time.time_ns() // 1000, 1_000_000)
    return f"{seconds}.M{micro:06}Q{next(_serial)}R{os.urandom(6).hex()}{_SUFFIX}"
