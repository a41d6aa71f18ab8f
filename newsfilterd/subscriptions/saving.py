"""Writes the config so that no reader, and no crash, ever finds half of it."""

import codecs
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from newsfilterd.api import ConfigError


@contextmanager
def sole_editor(path: Path) -> Iterator[None]:
    """Lock the folder, since the file itself is replaced."""
    folder = path.resolve().parent
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def create(path: Path, text: str) -> None:
    """Write a file that only the user can read. Call it as `sole_editor`."""
    if path.exists():
        raise ConfigError(f"{path} exists already, and is left as it is")
    with _draft(path.resolve(), text.encode()):
        pass


def replace(path: Path, text: str) -> None:
    """Keeps the file's byte order mark, line ends, mode and owner, and any link to it."""
    target = path.resolve()
    before, status = target.read_bytes(), target.stat()
    if not os.access(target, os.W_OK):
        raise ConfigError(f"{path} is read-only, so nothing was changed; make it writable")
    if b"\r\n" in before:
        text = text.replace("\n", "\r\n")
    mark = codecs.BOM_UTF8 if before.startswith(codecs.BOM_UTF8) else b""
    with _draft(target, mark + text.encode()) as draft:
        for owner in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(PermissionError):  # only root may give a file away
                os.chown(draft, *owner)
        shutil.copymode(target, draft)


@contextmanager
def _draft(target: Path, content: bytes) -> Iterator[str]:
    """Yield a finished file, which then takes the target's place."""
    name = None
    try:
        descriptor, name = tempfile.mkstemp(prefix=f".{target.name}.", dir=target.parent)
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        yield name
        os.replace(name, target)
    except OSError as error:
        raise ConfigError(f"cannot write {target}: {error.strerror}; nothing was changed") from None
    finally:
        if name:
            Path(name).unlink(missing_ok=True)
