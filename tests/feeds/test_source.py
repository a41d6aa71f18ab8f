import json
import sys

import pytest

from newsfilterd.api import ConfigError, Duration, Gone, NewsfilterdError, Secret, Unavailable
from newsfilterd.testing.sources import Follower, SourceContract
from newsfilterd_plugins.sources.feed import FeedOptions
from tests.feeds.documents import entry, rss, story
from tests.support.web import Reply

DATE = "Thu, 01 May 2025 10:00:00 GMT"


class TestContract(SourceContract):
    @pytest.fixture
    def entries(self):
        return []

    @pytest.fixture
    def build(self, source, web, entries):
        return lambda: source(web.handle("/", lambda _: Reply(rss(*entries))))

    @pytest.fixture
    def publish(self, entries):
        return lambda title: entries.append(entry(title))


def conditions(request):
    return request.headers["If-None-Match"], request.headers["If-Modified-Since"]


def test_validators_go_back_exactly_as_they_came(source, web):
    follower = Follower(source(web.url()))
    for etag in ('W/"1"', "unquoted \xe9", '"3"'):
        web.serve("/", rss(story(1)), headers={"ETag": etag, "Last-Modified": DATE})
        follower.poll()
    sent = [conditions(request) for request in web.requests]
    assert sent == [(None, None), ('W/"1"', DATE), ("unquoted \xe9", DATE)]


def test_an_unchanged_body_is_not_read_again(source, web):
    feed = source(web.serve("/", rss(story(1))))
    first = feed.poll(None)
    assert (len(first.items), feed.poll(first.cursor).items) == (1, [])


def test_an_eternal_304_is_seen_through_once_a_day(source, web, clock):
    entries = [story(1)]

    def stuck(request):
        if request.headers["If-None-Match"]:
            return Reply(status=304)
        return Reply(rss(*entries), headers={"ETag": "x"})

    follower = Follower(source(web.handle("/", stuck)))
    follower.poll()
    entries.append(story(2))
    found = []
    for _ in range(6):
        clock.time += 6 * 3600
        found.append(follower.titles())
    assert found == [[], [], [], ["Story 2"], [], []]
    assert sum(conditions(request) == (None, None) for request in web.requests) == 2


def test_the_configured_url_outlives_a_mirror(source, web, make_web):
    mirror = make_web()
    follower = Follower(source(web.redirect("/", mirror.serve("/", rss(story(1))))))
    assert follower.titles() == ["Story 1"]
    mirror.stop()
    web.serve("/", rss(story(2), story(1)))
    assert follower.titles() == ["Story 2"]


def test_a_move_for_good_is_mentioned_once(source, web):
    feed = source(web.redirect("/", web.serve("/new", rss(story(1))), 301))
    first = feed.poll(None)
    assert web.url("/new") in first.warnings[0]
    assert (feed.poll(first.cursor).warnings, feed.check()) == ([], first.warnings)


def test_a_feed_that_moved_for_good_outlives_its_old_host(source, web, make_web, clock):
    new = make_web()
    old = web.redirect("/", new.serve("/", rss(story(1))), 301)
    follower = Follower(source(old, username="me", password=Secret("sesame")))
    assert follower.titles() == ["Story 1"]
    new.serve("/", rss(story(2)))
    assert (follower.titles(), len(web.requests)) == (["Story 2"], 1)
    web.serve("/", "<html>This domain is for sale</html>")
    for number in (3, 4, 5, 6):
        clock.time += 13 * 3600
        new.serve("/", rss(story(number)))
        assert follower.titles() == [f"Story {number}"]
    assert len(web.requests) == 3
    assert not any(request.headers["Authorization"] for request in new.requests)
    new.serve("/", status=404)
    with pytest.raises(Unavailable, match=r"web page.*had moved.*404"):
        follower.poll()


@pytest.mark.parametrize(("status", "hours"), [(200, 25), (404, 0)])
def test_a_move_that_was_a_mistake_is_forgotten(source, web, clock, status, hours):
    follower = Follower(source(web.redirect("/", web.serve("/new", rss(story(1))), 308)))
    follower.poll()
    web.serve("/new", rss(story(1)), status)
    web.serve("/", rss(story(2)))
    clock.time += hours * 3600
    assert follower.titles() == ["Story 2"]
    web.requests.clear()
    follower.poll()
    assert [request.path for request in web.requests] == ["/"]


def test_a_move_takes_no_token_into_the_cursor_or_the_log(source, web):
    web.redirect("/", web.serve("/sesame-sesame", rss(story(1))), 301)
    batch = source(web.url("/?token=sesame-sesame")).poll(None)
    assert "moved" in batch.warnings[0]
    assert "sesame" not in repr((batch.cursor, batch.warnings))


