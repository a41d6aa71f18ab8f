import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsfilterd.api import TERM_SPACE, Item, Mail
from newsfilterd.text.analysis import analyse, pack, unpack, vocabulary


def terms(text, **fields):
    return set(analyse(Item(text=text, **fields)).terms.tolist())


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("schedulers", "Scheduler"),
        ("kernel's", "(kernel)"),
        ("“kernel”—patch", "kernel patch"),
        ("café", "cafe\u0301"),
        ("Élections", "election"),
        ("Fußball", "FUSSBALL"),
        ("ＬＩＮＵＸ", "linux"),
        ("выборы", "Выборах"),
        ("the state of 2024 and the art", "state art"),
    ],
)
def test_spellings_of_a_word_have_the_same_terms(one, other):
    assert terms(one) == terms(other) != set()


@pytest.mark.parametrize(
    ("keyword", "language", "text"),
    [
        ("Wahlen", "de", "Nach den Wahlen ist alles offen"),
        ("Wahl", "", "Nach den Wahlen ist alles offen"),
        ("Energie", "de-DE", "Streit um die Solarenergie"),
        ("cheval", "fr", "Les chevaux sont dans le pré"),
        ("économie", "fr", "L'économie ralentit"),
        ("天気", "ja", "東京の天気は晴れです"),
        ("Linux", "ja", "新しいLinuxカーネル"),
        ("경제", "", "한국 경제가 성장했다"),
        ("ฟุตบอล", "", "ทีมฟุตบอลไทยชนะ"),
        ("सरकार", "", "नई सरकार बनी"),
    ],
)
def test_a_keyword_of_no_stated_language_is_found_in_a_text(keyword, language, text):
    assert set() < terms(keyword) <= terms(text, language=language)


def test_stop_words_follow_the_language_of_the_text():
    assert terms("war") <= terms("The war is over")
    assert not terms("war") & terms("Das war nicht der Plan", language="en-US")
    assert terms("son") <= terms("Son of Los Angeles mayor to run")


def test_the_title_counts_for_more_than_the_text():
    item = Item(title="kernel", text="patch")
    document = analyse(item)
    words = vocabulary(item, document.terms)
    counts = {words[t]: n for t, n in zip(document.terms, document.counts, strict=True)}
    assert counts == {"kernel": 3, "patch": 1}


def test_a_term_is_named_as_it_was_first_written():
    item = Item(title="The “Kernels” of GRÜN—Öl", text="kernel, 東京都; grün")
    words = vocabulary(item, analyse(item).terms).values()
    assert set(words) == {"Kernels", "GRÜN", "Öl", "東京", "京都"}


def test_only_the_start_of_a_huge_text_is_read():
    assert terms("kernels " * 1_000_000 + "patch") == terms("kernel")


def test_facets_say_where_an_item_came_from():
    item = Item(
        source="lwn",
        author="Ada",
        url="https://user@www.example.org:8080/a",
        categories=("Kernel",),
        mail=Mail(list_id="dev.example.org", sender="ada@example.org"),
    )
    words = vocabulary(item, ())
    assert {words[facet] for facet in analyse(item).facets} == {
        "source lwn",
        "author Ada",
        "site example.org",
        "category Kernel",
        "list dev.example.org",
        "domain example.org",
        "mail from a list",
        "mail in plain text",
        "mail that is no reply",
        "sender ada@example.org",
    }


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.text(), st.text(st.characters()), st.sampled_from(["", "de", "fr", "ja"]))
def test_any_text_gives_terms_that_can_be_named_and_stored(title, text, language):
    item = Item(id="x", title=title, text=text, author=title, language=language)
    document = analyse(item, 7)
    assert document.terms.tolist() == sorted(set(document.terms.tolist()))
    assert (document.terms < TERM_SPACE).all()
    assert {*document.terms, *document.facets} == set(vocabulary(item, document.terms))
    loaded = unpack(pack(document), "x", 7)
    for field in "terms", "counts", "facets":
        assert getattr(loaded, field).tolist() == getattr(document, field).tolist()


def test_analysis_and_stored_statistics_need_no_scipy():
    program = "import sys, newsfilterd.learning.background; print('scipy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
