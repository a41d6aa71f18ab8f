"""A config brought to life: its plugins, the store, and what they share."""

from __future__ import annotations

import logging
import math
import threading
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn, Self, TypeVar

from newsfilterd import identity
from newsfilterd.api import (
    ConfigError,
    Context,
    Feedback,
    NewsfilterdError,
    ProfileInfo,
    Sink,
    Source,
    Triage,
)
from newsfilterd.config import Config, PluginUse, SourceUse
from newsfilterd.config.tables import join
from newsfilterd.history import StoredHistory, StoredMemory
from newsfilterd.registry import describe, factory_of
from newsfilterd.store import Store
from newsfilterd.store.channels import Role

if TYPE_CHECKING:
    from newsfilterd.net import Client
    from newsfilterd.profiles.models import Models

log = logging.getLogger(__name__)
T = TypeVar("T")

_CONTRACTS: dict[Role, tuple[str, type, str]] = {
    "source": ("sources", Source, "poll"),
    "sink": ("sinks", Sink, "deliver"),
    "feedback": ("feedback", Feedback, "read"),
}


class Broken:
    """Stands in for a plugin that could not be built, so that it fails alone and by name."""

    def __init__(self, problem: str, method: str) -> None:
        def fail(*arguments: object) -> NoReturn:
            raise NewsfilterdError(problem)

        self.check = fail
        setattr(self, method, fail)


@dataclass(frozen=True)
class Link:
    """A plugin object in one of its roles."""

    role: Role
    name: str
    plugin: Any
    key: str | None

    def __str__(self) -> str:
        return f"{self.role} {self.name}"


class Runtime:
    def __init__(self, config: Config, now: Callable[[], float] = time.time) -> None:
        self.config = config
        self.now = now
        self.stopping = threading.Event()
        self._shared: dict[Hashable, Any] = {}
        self._sharing = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        for shared in reversed(self._shared.values()):
            try:
                getattr(shared, "close", bool)()
            except Exception as error:
                log.debug("closing failed: %s", describe(error))
        self._shared.clear()

    def rest(self) -> None:
        """Let go of what is kept in memory only for speed."""
        if models := vars(self).get("models"):
            models.rest()

    def share(self, key: Hashable, build: Callable[[], T]) -> T:
        with self._sharing:
            if key not in self._shared:
                self._shared[key] = build()
            shared: T = self._shared[key]
            return shared

    @cached_property
    def store(self) -> Store:
        return self.share(Store, self._open_store)

    @cached_property
    def http(self) -> Client:
        from newsfilterd.net import Client

        return self.share(Client, lambda: Client(now=self.now))

    @cached_property
    def models(self) -> Models:
        from newsfilterd.profiles.models import Models

        return Models(self.config, self.store)

    @cached_property
    def links(self) -> dict[Role, dict[str, Link]]:
        """Builds every plugin, without opening the store. Raises `ConfigError`."""
        problems: list[str] = []
        sources = self._build("source", self.config.sources, problems)
        sinks = self._build("sink", self.config.sinks, problems)
        feedback = self._build("feedback", self.config.feedback, problems)
        problems += _overlaps(sinks)
        if problems:
            raise ConfigError(*(f"{self.config.path.name}: {problem}" for problem in problems))
        for link in (*sources.values(), *sinks.values()):
            if hasattr(link.plugin, "read"):
                name = f"from {link}"
                feedback[name] = Link("feedback", name, link.plugin, link.key)
        return {
            "source": sources,
            "sink": sinks,
            "feedback": feedback,
            "triage": {
                name: Link("triage", name, link.plugin, link.key)
                for name, link in sources.items()
                if hasattr(link.plugin, Triage.set_aside.__name__)
            },
            "profile": {name: Link("profile", name, None, name) for name in self.config.profiles},
        }

    @cached_property
    def channels(self) -> dict[Role, dict[str, int]]:
        """The id in the store of each link."""
        links = self.links
        with self.store.transaction():
            return {
                role: self.store.channels.register(role, {n: k.key for n, k in named.items()})
                for role, named in links.items()
            }

    def channel(self, link: Link) -> int:
        return self.channels[link.role][link.name]

    def token(self, *parts: str) -> str:
        return identity.token(self._secret, *parts)

    @cached_property
    def _secret(self) -> bytes:
        secret: bytes = self.store.db.get("secret")
        return secret

    def _open_store(self) -> Store:
        store = Store(self.config.database)
        for profile in self.config.profiles.values():
            if profile.renamed_from:
                store.judgements.rename_profile(profile.renamed_from, profile.name)
        return store

    def _build(
        self, role: Role, uses: Mapping[str, PluginUse], problems: list[str]
    ) -> dict[str, Link]:
        section, contract, method = _CONTRACTS[role]
        links, keys = {}, set()
        for name, use in uses.items():
            key = None
            try:
                plugin = factory_of(use.plugin)(name, use.options, self._context(role, use))
                if not hasattr(plugin, method):
                    raise TypeError(f"its factory returned no {contract.__name__}")
                key = identity.channel_key(role, use.plugin.name, getattr(plugin, "key", name))
                if key in keys:
                    key = identity.channel_key(key, name)
                keys.add(key)
            except ConfigError as error:
                problems += [f"{join(section, name)}: {problem}" for problem in error.problems]
                continue
            except (Exception, SystemExit) as error:
                plugin = Broken(f"plugin {use.plugin.name}: {describe(error)}", method)
            links[name] = Link(role, name, plugin, key)
        return links

    @cached_property
    def _profiles(self) -> dict[str, ProfileInfo]:
        return {
            name: ProfileInfo(name, tuple(profile.topics), profile.renamed_from, profile.sinks)
            for name, profile in self.config.profiles.items()
        }

    def _context(self, role: Role, use: PluginUse) -> Context:
        return Context(
            http=self.http,
            accounts=self.config.accounts,
            profiles=self._profiles,
            timezone=self.config.timezone,
            now=self.now,
            directory=self.config.path.parent,
            backlog=use.backlog if isinstance(use, SourceUse) else math.inf,
            memory=StoredMemory(lambda: self.store, lambda: self.channels[role][use.name]),
            history=StoredHistory(lambda: self.store),
            share=self.share,
        )


def _overlaps(sinks: Mapping[str, Link]) -> list[str]:
    """Each of two such sinks would take the other's deliveries for the user's moves."""
    claims = [(n, t) for n, link in sinks.items() if (t := getattr(link.plugin, "territory", ()))]
    return [
        f"sinks {first} and {second} have overlapping folders; give each a tree of its own"
        for index, (first, one) in enumerate(claims)
        for second, other in claims[:index]
        if one[: len(other)] == other[: len(one)]
    ]
