"""Finding a page's feed, and reading a teaser's page."""

import pytest

from newsfilterd.api import Found, Item, Secret, Unavailable
from newsfilterd.api.markup import sanitise
from tests.feeds.documents import rss, story

SENTENCE = "The scheduler now balances tasks across the cores of a package, in step {}. "
PARAGRAPHS = "".join(f"<p>{SENTENCE.format(n) * 3}</p>" for n in range(4))
ARTICLE = f"""<html><head><title>T</title></head><body><nav><a href="/">Subscribe now</a></nav>
    <article><h1>Scheduler</h1>{PARAGRAPHS}<p>Grüße from <a href="more">the sequel</a>, which
    has more.</p><img src="/chart.png" alt="Chart"></article>
    <footer>Imprint</footer></body></html>"""


def test_a_feed_is_its_own_find(source, web):
    url = web.serve("/", rss(story(1)))
    assert source(url).find() == [Found(url, "Gazette")]


def test_announced_feeds_that_work_are_found_comments_last(source, web, make_web):
    private = make_web()
    targets = ("comments", "broken", private.serve("/", rss()), "main")
    links = [f'<link rel="Alternate" type="application/rss+xml" href="{t}">' for t in targets]
    expected = [web.serve(f"/blog/{name}", rss(story(1))) for name in ("main", "comments")]
    found = source(web.serve("/blog/", "<html>" + "".join(links))).find()
    assert ([one.url for one in found], private.requests) == (expected, [])


@pytest.mark.parametrize(
    ("page", "place"),
    [('<a href="/x">RSS</a>', "/x"), ("Hello", "/blog/index.xml"), ("Hello", "/atom.xml")],
)
def test_an_unannounced_feed_is_found(source, web, page, place):
    feed = source(web.serve("/blog", f"<html><body>{page}"))
    assert feed.find() == []
    url = web.serve(place, rss(story(1)))
    assert feed.find() == [Found(url, "Gazette")]


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
def test_the_article_replaces_the_teaser(source, web, charset):
    feed = source(web.url("/feed"), full_text=True, username="me", password=Secret("pw"))
    headers = {"Content-Type": f"text/html; charset={charset}"}
    url = web.serve("/posts/a", ARTICLE.encode(charset), headers=headers)
    item = feed.enrich(Item(title="Scheduler", url=url, text="Teaser"))
    assert "in step 3" in item.text and "Grüße" in item.text
    assert "Subscribe" not in item.text and "Imprint" not in item.text
    html = sanitise(item.html, item.base_url)
    assert web.url("/posts/more") in html and web.url("/chart.png") in html
    assert web.requests[0].headers["Authorization"]


@pytest.mark.parametrize("reply", [("<p>Please log in</p>", "text/html"), (ARTICLE, "image/png")])
def test_a_page_with_less_to_say_changes_nothing(source, web, reply):
    url = web.serve("/a", reply[0], headers={"Content-Type": reply[1]})
    item = Item(url=url, text="A teaser that is longer than the page")
    assert source(web.url("/feed"), full_text=True).enrich(item) == item


@pytest.mark.parametrize("local", [False, True])
def test_a_link_to_another_private_address_is_not_fetched(source, web, make_web, local):
    private = make_web()
    feed = source("feed.xml" if local else web.url("/feed"), full_text=True)
    with pytest.raises(Unavailable, match="private address"):
        feed.enrich(Item(url=private.serve("/", ARTICLE)))
    assert private.requests == []
