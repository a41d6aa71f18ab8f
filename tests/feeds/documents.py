"""Small feeds for tests."""

from html import escape

from newsfilterd_plugins.sources.feed import document, items

NOW = 1_750_000_000.0  # June 2025
BASE = "https://example.org/blog/feed"


def entry(title=None, **fields):
    fields = {"title": title} | fields
    inside = "".join(f"<{k}>{escape(v)}</{k}>" for k, v in fields.items() if v is not None)
    return f"<item>{inside}</item>"


def story(number, **changes):
    fields = {
        "title": f"Story {number}",
        "guid": f"http://example.org/?p={number}",
        "link": f"http://example.org/{number}",
        "pubDate": f"{number:02} May 2025 10:00:00 GMT",
        "description": f"The words of story {number}.",
    }
    return entry(**fields | changes)


def rss(*entries, head="<title>Gazette</title><link>http://example.org/</link>"):
    return f'<rss version="2.0"><channel>{head}{"".join(entries)}</channel></rss>'


def atom(inside, attributes=""):
    return f'<feed xmlns="http://www.w3.org/2005/Atom" {attributes}>{inside}</feed>'


def parsed(text, charset="", base=BASE):
    body = text if isinstance(text, bytes) else text.encode()
    return items.harvest(document.read(body, base, charset), base, NOW, {}).items
