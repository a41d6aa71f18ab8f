"""How a package tells the core what it offers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import pluggy

from newsfilterd.api.options import Options

hookimpl = pluggy.HookimplMarker("newsfilterd")


@dataclass(frozen=True)
class Plugin:
    """One `type` that the config can name.

    Sources, sinks and feedback channels are built as `factory(name, options, context)`, and
    classifiers as `factory(options)`. A factory is quick, touches no network, and may raise
    `ConfigError`. What it returns may have these attributes besides its roles:

    - `key`: a string that says what it reads or writes, such as a URL. Its state then follows the
      key, and survives a new name in the config. Only a hash of it is stored.
    - `territory`: a path, as a tuple of strings, that no other sink may share or lie within.
    - `invites_votes`: whether a sink is sent suggestions. Default: whether it reads feedback.
    """

    name: str
    factory: Callable[..., Any] | str
    """Or `"module:attribute"`, imported when first needed, which keeps other commands quick."""
    options: type[Options] = Options
    summary: str = ""
    private: bool = False
    """A private source feeds only the profiles that name it. Its items reach a sink that is not
    private only if the profile names that sink."""
    interval: float = 1800
    """For a source: the seconds between polls, unless the config says otherwise."""


@runtime_checkable
class Checked(Protocol):
    def check(self) -> Sequence[str]:
        """Try every login and address for `check --online`, changing nothing.

        Return remarks worth showing; raise `NewsfilterdError` for what does not work.
        """
