import tomllib

import pytest

from newsfilterd.api import Item, Mail
from newsfilterd.rules import Rule

ITEM = Item(
    title="[Sponsored] Bcachefs and C++ in 東京都のLinux会議",
    text="The page\ncache in Spain. U\u0308ber alles, “it’s”.",
    url="https://video.example/shorts/1",
    categories=("File Systems",),
    source="lwn",
    publisher="Weekly News",
    author="Linus T",
    mail=Mail(sender="lt@kernel.example"),
)


@pytest.mark.parametrize(
    "written",
    [
        "BCACHEFS",
        "page cache",
        "c++",
        "über",
        "東京",
        "linux",
        "/bca.hefs/",
        "/BCA.hefs/i",
        '"it\'s"',
        "title:[sponsored]",
        "url:/shorts/",
        "Category:file systems",
        "source:lwn",
        "source:weekly news",
        "from:linus",
        "from:@kernel.example",
    ],
)
def test_matches(written):
    assert Rule(written).matches(ITEM)


@pytest.mark.parametrize(
    "written", ["ai", "cachefs", "bca.hefs", "title:spain", "url:/sho.ts/", "from:lin", "shorts"]
)
def test_does_not_match(written):
    assert not Rule(written).matches(ITEM)


@pytest.mark.parametrize("written", ["/advert|/", "/(ad)?/", "//", "/[ad/i", "site:a.example"])
def test_a_rule_that_cannot_be_meant_is_refused(world, written):
    world.configure(f'[profiles.news]\nnever = ["{written}"]')
    assert f'never: "{written}"' in world.run("check", status=2).stderr


@pytest.mark.parametrize("written", [r'"/\bai\b/"', r"'/\bai\b/'", r'"/\\bai\\b/"'])
def test_a_word_boundary_works_in_either_kind_of_quotes(written):
    rule = Rule(tomllib.loads(f"rule = {written}")["rule"])
    assert rule.matches(Item(title="More AI news"))
    assert not rule.matches(ITEM)


def test_a_literal_that_looks_like_a_pattern_is_pointed_out(world):
    doubtful, fine = ["title:/^ad/", "crypto*", "url:*.example"], ["url:/shorts/", "/ad+s/", "c++"]
    world.configure(f"[profiles.news]\nnever = {doubtful + fine}")
    output = world.run("check").stdout
    assert [rule for rule in doubtful + fine if f'"{rule}" is matched' in output] == doubtful


def test_never_outranks_always_which_outranks_the_classifier(world):
    world.configure('[profiles.news]\nalways = ["kernel"]\nnever = ["sponsored"]')
    world.publish("Kernel news", "Sponsored kernel news", "Gardening")
    world.cycle()
    assert {(r["title"], r["accepted"], r["reason"]) for r in world.listed()} == {
        ("Kernel news", True, "rule"),
        ("Sponsored kernel news", False, "rule"),
        ("Gardening", True, "explore"),
    }
    assert (
        "never “sponsored”" in world.run("why", world.record("Sponsored kernel news")["id"]).stdout
    )
