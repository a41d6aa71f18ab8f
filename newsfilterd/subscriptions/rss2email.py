"""Reads rss2email's config."""

import configparser
import re

from newsfilterd.subscriptions.feeds import Feed, FeedList

SECTION = re.compile(r"(?m)^[ \t]*\[(?:DEFAULT|feed\..*)\]")


def read(text: str) -> FeedList:
    """Raises `ValueError`."""
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.ParsingError as error:
        # Its own message quotes the line, which may hold the SMTP password.
        line = getattr(error, "lineno", None) or error.errors[0][0]
        raise ValueError(f"line {line} is no [section] or `key = value`; mend it") from None
    found = FeedList()
    for heading, section in parser.items():
        if not heading.startswith("feed."):
            continue
        url, proxy = section.get("url", "").strip(), section.get("proxy", "")
        if not url:
            found.skip(f"[{heading}]", "it has no url")
        elif not parser.BOOLEAN_STATES.get(section.get("active", "").lower(), True):
            found.skip(url, "it is paused in rss2email; `newsfilterd add` it if you want it")
        else:
            if proxy and "://" not in proxy:
                proxy = f"http://{proxy}"
            found.feeds.append(Feed(url, name=heading.removeprefix("feed."), proxy=proxy))
    found.mark_as_read()
    return found
