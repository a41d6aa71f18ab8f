"""Runs slow calls side by side.

Not `ThreadPoolExecutor`: its threads hold up the program's exit until the slowest host has
answered, and it lets finished results pile up without bound.
"""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_LOOK_UP_EVERY = 0.25


def in_parallel(
    work: Callable[[T], R],
    tasks: Sequence[T],
    workers: int,
    stopping: threading.Event,
    grace: float = 0.0,
) -> Iterator[tuple[T, R | BaseException]]:
    """Yield each task with its result or error as it ends, until `grace` after `stopping`."""
    waiting = deque(tasks)
    results: queue.SimpleQueue[tuple[T, R | BaseException]] = queue.SimpleQueue()
    room = threading.Semaphore(workers)

    def worker() -> None:
        while room.acquire():
            try:
                task = waiting.popleft()
            except IndexError:
                room.release()
                return
            try:
                results.put((task, work(task)))
            except BaseException as error:  # even a plugin's sys.exit() is only its own failure
                results.put((task, error))

    for _ in range(min(workers, len(tasks))):
        threading.Thread(target=worker, daemon=True).start()
    remaining, deadline = len(tasks), None
    try:
        while remaining:
            if stopping.is_set():
                deadline = deadline or time.monotonic() + grace
                if time.monotonic() >= deadline:
                    return
            try:
                result = results.get(timeout=_LOOK_UP_EVERY)
            except queue.Empty:
                continue
            remaining -= 1
            yield result
            room.release()
    finally:
        waiting.clear()
        room.release(workers)
