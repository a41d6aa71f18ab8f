"""Keeps the memory of a process small that reads in many threads and runs for years."""

import ctypes
import resource
import threading

_M_ARENA_MAX = -8
_SMALL_STACK = 2 << 20
_SHARE_FOR_STACKS = 0.1
_libc = ctypes.CDLL(None)


def prepare() -> None:
    """Call before any thread starts."""
    # glibc would reserve 64 MB for each of many threads, and keep what each has freed for itself.
    if hasattr(_libc, "mallopt"):
        _libc.mallopt(_M_ARENA_MAX, 1)
    if _address_space():
        threading.stack_size(_SMALL_STACK)


def room_for_threads(wanted: int) -> int:
    """Under `ulimit -v` or `LimitAS=`, even the unused part of each stack counts."""
    limit = _address_space()
    return min(wanted, max(2, int(limit * _SHARE_FOR_STACKS / _SMALL_STACK))) if limit else wanted


def release_memory() -> None:
    """Hand what has been freed back to the system."""
    if hasattr(_libc, "malloc_trim"):
        _libc.malloc_trim(0)


def _address_space() -> int | None:
    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return None if limit == resource.RLIM_INFINITY else limit