def test_a_remembered_name_cannot_lead_to_a_private_address(source, web, make_web):
    private = make_web()
    private.serve("/", rss(story(1)))
    cursor = {"moved": True, "moved_to": f"http://localhost:{private.port}/"}
    with pytest.raises(Unavailable, match="private address"):
        source(web.url()).poll(cursor)
    assert not private.requests


@pytest.mark.parametrize("announced", [True, False])
def test_a_cut_download_is_fetched_again_in_full(source, web, announced):
    whole = rss(story(1), story(2)).encode()
    headers = {"ETag": "x"} | ({"Content-Length": str(len(whole))} if announced else {})
    follower = Follower(source(web.serve("/", [whole[:-60]], headers=headers)))
    with pytest.raises(NewsfilterdError, match="cut short"):
        follower.poll()
    web.serve("/", whole, headers=headers)
    assert follower.titles() == ["Story 1", "Story 2"]
    assert conditions(web.requests[-1]) == (None, None)


def test_a_feed_published_half_written_gives_what_it_has(source, web):
    feed = source(web.serve("/", rss(story(1), story(2))[:-60], headers={"ETag": "x"}))
    batch = feed.poll(None)
    assert len(batch.items) == 2 and "half way" in batch.warnings[0]
    again = feed.poll(batch.cursor)
    assert not feed.poll(again.cursor).warnings
    assert {conditions(request) for request in web.requests} == {(None, None)}


@pytest.mark.parametrize(
    ("status", "error", "advice"),
    [(401, Unavailable, "username"), (410, Gone, "gone"), (304, Unavailable, "HTTP 304")],
)
def test_a_status_comes_with_advice(source, web, status, error, advice):
    with pytest.raises(error, match=advice):
        source(web.serve("/", status=status)).poll(None)


@pytest.mark.parametrize(
    ("ttl", "cache", "rest"), [("60", "", 3600), ("x", "max-age=90", 90), ("9999", "", 6 * 3600)]
)
def test_a_wish_for_rest_is_heeded_within_reason(source, web, clock, ttl, cache, rest):
    url = web.serve("/", rss(head=f"<ttl>{ttl}</ttl>"), headers={"Cache-Control": cache})
    assert source(url).poll(None).not_before == clock.time + rest


def test_what_is_passed_over_is_told(source, web):
    batch = source(web.serve("/", rss(story(1), story(1), entry("")))).poll(None)
    assert batch.warnings == [
        "passed over 1 entry with no title, link or text",
        "passed over 1 entry listed twice",
    ]


def test_secrets_reach_the_server_and_nothing_that_is_stored(source, web):
    web.serve("/s3cr3t/feed", rss(entry("A", description="<p>x</p>"), entry("B", link="b")))
    feed = source(
        web.url("/{secret}/feed?key={secret}"),
        secret=Secret("s3cr3t"),
        headers={"X-Key": "{secret}"},
        username="me",
        password=Secret("pw"),
        user_agent="Mine",
    )
    batch = feed.poll(None)
    (request,) = web.requests
    sent = [request.headers[name] for name in ("X-Key", "Authorization", "User-Agent")]
    assert (request.path, sent) == ("/s3cr3t/feed?key=s3cr3t", ["s3cr3t", "Basic bWU6cHc=", "Mine"])
    assert "s3cr3t" not in repr(batch) + json.dumps(batch.cursor) + feed.key


def test_a_file_is_named_by_path_or_url(source, tmp_path):
    path = tmp_path / "my feed.xml"
    path.write_text(rss(story(1)))
    for name in ("my feed.xml", "./my feed.xml", str(path), path.as_uri()):
        assert Follower(source(name)).titles() == ["Story 1"]
    with pytest.raises(NewsfilterdError, match="No such file"):
        source("other.xml").poll(None)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"url": "example.org/feed.xml"}, "put https://"),
        ({"url": "example.org"}, "put https://"),
        ({"url": "ftp://example.org/"}, "must start with"),
        ({"url": "https://"}, "valid host"),
        ({"url": "https://example.org:x/"}, "valid host"),
        ({"url": "https://example.org/{secret}"}, "secret_env"),
        ({"proxy": "localhost"}, "proxy"),
        ({"headers": {"A": "b\nc"}}, "one line"),
        ({"password": Secret("x")}, "username"),
        ({"timeout": Duration(0)}, "timeout"),
    ],
)
def test_bad_options_are_refused(options, advice):
    with pytest.raises(ValueError, match=advice):
        FeedOptions(**{"url": "https://example.org/"} | options)


def test_full_text_names_the_missing_extra(source, monkeypatch):
    monkeypatch.setitem(sys.modules, "trafilatura", None)
    assert not hasattr(source("a.xml"), "enrich")
    with pytest.raises(ConfigError, match="full-text"):
        source("a.xml", full_text=True)
