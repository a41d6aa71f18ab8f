import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from newsfilterd.api import Account, Item, Mail, Server, Trouble
from newsfilterd.api.markup import html_to_readable, html_to_text
from newsfilterd_plugins.feedback.grammar import parse_line
from newsfilterd_plugins.feedback.receipts import Ledger
from newsfilterd_plugins.sinks.digest.wording import excerpt
from tests.digest.rig import Rig, story, titles

# Its mailbox is never opened: that it has one is what puts vote links into the digest.
ACCOUNT = Account(
    "home", address="me+n@example.org", imap=Server("127.0.0.1", 1, implicit_tls=True)
)


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path, account=ACCOUNT, directory=tmp_path / "out")


def targets(rig):
    ledger = Ledger(rig.context.memory)
    return [entry.targets for entry in ledger.numbering(list(ledger.digests())[-1])]


def test_entries_are_grouped_and_best_first_then_suggestions_troubles_and_the_count(rig):
    rig.past.broken = [Trouble("blog", "404 Not Found", rig.now)]
    rig.past.rejects = [story("x"), story("y"), story("z", profile="elsewhere")]
    rig.send(
        story("maybe", kind="suggestion", score=0.99),
        story("song", profile="music", score=0.9),
        story("rust", topic="rust", score=0.8),
        story("good", score=0.6),
        story("best", score=0.7, reason="it is about btrfs", comments_url="https://talk.test/1"),
    )
    [mail] = rig.saved()
    order = ["linux", "Story best", "it is about btrfs", "Story good", "linux / rust", "Story rust"]
    order += ["music", "Story song", "Suggestions", "Story maybe", "404", "2 items were filtered"]
    for body in (mail.text, html_to_text(mail.html)):
        assert re.search(".*".join(order), body, re.DOTALL), body
    assert "https://talk.test/1" in mail.text and 'href="https://talk.test/1"' in mail.html
    assert "4 stories and 1 suggestion [nf-" in mail.message["Subject"]


def test_a_story_appears_once_and_counts_for_each_profile_that_chose_it(rig):
    rig.send(
        story("a", score=0.9),
        story("a", profile="music"),
        story("b", same="s", score=0.8),
        story("b2", same="s", profile="music", publisher="The Mirror"),
        story("c", score=0.7),
        story("c", profile="music", kind="suggestion", score=1),
    )
    [mail] = rig.saved()
    assert titles(mail) == ["Story a", "Story b", "Story c"]
    assert "also in The Mirror · also for music" in mail.text
    assert targets(rig) == [
        [("a", "linux"), ("a", "music")],
        [("b", "linux"), ("b2", "music")],
        [("c", "linux")],
    ]
    assert not rig.outbox


def test_a_list_thread_is_one_entry_under_its_first_message(rig):
    def post(name, *references, list_id="dev.example.org"):
        return story(name, mail=Mail(message_id=name, references=references, list_id=list_id))

    rig.send(
        *(post("third", "second"), post("second", "first"), post("first"), post("other")),
        *(post("may", "campaign", list_id=""), post("june", "campaign", list_id="")),
    )
    [mail] = rig.saved()
    assert titles(mail) == ["Story first", "Story other", "Story may", "Story june"]
    assert "3 messages" in mail.text


def test_a_broken_source_is_named_once(rig):
    rig.past.broken = [Trouble(name, "timed out", rig.now) for name in ("hn", "hn-best")]
    notices = (story(n, "", "notice", title=f"{n} has stopped working") for n in ("hn-best", "hnx"))
    rig.send(*notices)
    [mail] = rig.saved()
    assert mail.text.count("hn-best") == 1
    assert "hn has not worked since" in mail.text
    assert "hnx has stopped working" in mail.text
    assert not rig.outbox


