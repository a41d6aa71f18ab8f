"""The config once it is checked: defaults filled in, names resolved."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path

from newsfilterd.api import Account, Options, Plugin
from newsfilterd.rules import Rule


@dataclass(frozen=True)
class PluginUse:
    name: str
    plugin: Plugin
    options: Options


@dataclass(frozen=True)
class SourceUse(PluginUse):
    interval: float
    tags: tuple[str, ...]
    title: str
    backlog: float


@dataclass(frozen=True)
class Seeds:
    """What a profile or topic starts from."""

    about: str
    files: tuple[Path, ...]


@dataclass(frozen=True)
class Profile:
    name: str
    seeds: Seeds
    topics: Mapping[str, Seeds]
    sources: frozenset[str]
    sinks: tuple[str, ...]
    sinks_for_private: tuple[str, ...]
    """Those of `sinks` that may get the items of a private source."""
    classifier: PluginUse
    always: tuple[Rule, ...]
    never: tuple[Rule, ...]
    per_day: int | None
    explore: int
    renamed_from: str | None


@dataclass(frozen=True)
class Config:
    path: Path
    data_dir: Path
    timezone: tzinfo
    keep_text: float
    backlog_is_default: bool
    accounts: Mapping[str, Account]
    sources: Mapping[str, SourceUse]
    profiles: Mapping[str, Profile]
    sinks: Mapping[str, PluginUse]
    feedback: Mapping[str, PluginUse]
    warnings: tuple[str, ...]

    @property
    def database(self) -> Path:
        return self.data_dir / "newsfilterd.db"
