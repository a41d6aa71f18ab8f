"""Reads the feeds in a config, and adds to them."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from newsfilterd.api import ConfigError, redact
from newsfilterd.config import Config, parse_config
from newsfilterd.config.tables import TableReader
from newsfilterd.config.uses import SHORTHAND_SOURCE, UseReader
from newsfilterd.files import read_text
from newsfilterd.registry import Registry
from newsfilterd.subscriptions import saving, tagging
from newsfilterd.subscriptions.feeds import Feed, FeedList, Subscribed, some
from newsfilterd.subscriptions.toml import table


@dataclass
class Outcome:
    text: str
    config: Config
    added: list[Feed]
    known: list[Feed]
    tagged: list[Feed]
    """Those of `known` that got new tags."""
    remarks: list[str]


def subscribe(path: Path, wanted: FeedList, starter: str) -> Outcome:
    """Add to the config at `path`, or to `starter` if there is none."""
    with saving.sole_editor(path):
        before = read_text(path) if path.exists() else starter
        outcome = extend(before, path, wanted)
        if outcome.added or outcome.tagged:
            (saving.replace if path.exists() else saving.create)(path, outcome.text)
    return outcome


def extend(text: str, path: Path, wanted: FeedList) -> Outcome:
    """Return the config `text` with a table for each new feed. Raises if that is not valid."""
    subscribed, checker = _subscribed(text, path), _Checker(path)
    added, known, lacking, tables = [], [], [], []
    for feed in wanted.merged():
        if present := subscribed.find(feed.url):
            known.append(present)
            if tags := [tag for key, tag in feed.tags.items() if key not in present.tags]:
                lacking.append((present, tags))
                present.add_tags(tags)
        elif problem := checker.problem(values := _values(feed)):
            wanted.skip(feed.url, problem)
        else:
            feed.name = subscribed.name(feed)
            added.append(feed)
            tables.append(table(("sources", feed.name), values))
    extended = text if text[-1:] in ("", "\n") else f"{text}\n"
    tagged = [feed for feed, _ in lacking]
    if tagged and (edited := _tag(extended, lacking, subscribed)):
        extended = edited
    elif tagged:
        names = some([feed.name or redact(feed.url) for feed in tagged])
        wanted.remarks.append(f"no tags were added to {names}; give each a [sources.NAME] heading")
        tagged = []
    extended = "\n".join([extended, *tables])
    try:
        config = parse_config(extended, path)
    except ConfigError as error:
        parse_config(text, path)  # a mistake that was there before speaks for itself
        advice = "nothing was changed; write each source under a heading [sources.NAME]"
        raise ConfigError(*error.problems, advice) from None
    return Outcome(extended, config, added, known, tagged, wanted.remarks)


def _tag(text: str, lacking: list[tuple[Feed, list[str]]], subscribed: Subscribed) -> str | None:
    """An address in `feeds` can have no tags, so it moves to a table."""
    listed = {feed.url: feed for feed, _ in lacking if not feed.name}
    more: dict[str, list[str]] = {}
    for feed, tags in lacking:
        if feed.name:
            more.setdefault(feed.name, []).extend(tags)
    if (edited := tagging.edit(text, more, listed)) is None:
        return None
    # Profiles may know it by its address, so that stays its name, unless it holds a secret.
    for url, feed in listed.items():
        feed.name = url if redact(url) == url and subscribed.is_free(url) else subscribed.name(feed)
    return "\n".join([edited, *(table(("sources", f.name), _values(f)) for f in listed.values())])


def subscribed_in(path: Path) -> Subscribed:
    return _subscribed(read_text(path) if path.exists() else "", path)


def require_valid(source: dict[str, Any], path: Path) -> None:
    if problem := _Checker(path).problem(source):
        raise ConfigError(problem)


def _subscribed(text: str, path: Path) -> Subscribed:
    """The config need not be valid yet: a profile may name a tag that only the new feeds have."""
    try:
        document = tomllib.loads(text)
        tables = document.get("sources", {})
        feeds = [Feed(url.strip()) for url in document.get("feeds", ()) if url.strip()]
        for name, values in tables.items():
            if values.get("type", SHORTHAND_SOURCE).lower() == SHORTHAND_SOURCE:
                homepage = values.get("homepage", "")
                feed = Feed(values["url"].strip(), values.get("title", ""), homepage)
                feed.name = name  # exactly as it is written
                feed.add_tags(values.get("tags", ()))
                feeds.append(feed)
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
        parse_config(text, path)  # which names the mistake
        raise
    return Subscribed(feeds, tables)


def _values(feed: Feed) -> dict[str, Any]:
    values = {
        "type": SHORTHAND_SOURCE,
        "url": feed.url,
        "title": feed.title,
        "homepage": feed.homepage,
        "tags": list(feed.tags.values()),
        "backlog": feed.backlog,
        "proxy": feed.proxy,
    }
    return {key: value for key, value in values.items() if value}


class _Checker:
    """Checks one source alone, so that a bad address does not stop an import."""

    def __init__(self, path: Path) -> None:
        self._reader = TableReader(path.parent)
        self._uses = UseReader(self._reader, Registry())

    def problem(self, source: dict[str, Any]) -> str:
        self._reader.problems.clear()
        self._uses.source("", source, "", 0)
        return "; ".join(self._reader.problems)
