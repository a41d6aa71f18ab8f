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

from newsfilterd import process
from newsfilterd.api import NewsfilterdError

T = TypeVar("T")
R = TypeVar("R")

PATIENCE = 600.0
"""Shorter than the units' watchdog: a restart would only meet the same call again."""
_LOOK_UP_EVERY = 0.25


def in_parallel(
    work: Callable[[T], R],
    tasks: Sequence[T],
    workers: int,
    stopping: threading.Event,
    grace: float = 0.0,
    *,
    give_up: bool = True,
) -> Iterator[tuple[T, R | BaseException]]:
    """Yield each task with its result or error as it ends, until `grace` after `stopping`.

    With `give_up`, the tasks under way fail once none has ended for `PATIENCE`. Their threads
    cannot be stopped, so this suits only work that does no harm by ending late.
    """
    waiting = deque(enumerate(tasks))
    running: set[int] = set()
    results: queue.SimpleQueue[tuple[int, R | BaseException]] = queue.SimpleQueue()
    workers = process.room_for_threads(workers)
    room = threading.Semaphore(workers)

    def worker() -> None:
        while room.acquire():
            try:
                index, task = waiting.popleft()
            except IndexError:
                room.release()
                return
            running.add(index)
            try:
                results.put((index, work(task)))
            except BaseException as error:  # even a plugin's sys.exit() is only its own failure
                results.put((index, error))

    _start(worker, min(workers, len(tasks)))
    remaining, deadline, last_news = len(tasks), None, time.monotonic()
    try:
        while remaining:
            if stopping.is_set():
                deadline = deadline or time.monotonic() + grace
                if time.monotonic() >= deadline:
                    return
            try:
                index, result = results.get(timeout=_LOOK_UP_EVERY)
            except queue.Empty:
                if give_up and time.monotonic() - last_news > PATIENCE:
                    problem = f"no answer within {PATIENCE / 60:g} min; it will be tried again"
                    stuck = running.copy()
                    for index in stuck:
                        results.put((index, NewsfilterdError(problem)))
                    _start(worker, min(len(stuck), len(waiting)))
                continue
            if index in running:
                running.remove(index)
                remaining -= 1
                yield tasks[index], result
                room.release()
                last_news = time.monotonic()
    finally:
        waiting.clear()
        room.release(workers)


def _start(worker: Callable[[], None], threads: int) -> None:
    for started in range(threads):
        try:
            threading.Thread(target=worker, daemon=True).start()
        except RuntimeError:  # the system allows no more, and fewer only take longer
            if not started:
                raise OSError("cannot start a thread; raise the limit on tasks or memory") from None
            return
