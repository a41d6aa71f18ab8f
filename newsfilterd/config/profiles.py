"""Reads `[profiles.*]`."""

import glob
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from newsfilterd.api import Options
from newsfilterd.config.settings import PluginUse, Profile, Seeds, SourceUse
from newsfilterd.config.tables import TableReader, join, suggest
from newsfilterd.config.uses import DEFAULT_CLASSIFIER, UseReader
from newsfilterd.files import SUFFIXES
from newsfilterd.rules import Rule

_RESERVED_NAMES = ("more", "less")


class _SeedsTable(Options, frozen=True, kw_only=True):
    about: str = ""
    examples: tuple[str, ...] = ()


class _ProfileTable(_SeedsTable, frozen=True, kw_only=True):
    sources: tuple[str, ...] = ("feeds",)
    sinks: tuple[str, ...] | None = None
    classifier: str | dict[str, Any] = DEFAULT_CLASSIFIER
    always: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    per_day: Annotated[int, Meta(ge=1)] | None = None
    explore: Annotated[int, Meta(ge=0)] = 5
    topics: dict[str, dict[str, Any]] = {}  # noqa: RUF012 (msgspec copies it)
    renamed_from: str | None = None


class ProfileReader:
    def __init__(
        self,
        reader: TableReader,
        uses: UseReader,
        sources: Mapping[str, SourceUse],
        sinks: Mapping[str, PluginUse],
    ) -> None:
        self._reader = reader
        self._uses = uses
        self._sinks = sinks
        self.warnings: list[str] = []
        self._groups = {"feeds": {name for name, s in sources.items() if not s.plugin.private}}
        for name, source in sources.items():
            self._groups.setdefault(name, set()).add(name)
            for tag in source.tags:
                self._groups.setdefault(f"tag:{tag.casefold()}", set()).add(name)

    def read_all(self, tables: Mapping[str, dict[str, Any]]) -> dict[str, Profile]:
        self._check_names(tables, "profiles")
        profiles = {name: self._read(name, table) for name, table in tables.items()}
        taken = set(tables)
        for name, profile in profiles.items():
            if profile.renamed_from in taken:
                self._reader.complain(
                    f"{join('profiles', name)}.renamed_from",
                    f'"{profile.renamed_from}" is in use by another profile; remove one of them',
                )
            elif profile.renamed_from:
                taken.add(profile.renamed_from)
        return profiles

    def _read(self, name: str, table: dict[str, Any]) -> Profile:
        where = join("profiles", name)
        given = self._reader.read(_ProfileTable, table, where) or _ProfileTable()
        sinks = tuple(dict.fromkeys(self._sinks if given.sinks is None else given.sinks))
        for sink in sinks:
            if sink not in self._sinks:
                advice = suggest(sink, self._sinks)
                self._reader.complain(f"{where}.sinks", f'there is no sink "{sink}"; {advice}')
        private = tuple(name for name, use in self._sinks.items() if use.plugin.private)
        return Profile(
            name=name,
            seeds=self._seeds(given, where),
            topics=self._topics(given.topics, f"{where}.topics"),
            sources=self._sources(given.sources, f"{where}.sources"),
            sinks=sinks,
            sinks_for_private=private if given.sinks is None else sinks,
            classifier=self._uses.classifier(given.classifier, f"{where}.classifier"),
            always=self._rules(given.always, f"{where}.always"),
            never=self._rules(given.never, f"{where}.never"),
            per_day=given.per_day,
            explore=given.explore,
            renamed_from=given.renamed_from,
        )

    def _check_names(self, names: Mapping[str, Any], where: str) -> None:
        """Each becomes a folder, and many mail servers ignore letter case."""
        taken = {*_RESERVED_NAMES}
        for name in names:
            if not name.strip() or not name.isprintable():
                self._reader.complain(where, "a name must be visible text; choose another")
            elif name.casefold() in taken:
                problem = "its folder would be More, Less or another's; choose another name"
                self._reader.complain(join(where, name), problem)
            taken.add(name.casefold())

    def _topics(self, tables: Mapping[str, dict[str, Any]], where: str) -> dict[str, Seeds]:
        self._check_names(tables, where)
        topics = {}
        for name, table in tables.items():
            given = self._reader.read(_SeedsTable, table, join(where, name)) or _SeedsTable()
            topics[name] = self._seeds(given, join(where, name))
        return topics

    def _sources(self, selectors: tuple[str, ...], where: str) -> frozenset[str]:
        if selectors and all(selector.startswith("-") for selector in selectors):
            selectors = ("feeds", *selectors)
        included: set[str] = set()
        excluded: set[str] = set()
        for selector in selectors:
            name = selector.removeprefix("-")
            name = name.casefold() if name.casefold().startswith("tag:") else name
            if name not in self._groups:
                advice = suggest(name, self._groups)
                self._reader.complain(where, f'no source matches "{selector}"; {advice}')
            (excluded if selector.startswith("-") else included).update(self._groups.get(name, ()))
        return frozenset(included - excluded)

    def _rules(self, written: tuple[str, ...], where: str) -> tuple[Rule, ...]:
        rules = []
        for text in written:
            try:
                rules.append(Rule(text))
            except ValueError as error:
                self._reader.complain(where, f'"{text}": {error}')
        self.warnings += [
            f'{where}: "{rule.written}" is matched letter for letter; for a pattern, '
            "write /regex/ with no field before it"
            for rule in rules
            if rule.looks_like_a_pattern
        ]
        return tuple(rules)

    def _seeds(self, given: _SeedsTable, where: str) -> Seeds:
        files = [file for pattern in given.examples for file in self._files(pattern, where)]
        return Seeds(given.about.strip(), tuple(sorted(set(files))))

    def _files(self, pattern: str, where: str) -> list[Path]:
        where += ".examples"
        try:
            path = self._reader.path(pattern)
        except ValueError as error:
            self._reader.complain(where, str(error))
            return []
        if path.exists():
            matches = list(path.iterdir()) if path.is_dir() else [path]
        else:
            root = self._reader.directory
            relative = path.relative_to(root) if path.is_relative_to(root) else path
            matches = [root / m for m in glob.glob(str(relative), root_dir=root, recursive=True)]
        files = [m for m in matches if m.suffix.lower() in SUFFIXES and m.is_file()]
        if not files:
            problem = f'"{pattern}" matches no {", ".join(SUFFIXES)} file; check the path'
            # A folder that is yet to be filled is no mistake.
            if path.is_dir() or (glob.has_magic(path.name) and path.parent.is_dir()):
                self.warnings.append(f"{where}: {problem}")
            else:
                self._reader.complain(where, problem)
        return files
