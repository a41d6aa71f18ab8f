"""Reads the tables that name a plugin by its `type`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NoReturn

from newsfilterd.api import Duration, NewsfilterdError, Options, Plugin
from newsfilterd.config.settings import PluginUse, SourceUse
from newsfilterd.config.tables import Backlog, TableReader, join, keys_of, spelled_as_in, suggest
from newsfilterd.registry import Kind, Registry

SHORTHAND_SOURCE = "feed"
DEFAULT_CLASSIFIER = "logistic"
DEFAULT_SINK = "folder"


class _SourceTable(Options, frozen=True, kw_only=True):
    interval: Duration | None = None
    tags: tuple[str, ...] = ()
    title: str = ""
    backlog: Backlog | None = None

    def __post_init__(self) -> None:
        if self.interval is not None and self.interval < 1:
            raise ValueError('interval must be at least "1s"')


class UseReader:
    def __init__(self, reader: TableReader, registry: Registry) -> None:
        self._reader = reader
        self._registry = registry

    def read(
        self,
        kind: Kind,
        name: str,
        table: Mapping[str, Any],
        where: str,
        others: Iterable[str] = (),
    ) -> PluginUse:
        """A faulty table gives a use all the same, so that its users are not blamed as well."""
        known = self._registry.plugins[kind]
        wanted = spelled_as_in(known, table.get("type"))
        if isinstance(wanted, str) and wanted in known:
            plugin = known[wanted]
            options = self._reader.read(plugin.options, table, where, ["type", *others])
            return PluginUse(name, plugin, options or Options())
        if not isinstance(wanted, str):
            self._reader.complain(join(where, "type"), f"missing; {suggest('', known)}")
        else:
            advice = suggest(wanted, known)
            # It may be the type of a package that failed to load, and then the rest must go on.
            if not self._registry.faults:
                self._reader.complain(join(where, "type"), f'"{wanted}" is not known; {advice}')
        return PluginUse(name, Plugin(str(wanted), self._missing), Options())

    def source(self, name: str, table: Mapping[str, Any], where: str, backlog: float) -> SourceUse:
        if "url" in table:
            table = {"type": SHORTHAND_SOURCE, **table}
        use = self.read("sources", name, table, where, keys_of(_SourceTable))
        common = self._reader.read(_SourceTable, table, where, table) or _SourceTable()
        return SourceUse(
            name,
            use.plugin,
            use.options,
            interval=common.interval or use.plugin.interval,
            tags=common.tags,
            title=common.title,
            backlog=backlog if common.backlog is None else common.backlog,
        )

    def classifier(self, setting: str | Mapping[str, Any], where: str) -> PluginUse:
        table = {"type": setting} if isinstance(setting, str) else setting
        use = self.read("classifiers", "", table, where)
        return replace(use, name=use.plugin.name)

    def _missing(self, *arguments: object) -> NoReturn:
        raise NewsfilterdError(f"its type is not available: {'; '.join(self._registry.faults)}")
