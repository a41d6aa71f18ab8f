"""Reads newsboat's `urls`: on each line a URL and its tags. A plain list of URLs is one too."""

import re

from newsfilterd.subscriptions.feeds import Feed, FeedList

_WORD = re.compile(r'"((?:[^"\\]|\\.)*+)"?|(#.*)|(\S+)')
_OWN_KINDS = {
    "query:": "it is a saved search; a profile's `always` does that job",
    "exec:": "newsfilterd runs no scripts; have it write a file, and `add` that file",
    "filter:": "newsfilterd runs no scripts; `add` the address at its end",
}


def read(text: str) -> FeedList:
    found = FeedList()
    for line in text.splitlines():
        words = [
            bare or re.sub(r"\\(.)", r"\1", quoted)
            for quoted, comment, bare in _WORD.findall(line)
            if not comment
        ]
        if not any(words):
            continue
        url, *marks = words
        if reason := next((why for kind, why in _OWN_KINDS.items() if url.startswith(kind)), None):
            found.skip(url, reason)
            continue
        # ~ gives the title, and ! hides the feed from newsboat's list.
        feed = Feed(url.strip(), next((mark[1:] for mark in marks if mark.startswith("~")), ""))
        feed.add_tags(mark for mark in marks if not mark.startswith(("~", "!")))
        found.feeds.append(feed)
    found.mark_as_read()
    return found
