"""Fits a process that reads in many threads, and runs for years, into the system's limits."""

import ctypes
import resource
import threading
from contextlib import suppress

_M_ARENA_MAX = -8
_SMALL_STACK = 2 << 20
_SHARE_FOR_STACKS = 0.1
_OPEN_FILES = 8192
_FILES_FOR_THREAD = 6  # libcurl's sockets and wake-up pairs, and a large body waiting on disk
_OTHER_FILES = 32
_libc = ctypes.CDLL(None)


def prepare() -> None:
    """Call before any thread starts."""
    # glibc would reserve 64 MB for each of many threads, and keep what each has freed for itself.
    if hasattr(_libc, "mallopt"):
        _libc.mallopt(_M_ARENA_MAX, 1)
    if _limit(resource.RLIMIT_AS):
        threading.stack_size(_SMALL_STACK)
    # The usual soft limits, 1,024 and on macOS 256, are too few for all polls at once.
    soft, hard = _limit(resource.RLIMIT_NOFILE), resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if soft and soft < _OPEN_FILES:
        most = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        with suppress(ValueError, OSError):  # then fewer threads run
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))


def room_for_threads(wanted: int) -> int:
    room = wanted
    # Under `ulimit -v` or `LimitAS=`, even the unused part of each stack counts.
    if memory := _limit(resource.RLIMIT_AS):
        room = min(room, int(memory * _SHARE_FOR_STACKS / _SMALL_STACK))
    if files := _limit(resource.RLIMIT_NOFILE):
        room = min(room, (files - _OTHER_FILES) // _FILES_FOR_THREAD)
    return min(wanted, max(2, room))


def release_memory() -> None:
    """Hand what has been freed back to the system."""
    if hasattr(_libc, "malloc_trim"):
        _libc.malloc_trim(0)


def _limit(kind: int) -> int | None:
    limit, _ = resource.getrlimit(kind)
    return None if limit == resource.RLIM_INFINITY else limit
