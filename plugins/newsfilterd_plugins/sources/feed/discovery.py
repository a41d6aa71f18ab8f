"""Finds the feeds that an address stands for."""

import re
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from newsfilterd.api import Found, NewsfilterdError, Response
from newsfilterd.api.markup import web_url
from newsfilterd_plugins.sources.feed import document
from newsfilterd_plugins.sources.feed.entries import NoFeed
from newsfilterd_plugins.sources.feed.items import feed_title
from newsfilterd_plugins.sources.feed.origin import FEED_TYPES, Origin, charset

_MOST_TRIED = 8
_PAGE_READ = 2_000_000
_FEED_TYPE = re.compile(r"(?i)rss|atom|rdf|feed\+json|^(?:application|text)/(?:xml|json)")
_FEED_LINK = re.compile(r"(?i)\b(?:rss|atom|feeds?)\b|index\.xml")
_USUAL_PLACES = ("feed", "feed.xml", "index.xml", "atom.xml", "rss.xml", "rss", "feed.json")


def find_feeds(origin: Origin) -> list[Found]:
    page = origin.fetch({})
    try:
        return [_found(origin.url, page, origin)]
    except NoFeed:
        pass
    tree = LexborHTMLParser(page.body[:_PAGE_READ], encoding=True)
    declared = tree.css_first("base[href]")
    base = (declared and web_url(declared.attrs.get("href") or "", page.url)) or page.url
    announced = [
        link.attrs.get("href") or ""
        for link in tree.css("link[rel~=alternate i], link[rel~=feed i]")
        if _FEED_TYPE.search(link.attrs.get("type") or "")
    ]
    announced.sort(key=lambda href: "comments" in href.lower())
    linked = [
        href
        for link in tree.css("a[href]")
        if _FEED_LINK.search(f"{(href := link.attrs.get('href') or '')} {link.text()[:50]}")
    ]
    folder = page.url.partition("?")[0].rstrip("/")
    beside = [f"{folder}/{place}" for place in _USUAL_PLACES]
    at_root = [f"/{place}" for place in _USUAL_PLACES]

    tried: set[str] = set()
    for candidates in (announced, linked, beside, at_root):
        urls = dict.fromkeys(web_url(href, base) for href in candidates)
        found = []
        for url in [url for url in urls if url and url not in tried][:_MOST_TRIED]:
            tried.add(url)
            try:
                found.append(_found(url, origin.follow(url, FEED_TYPES), origin))
            except NewsfilterdError:
                continue
            if candidates is not announced:  # one lucky guess is enough
                break
        if found:
            return list(dict.fromkeys(found))
    return []


def _found(url: str, response: Response, origin: Origin) -> Found:
    feed = document.read(response.body, origin.base(response), charset(response))
    holds_secret = url == origin.url and (origin.is_secret or "@" in urlsplit(url).netloc)
    return Found(response.url if response.moved and not holds_secret else url, feed_title(feed))
