import pytest

from newsfilterd.pipeline import collect
from newsfilterd.pipeline.parallel import in_parallel

ALL = '[profiles.news]\nclassifier = "all"\n'
TITLE = "Harbour bridge reopens after storm repairs"
TEXT = (
    "The bridge over the harbour opened to traffic again on Monday, three weeks after a storm tore "
    "away part of its deck. Engineers replaced twelve cables and say that the crossing is safe. "
    "The council expects the bill to reach 4 million, most of which the insurer will pay."
)
JAPANESE = "低い土地の浸水や川の増水に警戒し、自治体からの情報に注意してください。" * 2
URL = "https://paper.example/2026/harbour-bridge-reopens"
OTHER = "https://other.example/story/77123"


@pytest.fixture(autouse=True, params=[1, -1], ids=["first feed first", "last feed first"])
def order_of_arrival(request, monkeypatch):
    """Polls end in any order, and that must not decide what is one story."""

    def in_turn(work, tasks, workers, stopping):
        return in_parallel(work, tasks[:: request.param], 1, stopping)

    monkeypatch.setattr(collect, "in_parallel", in_turn)


def publish_both(world, title, text, url, config=ALL):
    world.configure(config, feeds="ab")
    world.publish(TITLE, text=TEXT, url=URL)
    world.publish(title, text=text, url=url, feed="b")
    world.cycle()


@pytest.mark.parametrize(
    ("title", "text", "url"),
    [
        (TITLE, TEXT, URL.replace("https://", "http://www.") + "/?utm_source=rss&fbclid=1"),
        ("They finally fixed it", "Comments", URL),
        (f"{TITLE} - The Paper", TEXT, OTHER),
        (TITLE.upper(), TEXT[:130] + "…", OTHER),
        (TITLE, TEXT[:133] + " [...] Read more", OTHER),
        (TITLE.replace("after", "following"), TEXT, OTHER),
        (TITLE.replace("reopens", "re-opens"), TEXT, OTHER),
        (TITLE.replace("reopens", "finally reopens"), TEXT, OTHER),
        (TITLE, f"LONDON (Wire) - {TEXT} The post appeared first on The Wire.", OTHER),
        (TITLE, TEXT.replace("expects", "believes"), OTHER),
    ],
)
def test_one_story_is_delivered_once_and_names_its_other_source(world, title, text, url):
    publish_both(world, title, text, url)
    assert sorted(record["reason"] for record in world.listed()) == ["classifier", "duplicate"]
    [mail], [twin] = world.mail(), world.listed("--rejected")
    assert f"Also in: {twin['source']}" in mail.get_body(("plain",)).get_content()


@pytest.mark.parametrize(
    ("title", "text", "url"),
    [
        (TITLE.replace("Harbour", "Railway"), TEXT, OTHER),
        (TITLE, TEXT.replace("4 million", "9 million"), OTHER),
        (f"{TITLE}, part 2", TEXT, OTHER),
        (TITLE, "A different town has a different bridge, and its own reporter. " * 3, OTHER),
        (TITLE, TITLE, OTHER),
        ("Why we should have built a tunnel", "My own long opinion on the matter. " * 9, URL),
        (TITLE, "Page two", URL + "?page=2"),
        (TITLE, TEXT.replace("twelve", "seven"), OTHER),
        (TITLE, TEXT.replace("Monday", "Friday"), OTHER),
        (TITLE, TEXT.replace("is safe", "is not safe"), OTHER),
        (TITLE, TEXT.replace("pay", "contest"), OTHER),
        (f"Correction: {TITLE}", TEXT, OTHER),
        (f"Re: {TITLE}", f"{TEXT} About time too.", OTHER),
        (TITLE, f"> {TEXT}\n\nAbout time too.", OTHER),
    ],
)
def test_different_items_are_never_merged(world, title, text, url):
    publish_both(world, title, text, url)
    assert len(world.mail()) == 2


@pytest.mark.parametrize("url", ["https://paper.example/", URL])
def test_a_link_that_many_entries_share_merges_nothing(world, url):
    world.configure(ALL, feeds="ab")
    world.publish("Monday's notes", "Tuesday's notes", url=url)
    world.publish("Wednesday's notes", "Thursday's notes", url=url, feed="b")
    assert world.cycle().delivered == 4


def test_each_profile_gets_the_story_from_the_source_that_it_reads(world):
    second = '[profiles.second]\nclassifier = "all"\nsources = ["b"]\n'
    publish_both(world, TITLE, TEXT, URL, ALL + second)
    assert (len(world.mail()), len(world.mail("second"))) == (1, 1)


@pytest.mark.parametrize("config", ["", ALL + "per_day = 5"], ids=["suggested", "under per_day"])
def test_no_way_of_delivering_repeats_a_story(world, config):
    publish_both(world, TITLE, TEXT, URL, config)
    assert len(world.mail()) == 1


def test_a_feed_that_moves_repeats_nothing(world):
    world.configure(ALL)
    world.publish(TITLE, text=TEXT, url=URL)
    world.cycle()
    world.entries["b"] = world.entries["a"]
    world.configure(ALL, feeds="b")
    assert world.cycle().delivered == 0


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((TITLE, TEXT * 9 + "It rained."), (TITLE, TEXT * 9 + "Tolls double from June.")),
        (("Bridge 1.2 is out", TEXT, URL), ("Bridge 1.2.1 is out", TEXT, URL)),
        (("The council sues the insurer", TEXT), ("The insurer sues the council", TEXT)),
    ],
    ids=["late difference", "version", "order"],
)
def test_small_differences_keep_items_apart(world, first, second):
    world.configure(ALL, feeds="ab")
    for feed, (title, text, *url) in zip("ab", (first, second), strict=True):
        world.publish(title, text=text, feed=feed, **dict(zip(["url"], url, strict=False)))
    assert world.cycle().delivered == 2


def test_a_twin_does_not_join_two_entries_of_one_feed(world):
    world.configure(ALL, feeds="ab")
    for _ in range(3):
        for feed in "ab":
            world.publish("Reminder", text=TEXT, feed=feed)
        assert world.cycle(hours_later=24).delivered == 1


@pytest.mark.parametrize(
    ("title", "text", "words"),
    [
        (
            "Security update for {} is now available",
            f"{TEXT} Upgrade {{}} soon, as ever.",
            "zlib xz",
        ),
        (
            "{}に大雨警報を発表",
            "気象台は今夜、{}に大雨警報を発表しました。" + JAPANESE,
            "東京都 大阪府",
        ),
        (
            "大雨警報を発表",
            "気象台は今夜、大雨警報を発表しました。避難は{}です。" + JAPANESE,
            "必要 不必要",
        ),
        ("تحذير من أمطار غزيرة", f"{TEXT} تحذير في {{}} من أمطار غزيرة الليلة", "دبي عمان"),
    ],
    ids=["lower-case name", "japanese name", "japanese denial", "arabic name"],
)
def test_one_template_filled_in_twice_is_two_stories(world, title, text, words):
    world.configure(ALL, feeds="abc")
    first, second = words.split()
    for feed, word in zip("abc", (first, second, second), strict=True):
        world.publish(title.format(word), text=text.format(word), feed=feed)
    assert world.cycle().delivered == 2
