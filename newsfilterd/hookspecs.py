"""The hooks. Each only lists plugins, so a fault in one package cannot abort a call to another."""

from collections.abc import Iterable

import pluggy

from newsfilterd.api import Plugin

hookspec = pluggy.HookspecMarker("newsfilterd")


@hookspec
def newsfilterd_sources() -> Iterable[Plugin]:
    """Return the types for `[sources.*]`."""
    return ()


@hookspec
def newsfilterd_classifiers() -> Iterable[Plugin]:
    """Return the types for a profile's `classifier`."""
    return ()


@hookspec
def newsfilterd_sinks() -> Iterable[Plugin]:
    """Return the types for `[sinks.*]`."""
    return ()


@hookspec
def newsfilterd_feedback() -> Iterable[Plugin]:
    """Return the types for `[feedback.*]`."""
    return ()
