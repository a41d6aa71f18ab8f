"""Reads the whole file."""

import hashlib
import os
import re
import tomllib
from collections.abc import Collection, Mapping
from datetime import UTC, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from newsfilterd.api import Classifier, ConfigError, Duration, Options, redact
from newsfilterd.config.accounts import read_account
from newsfilterd.config.profiles import ProfileReader
from newsfilterd.config.settings import Config, SourceUse
from newsfilterd.config.tables import Backlog, TableReader, join, suggest
from newsfilterd.config.uses import DEFAULT_SINK, UseReader
from newsfilterd.files import read_text
from newsfilterd.registry import Registry, factory_of

_DAY = 86400
_DEFAULT_BACKLOG = 3 * _DAY
_Tables = dict[str, dict[str, Any]]
_SLIPS = (
    (r"[=\[,]\s*[“”„‘’]|^\s*[“”„‘’]", 'use straight quotes, as in "text"'),
    (r"""^[^"'#]*[\xa0\u200b\u3000]""", "it has an unusual space; type that line anew"),
    (r"""^[^'#]*"[^"]*\\""", "put text that has a backslash in 'single quotes'"),
    (r"""^[^"'#]*=[\s\[]*(?:[a-zA-Z~./]|\d+[:a-z])""", "put text, addresses and times in quotes"),
)


class _DaemonTable(Options, frozen=True, kw_only=True):
    data_dir: Path | None = None
    timezone: str | None = None
    backlog: Backlog | None = None
    keep_text: Duration = Duration(30 * _DAY)


def load_config(path: Path) -> Config:
    if not path.exists():
        raise ConfigError(f"there is no config at {path}; write one with `newsfilterd init`")
    return parse_config(read_text(path), path)


def parse_config(text: str, path: Path) -> Config:
    """Check `text` as if it were the file at `path`."""
    path = path.absolute()
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{path} is not valid TOML: {error}; {_mend(text, error)}") from None
    reader = TableReader(path.parent)
    config = _read(document, path, reader)
    if reader.problems:
        raise ConfigError(*(f"{path.name}: {problem}" for problem in reader.problems))
    return config


def build_classifier(name: str, options: Mapping[str, Any]) -> Classifier:
    reader = TableReader(Path.cwd())
    use = UseReader(reader, Registry()).classifier({**options, "type": name}, "classifier")
    if reader.problems:
        raise ConfigError(*reader.problems)
    classifier: Classifier = factory_of(use.plugin)(use.options)
    return classifier


def _mend(text: str, error: Exception) -> str:
    """Advise on the faulty line without quoting it, since it may hold a password."""
    place = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    return next((advice for sign, advice in _SLIPS if re.search(sign, line)), "mend that line")


def _read(document: dict[str, Any], path: Path, reader: TableReader) -> Config:
    registry = Registry()
    uses = UseReader(reader, registry)
    feeds, daemon_table, sections = _split(document, reader)
    daemon = reader.read(_DaemonTable, daemon_table, "daemon") or _DaemonTable()
    data_dir = daemon.data_dir or _default_data_dir()
    backlog = _DEFAULT_BACKLOG if daemon.backlog is None else daemon.backlog

    for name, table in sections["accounts"].items():
        reader.accounts[name] = read_account(reader, name, table)
    sources = _shorthand_sources(feeds, uses, backlog, sections["sources"])
    for name, table in sections["sources"].items():
        sources[name] = uses.source(name, table, join("sources", name), backlog)
    default_sinks = {"news": {"type": DEFAULT_SINK, "maildir": str(data_dir / "Maildir")}}
    sinks = {
        name: uses.read("sinks", name, table, join("sinks", name))
        for name, table in (sections["sinks"] or default_sinks).items()
    }
    feedback = {
        name: uses.read("feedback", name, table, join("feedback", name))
        for name, table in sections["feedback"].items()
    }
    profile_reader = ProfileReader(reader, uses, sources, sinks)
    profiles = profile_reader.read_all(sections["profiles"] or {"news": {}})

    warnings = [*registry.faults, *profile_reader.warnings]
    if not sources:
        warnings.append("there are no sources yet; add one with `newsfilterd add URL`")
    for name in sorted(set(sources).difference(*(p.sources for p in profiles.values()))):
        warnings.append(f"no profile reads the source {name}; add it to a profile's sources")
    return Config(
        path=path,
        data_dir=data_dir,
        timezone=_timezone(daemon.timezone, reader),
        keep_text=daemon.keep_text,
        backlog_is_default=daemon.backlog is None,
        accounts=reader.accounts,
        sources=sources,
        profiles=profiles,
        sinks=sinks,
        feedback=feedback,
        warnings=tuple(warnings),
    )


def _split(
    document: dict[str, Any], reader: TableReader
) -> tuple[list[str], dict[str, Any], dict[str, _Tables]]:
    """Return `feeds`, the `[daemon]` table, and the sections of named tables."""
    sections: dict[str, _Tables] = {
        name: {} for name in ("accounts", "sources", "profiles", "sinks", "feedback")
    }
    feeds: list[str] = []
    daemon: dict[str, Any] = {}
    for key, value in document.items():
        if key == "feeds":
            if isinstance(value, list) and all(isinstance(url, str) for url in value):
                feeds = value
            else:
                reader.complain(key, 'write a list of URLs: feeds = ["https://...", "https://..."]')
        elif key not in (*sections, "daemon"):
            advice = suggest(key, [*sections, "daemon", "feeds"])
            reader.complain(join("", key), f"unknown key; {advice}")
        elif not isinstance(value, dict):
            reader.complain(key, f"write it as [{key}{'' if key == 'daemon' else '.NAME'}]")
        elif key == "daemon":
            daemon = value
        else:
            for name, table in value.items():
                if isinstance(table, dict):
                    sections[key][name] = table
                else:
                    reader.complain(join(key, name), f"put it under a heading like [{key}.NAME]")
    return feeds, daemon, sections


def _shorthand_sources(
    feeds: list[str], uses: UseReader, backlog: float, taken: Collection[str]
) -> dict[str, SourceUse]:
    sources = {}
    for index, url in enumerate(dict.fromkeys(filter(None, map(str.strip, feeds)))):
        name = redact(url)  # the name is stored and logged
        if name in sources or name in taken:
            name += f"#{hashlib.sha256(url.encode()).hexdigest()[:4]}"
        sources[name] = uses.source(name, {"url": url}, f"feeds[{index}]", backlog)
    return sources


def _default_data_dir() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share").expanduser() / "newsfilterd"


def _timezone(name: str | None, reader: TableReader) -> tzinfo:
    try:
        if name is None:
            from tzlocal import get_localzone

            return get_localzone()
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        zones = {zone.lower(): zone for zone in available_timezones()}
        if name and name.lower() in zones:
            return ZoneInfo(zones[name.lower()])
        advice = suggest(name, zones.values()) if name else 'set it, as in "Europe/Berlin"'
        reader.complain("daemon.timezone", f"the time zone is not known; {advice}")
        return UTC