@pytest.mark.parametrize(("count", "mails"), [(30, 1), (90, 1), (400, 5), (3000, 12)])
def test_html_stays_under_90_kb_and_no_entry_is_dropped(rig, count, mails):
    rig.past.broken = [Trouble(f"feed{n}", "é" * 900, rig.now) for n in range(count // 10)]
    rig.send(
        *(
            story(f"s{n}", ("linux", "music")[n % 2], score=-n, text="Ещё <слова> & " * 30)
            for n in range(count)
        )
    )
    saved = rig.saved()
    assert len(saved) <= mails
    assert max(len(mail.message.get_body(["html"]).get_payload()) for mail in saved) < 90_000
    listed = [title for mail in saved for title in titles(mail)]
    assert sorted(listed) == sorted(f"Story s{n}" for n in range(count))
    assert listed == [f"Story {entry[0][0]}" for entry in targets(rig)]
    numbers = [n.text() for mail in saved for n in LexborHTMLParser(mail.html).css("td.n")]
    assert numbers == [str(n) for n in range(1, count + 1)]
    assert {"Story s0", "Story s1"} <= set(titles(saved[0]))
    assert not rig.outbox


def test_the_largest_entries_stay_under_90_kb_too(rig):
    huge = "&" * 100_000
    url = "https://example.org/?" + "&" * 7900
    fields = {"title": huge, "text": huge, "publisher": huge, "url": url, "comments_url": url}
    rig.send(*(story(name, reason=huge, **fields) for name in "abc"))
    assert max(len(mail.html.encode()) for mail in rig.saved()) < 90_000


def test_a_hostile_item_stays_text_and_nothing_is_loaded(rig):
    title = '<img src="http://x.test/a"> one\r\nBcc: two @everyone less 1'
    fields = {"title": title, "text": title * 2, "publisher": title, "url": "javascript:alert(1)"}
    rig.send(story("a", title, topic=title, reason=title, comments_url="mailto:a@b", **fields))
    [mail] = rig.saved()
    page = LexborHTMLParser(mail.html)
    assert page.css_first("h3").text().replace("\u2060", "") == " ".join(title.split())
    assert not page.css("img, script, link, iframe, [src]") and "url(" not in mail.html
    assert mail.message["Bcc"] is None
    tag = f"%5Bnf-{mail.message['X-Newsfilterd-Delivery']}%5D"
    assert [link.attributes["href"] for link in page.css("a")] == [
        f"mailto:me%2Bn@example.org?subject={verb}%201%20{tag}&body={verb}%201"
        for verb in ("more", "less")
    ]


words = st.sampled_from(["less", "More", "undo", "1", "2-3", "like", "and", "x" * 70, "\n", ":"])
phrases = st.lists(words, max_size=5).map(" ".join)


@settings(max_examples=40)
@given(st.lists(phrases, min_size=6, max_size=6), st.integers(1, 80))
def test_no_line_of_a_digest_is_a_command_however_it_is_wrapped(tmp_path_factory, texts, width):
    path = tmp_path_factory.mktemp("wrapped")
    rig = Rig(path, account=ACCOUNT, directory=path / "out")
    title, text, publisher, reason, topic, problem = texts
    rig.past.broken = [Trouble(title, problem, rig.now)]
    fields = {"title": title, "text": f"{text} " * 4, "publisher": publisher, "url": None}
    rig.send(*(story(name, topic=topic, reason=reason, **fields) for name in "ab"))
    [mail] = rig.saved()
    for body in (mail.text, html_to_text(mail.html), html_to_readable(mail.html)):
        flowed = textwrap.wrap(" ".join(body.split()), width, break_long_words=False)
        assert not [line for line in (*body.splitlines(), *flowed) if parse_line(line)]


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        (Item(title="Big news", text="Comments"), ""),
        (Item(text="By Ann\n\nIt happened on a Monday in May."), "By Ann · It happened"),
        (Item(title="Big news", text="Big news\n\nIt happened on a Monday in May."), "It happened"),
        (Item(title="Rust 2", text="Rust 2 is out, with much to like."), "Rust 2 is out"),
        (
            Item(text="Ann wrote:\n> old words\nI think that it is fine now.", mail=Mail()),
            "I think",
        ),
    ],
)
def test_an_excerpt_says_something_new(item, expected):
    assert excerpt(item)[: len(expected) or None] == expected
