"""From what the user typed to a feed."""

import os
import re
from pathlib import Path

from newsfilterd.api import ConfigError, Finder, NewsfilterdError, redact
from newsfilterd.config import parse_config
from newsfilterd.subscriptions.editing import require_valid
from newsfilterd.subscriptions.feeds import Feed, label, without_feed_scheme
from newsfilterd.subscriptions.toml import table

_HOST = re.compile(r"(?i)(?:[\w-]+(?:\.[\w-]+)+(?::\d+)?|localhost(?::\d+)?)(?:[/?]|$)")
_FILE_NAME = re.compile(r"(?i)[^/]*\.(?:opml|xml|rss|atom|rdf|json|txt|cfg|html?)")


def locate(written: str, config: Path) -> str:
    """Return a valid URL, or the absolute path of a file."""
    written = without_feed_scheme(written.strip())
    file = os.path.expanduser(written)
    if os.path.exists(file) and not os.path.isdir(file):
        place = os.path.abspath(file)
    elif _HOST.match(written) and not _FILE_NAME.fullmatch(written):
        place = f"https://{written}"
    elif re.match(r"(?i)[a-z]+://|file:", written):
        place = written
    else:
        raise ConfigError(
            f'"{label(redact(written))}" is neither a file nor an address such as '
            "https://example.org/feed; check the spelling"
        )
    require_valid({"url": place}, config)
    return place


def discover(url: str, config: Path) -> list[Feed]:
    """Fetch `url`, and return the feeds that it stands for, the main one first."""
    from newsfilterd.runtime import Runtime

    with Runtime(parse_config(table(("sources", "new"), {"url": url}), config)) as runtime:
        source = runtime.links["source"]["new"].plugin
        try:
            if not isinstance(source, Finder):
                source.check()  # a plugin that failed to load says why
                return [Feed(url)]
            found = source.find()
        except NewsfilterdError as error:
            raise NewsfilterdError(f"cannot use {url}: {error}") from None
    if not found:
        raise NewsfilterdError(
            f"found no feed at {url}; look on the site for an RSS or Atom link, and give that "
            "(a list of feeds goes to `import`)"
        )
    return [Feed(feed.url, feed.title) for feed in found]
