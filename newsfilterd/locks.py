"""Locks between programs. The kernel releases them when their holder dies."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from newsfilterd.api import NewsfilterdError


@contextmanager
def sole_runner(data_dir: Path) -> Iterator[None]:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(data_dir / "run.lock", "a") as file:
        for patient in (True, False):
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if not patient:
                    raise NewsfilterdError(
                        f"another newsfilterd is already running on {data_dir}; stop it first"
                    ) from None
                time.sleep(0.1)  # it may only have been `is_running`
        yield


def is_running(data_dir: Path) -> bool:
    with suppress(FileNotFoundError), open(data_dir / "run.lock") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@contextmanager
def turn(data_dir: Path, name: str) -> Iterator[None]:
    """Wait until no other program is at the job of this name."""
    with open(data_dir / f"{name}.lock", "a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
