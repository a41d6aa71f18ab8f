"""A real `Context` for testing a plugin on its own."""

import math
import time
import weakref
from collections.abc import Callable, Hashable
from dataclasses import replace
from datetime import UTC
from pathlib import Path
from typing import Any, TypeVar

from newsfilterd.api import Context, ProfileInfo
from newsfilterd.history import StoredHistory, StoredMemory
from newsfilterd.net import Client
from newsfilterd.store import Store

T = TypeVar("T")


def make_context(directory: Path, **overrides: Any) -> Context:
    """It has one profile, `news`, and keeps its memory in a database under `directory`."""
    store = Store(directory / "data" / "newsfilterd.db")
    weakref.finalize(store, store.db.close)  # from Python 3.13, one left open gives a warning
    channel = store.channels.register("sink", {"test": "test"})["test"]
    shared: dict[Hashable, Any] = {}

    def share(key: Hashable, build: Callable[[], T]) -> T:
        if key not in shared:
            shared[key] = build()
        found: T = shared[key]
        return found

    now = overrides.get("now", time.time)
    context = Context(
        http=Client(now=now),
        accounts={},
        profiles={"news": ProfileInfo("news", sinks=("news",))},
        timezone=UTC,
        now=now,
        directory=directory,
        backlog=math.inf,
        memory=StoredMemory(lambda: store, lambda: channel),
        history=StoredHistory(lambda: store),
        share=share,
    )
    return replace(context, **overrides)
