"""Replaces a teaser with the article on the page that it links to."""

import logging
import re
import threading
import warnings

from msgspec.structs import replace

from newsfilterd.api import Item, NewsfilterdError
from newsfilterd.api.markup import MAX_TAGS, html_to_text
from newsfilterd_plugins.sources.feed.origin import Origin

MAX_PAGE = 8 * 2**20

_extracting = threading.Lock()  # its parser is shared, and a page's tree is large
logging.getLogger("trafilatura").setLevel(logging.CRITICAL)  # it logs URLs, and mere misses
warnings.filterwarnings("ignore", "SOCKS support in urllib3")  # for its downloader, which is unused


def with_article(item: Item, origin: Origin) -> Item:
    if item.url is None:
        return item
    page = origin.follow(item.url, "text/html, application/xhtml+xml, */*;q=0.1")
    if "html" not in page.headers.get("content-type", "html").lower():
        return item
    if len(page.body) > MAX_PAGE or page.body.count(b"<") > MAX_TAGS:
        raise NewsfilterdError("the linked page is too large to look for an article in")
    with _extracting:
        import trafilatura

        html = trafilatura.extract(
            page.body,
            url=page.url,
            output_format="html",
            include_comments=False,
            include_formatting=True,
            include_images=True,
            include_links=True,
        )
    # It indents its tags, which shows inside preformatted text.
    html = re.sub(r"(?<=<pre>)\s++(?=<)", "", html or "")
    text = html_to_text(html)
    # A paywall or a consent page has less to say than the feed had.
    if len(text) <= len(item.text or html_to_text(item.html)):
        return item
    return replace(item, html=html, text=text, base_url=page.url)
