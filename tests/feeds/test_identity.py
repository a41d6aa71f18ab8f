import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsfilterd.api import NewsfilterdError
from newsfilterd.testing.sources import Follower
from tests.feeds.documents import entry, parsed, rss, story

LACKING = [{}, {"guid": None}, {"pubDate": None}, {"guid": None, "pubDate": None}]


@pytest.fixture
def poll(source, tmp_path):
    """Publish entries, and return the titles of those that count as new."""
    follower = Follower(source("feed.xml"))

    def poll(*entries, document=None):
        (tmp_path / "feed.xml").write_text(document or rss(*entries))
        return follower.titles()

    return poll


@pytest.mark.parametrize("lacking", LACKING)
def test_a_move_to_https_brings_nothing_new(poll, lacking):
    first = story(1, description='<a href="http://example.org/">x</a>', **lacking)
    assert poll(first) == ["Story 1"]
    assert poll(first.replace("http:", "https:")) == []


@pytest.mark.parametrize(
    "also",
    [
        {},
        {"link": "http://new.example/{}"},
        {"description": "New theme {}"},
        {"pubDate": "20 May 2025 10:00:0{} GMT"},
        {"link": "http://new.example/{}", "pubDate": "20 May 2025 10:00:0{} GMT"},
    ],
)
def test_when_every_id_changes_only_the_new_entry_is_new(poll, also):
    poll(*map(story, (1, 2, 3)))
    rebuilt = [
        story(n, guid=f"new-{n}", **{k: v.format(n) for k, v in also.items()}) for n in range(1, 6)
    ]
    assert poll(*rebuilt[:4]) == ["Story 4"]
    assert poll(*rebuilt) == ["Story 5"]


@pytest.mark.parametrize("lacking", LACKING)
def test_entries_that_share_a_link_are_all_new(poll, lacking):
    stories = [story(n, link="http://example.org/", **lacking) for n in (1, 2, 3, 4)]
    assert poll(*stories[:2]) == ["Story 1", "Story 2"]
    assert poll(stories[2]) == ["Story 3"]
    assert poll(stories[3]) == ["Story 4"]


@pytest.mark.parametrize("window", [1, 3])
@pytest.mark.parametrize(
    "constant",
    [
        {},
        {"link": "http://example.org/today"},
        {"link": "http://example.org/today", "guid": None},
        {"link": "http://example.org/today", "pubDate": None},
        {"description": "Talk about anything."},
    ],
)
def test_a_daily_post_is_new_each_day(poll, constant, window):
    days = []
    for day in range(1, 6):
        days.insert(0, story(day, title="Today", **constant))
        assert poll(*days[:window]) == ["Today"]


def test_a_feed_that_is_replaced_daily_under_the_same_titles_is_new(poll):
    for day in (1, 2):
        signs = [story(day, title=s, guid=f"{s}{day}", link=f"http://e.org/{s}") for s in "ABC"]
        assert poll(*signs) == ["A", "B", "C"]


@pytest.mark.parametrize("lacking", LACKING)
@pytest.mark.parametrize("field", ["title", "description"])
def test_a_corrected_typo_is_not_new(poll, lacking, field):
    poll(story(1, **{field: "Teh news"}, **lacking))
    assert poll(story(1, **{field: "The news"}, **lacking)) == []


def test_an_error_page_in_between_repeats_nothing(poll):
    poll(story(1))
    with pytest.raises(NewsfilterdError, match="web page"):
        poll(document="<!DOCTYPE html><html><body>Back soon</body></html>")
    assert poll() == []
    assert poll(story(1)) == []


def test_one_id_for_all_entries_merges_none(poll):
    assert poll(story(1, guid="x")) == ["Story 1"]
    assert poll(story(2, guid="x"), story(1, guid="x")) == ["Story 2"]


def test_stored_keys_keep_their_spelling():
    assert parsed(rss(story(1)))[0].keys == (
        "f75c2a1d55c8aeda",
        "833fedbb7f5600a0",
        "2dd24706fa404408",
    )


FEW = st.sampled_from([None, "a", "b"])
ENTRIES = st.builds(
    entry,
    st.sampled_from("abc"),
    guid=FEW,
    link=FEW,
    description=FEW,
    pubDate=st.sampled_from([None, "2025-01-01", "2025-01-02"]),
)


@given(st.lists(ENTRIES, max_size=8))
def test_no_two_items_share_a_key_and_order_does_not_matter(entries):
    items = parsed(rss(*entries))
    keys = [key for item in items for key in item.keys]
    assert len(keys) == len(set(keys)) <= 3 * len(items)
    assert len(items) >= len({one.split("</title>")[0] for one in entries})
    assert {item.keys for item in parsed(rss(*entries[::-1]))} == {item.keys for item in items}


@pytest.mark.parametrize("year", ["0001", "1970", "9999"])
def test_a_daily_post_whose_date_is_a_placeholder_is_new_each_time(poll, year):
    for day in (1, 2):
        post = story(day, title="Daily", pubDate=f"01 Jan {year} 00:00:00 +0000")
        assert poll(post) == ["Daily"]
