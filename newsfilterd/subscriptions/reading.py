"""Tells the formats apart by their content, and reads a file in any of them."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from newsfilterd.api import ConfigError, redact
from newsfilterd.subscriptions import newsboat, opml, rss2email
from newsfilterd.subscriptions.feeds import Feed, FeedList, is_web, without_feed_scheme
from newsfilterd.subscriptions.finding import locate

MAX_SIZE = 32 * 2**20
MAX_FEEDS = 100_000

_FORMATS = "OPML, newsboat's urls or rss2email.cfg"


class NotAList(ConfigError):
    """The file may be a feed itself."""


def read_list(path: Path) -> FeedList:
    """Return only web addresses: somebody else's list must not make us read local files."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SIZE + 1)
        if len(data) > MAX_SIZE:
            raise ValueError(f"it is over the limit of {MAX_SIZE >> 20} MB; split it")
        found = _parse(data)
        if len(found.feeds) > MAX_FEEDS:
            raise ValueError(f"it is over the limit of {MAX_FEEDS:,} feeds; split it")
    except opml.NotOpml:
        raise NotAList(f"{path} is not {_FORMATS}; if it is a feed or a page, use `add`") from None
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise ConfigError(f"{path} is not UTF-8 text; unpack it, or save it as UTF-8") from None
    except ValueError as error:
        raise ConfigError(f"cannot import {path}: {error}") from None
    feeds, found.feeds = found.feeds, []
    for feed in feeds:
        feed.url = without_feed_scheme(feed.url)
        if is_web(feed.url):
            found.feeds.append(feed)
        else:
            found.skip(feed.url, "only http(s) addresses are imported; `add` takes files too")
    return found


def _parse(data: bytes) -> FeedList:
    start = re.match(rb"[\s\0\xef\xbb\xbf\xfe\xff]*(.?)", data)  # past a byte order mark
    if start and (start[1] == b"<" or re.search(rb"(?i)<opml[\s>]", data[:4096])):
        return opml.read(data)
    if start and start[1] == b"{":
        raise opml.NotOpml
    text = "\n".join(data.decode("utf-8-sig").splitlines())
    if rss2email.SECTION.search(text):
        return rss2email.read(text)
    found = newsboat.read(text)
    if not found.remarks and not any("://" in feed.url for feed in found.feeds):
        raise ValueError(f"it lists no http(s) addresses; give {_FORMATS}")
    return found


def read_arguments(arguments: Iterable[str], config: Path) -> FeedList:
    """Each is a feed's address, a file that is a feed, or a file that lists feeds."""
    found = FeedList()
    for argument in arguments:
        place = locate(argument, config)
        if place == f"https://{argument}":  # it may be a mistyped file name
            found.remarks.append(f"there is no such file, so the feed is {redact(place)}")
        try:
            found.extend(
                read_list(Path(place)) if os.path.isabs(place) else FeedList([Feed(place)])
            )
        except NotAList:
            found.feeds.append(Feed(place))
    return found
