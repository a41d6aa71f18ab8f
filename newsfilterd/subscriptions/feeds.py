"""A subscription, what makes two of them the same, and what to call one."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from newsfilterd.api import redact
from newsfilterd.api.markup import one_line

_LONGEST_NAME = 40
_LONGEST_LABEL = 300
_WEB_URL = re.compile(r"(?is)(https?)://([^/?#]*@)?([^/?#]*)([^#]*)")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}
_PLAIN_WORDS = re.compile(r"[A-Za-z]{1,15}(?:[_-]+[A-Za-z]{1,15})*")
_SAYS_NOTHING = {"atom", "default", "feed", "feeds", "index", "json", "php", "rdf", "rss", "xml"}


@dataclass
class Feed:
    url: str
    title: str = ""
    homepage: str = ""
    tags: dict[str, str] = field(default_factory=dict)
    """Each as written, by its case-folded form, which is what profiles match."""
    name: str = ""
    """Its name in the config; a wish until it is there."""
    backlog: str = ""
    proxy: str = ""

    def __post_init__(self) -> None:
        self.title, self.name = label(self.title), label(self.name)
        self.homepage = one_line(self.homepage)

    def add_tags(self, tags: Iterable[str]) -> None:
        for tag in filter(None, map(label, tags)):
            self.tags.setdefault(tag.casefold(), tag)

    @property
    def called(self) -> str:
        return f" as {self.name}" if self.name else ""


@dataclass
class FeedList:
    feeds: list[Feed] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What the user should know about the file that it came from."""

    def skip(self, url: str, reason: str) -> None:
        self.remarks.append(f"skipped {label(redact(url))}: {reason}")

    def extend(self, other: "FeedList") -> None:
        self.feeds += other.feeds
        self.remarks += other.remarks

    def mark_as_read(self) -> None:
        """The program that the list is from has shown the user what is in these feeds now."""
        for feed in self.feeds:
            feed.backlog = "none"

    def merged(self) -> list[Feed]:
        """Return each feed once, with the tags of all its mentions."""
        firsts: dict[str, Feed] = {}
        for feed in self.feeds:
            first = firsts.setdefault(address(feed.url), feed)
            if first is not feed:
                first.add_tags(feed.tags.values())
                first.title = first.title or feed.title
                first.homepage = first.homepage or feed.homepage
        return list(firsts.values())


class Subscribed:
    """The sources in a config."""

    def __init__(self, feeds: Iterable[Feed], names: Iterable[str]) -> None:
        self.feeds = list(feeds)
        # An export leaves logins out, and importing it must not add those feeds again.
        self._by_address = {address(without_login(feed.url)): feed for feed in self.feeds}
        self._by_address |= {address(feed.url): feed for feed in self.feeds}
        self._names = {"feeds", *names}
        self._numbers: Counter[str] = Counter()

    def find(self, url: str) -> Feed | None:
        return self._by_address.get(address(url))

    def is_free(self, name: str) -> bool:
        """Also rules out what a profile's `sources` would read as something else."""
        special = name.casefold().startswith(("-", "tag:")) or name != label(name)
        return bool(name) and not special and name not in self._names

    def name(self, feed: Feed) -> str:
        """Choose a name for a new source, and keep it from others."""
        stem = name = feed.name if self.is_free(feed.name) else _stem(feed)
        while not self.is_free(name):
            self._numbers[stem] += 1
            name = f"{stem}-{self._numbers[stem] + 1}"
        self._names.add(name)
        return name


def label(text: str) -> str:
    return one_line(text)[:_LONGEST_LABEL].rstrip()


def some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def is_web(url: str) -> bool:
    return bool(_WEB_URL.match(url))


def without_feed_scheme(url: str) -> str:
    """Browsers and older readers write `feed://host/` or `feed:https://host/`."""
    return re.sub(r"(?i)^feed://", "http://", re.sub(r"(?i)^feed:(//)?(?=https?://)", "", url))


def without_login(url: str) -> str:
    parts = _WEB_URL.match(url)
    return url[: parts.start(2)] + url[parts.end(2) :] if parts and parts[2] else url


def address(url: str) -> str:
    """Equal only for URLs that make the same request: a near twin may be another feed."""
    if not (parts := _WEB_URL.match(url)):
        return url
    scheme = parts[1].lower()
    host = parts[3].lower().removesuffix(_DEFAULT_PORTS.get(scheme, ""))
    return f"{scheme}://{parts[2] or ''}{host}/{parts[4].removeprefix('/')}"


def _stem(feed: Feed) -> str:
    # Names are logged and stored, so a title that is a URL must not bring its login or key.
    for text in (feed.name, "" if "://" in feed.title else feed.title, _place(feed.url)):
        words = re.findall(r"[^\W_]+", re.sub("['’]", "", text).lower())
        if stem := "-".join(words)[: _LONGEST_NAME + 1]:
            return stem if len(stem) <= _LONGEST_NAME else stem.rsplit("-", 1)[0]
    return "feed"


def _place(url: str) -> str:
    """The host, and those parts of the path that read as words and so are no key."""
    if not (parts := _WEB_URL.match(url)):
        return url.rpartition("/")[2]
    path = re.split(r"[/.@]", parts[4].partition("?")[0])
    words = [w for w in path if _PLAIN_WORDS.fullmatch(w) and w.lower() not in _SAYS_NOTHING]
    return " ".join([re.sub(r"(?i)^www\.|:\d+$", "", parts[3]), *words])
