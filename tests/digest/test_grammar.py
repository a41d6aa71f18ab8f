import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsfilterd.api.markup import one_line
from newsfilterd.api.messages import Message, parse_message
from newsfilterd_plugins.feedback.answers import understand
from newsfilterd_plugins.feedback.grammar import defuse, parse_line, read_reply
from tests.support.data import corpus


def said(reading):
    return " ".join(
        f"{verb[0]}{n}" for verb, first, last in reading.commands for n in range(first, last + 1)
    )


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("more 1 4\nless 2", "m1 m4 l2"),
        ("More: 1, 4\r\nLess: 2\r\nUndo: 3\r\n", "m1 m4 l2 u3"),
        ("less 2-5", "l2 l3 l4 l5"),
        ("LESS 2 – 4.", "l2 l3 l4"),
        ("less 2 to 3", "l2 l3"),
        ("less 2..3", "l2 l3"),
        ("more 1,4; less 2", "m1 m4 l2"),
        ("More 1 and 4, but less of 2!", "m1 m4 l2"),
        ("Thanks! More like #3 please", "m3"),
        ("more1", "m1"),
        ("more 12", "m12"),
        ("\ufeff  more\u00a01\t4 ", "m1 m4"),
        ("ｍｏｒｅ　１、２", "m1 m2"),
        ("*more 1*\n- less 2", "m1 l2"),
        ("less 2 (not sport again)", "l2"),
        ("more 1 Sent from my iPhone", "m1"),
        ("more 1,\n2", "m1 m2"),
        ("more " + "10 " * 22 + "\n11", "m10 " * 22 + "m11"),
        ("more 1\n555 0100", "m1"),
        ("Hello,\n\nmy votes:\nmore 1\n\nAnn", "m1"),
        ("more 1\nOn Mon, 4 Jan 2027, Ann\n<a@b.org> wrote:\n\n> less 2\n\nless 3", "m1 l3"),
        ("> 1. A title\nmore 1\n> 2. Another\nless 2\n", "m1 l2"),
        ("---- Original Message ----\nOn Monday, Ann wrote:\n> less 2\n\nmore 1", "m1"),
    ],
)
def test_commands_are_read_as_people_type_them(text, meaning):
    reading = read_reply(text)
    assert (said(reading), reading.unclear) == (meaning, [])


@pytest.mark.parametrize(
    "line",
    [
        "no more 3",
        "not less 3",
        "more than 3",
        "less 5-2",
        "more 1.5",
        "more 1 but not 2",
        "more 2 - 5 were dull",
        "more 1234567",
        "more about rust",
        "mroe 1",
        "1, 4: more",
        "more",
    ],
)
def test_a_doubtful_line_is_reported_and_does_not_vote(line):
    reading = read_reply(f"{line}\nless 9")
    assert (said(reading), reading.unclear) == ("l9", [line])


def test_a_signature_is_not_reported():
    assert read_reply("more 1\n-- \nMore about me: example.org\nTel 555 0100").unclear == []
    assert read_reply("more 1\n\nAnn\nTel: 555 0100\nFax 01 99 00 12 34").unclear == []


@pytest.mark.parametrize(
    "opening",
    [
        "Fra: newsfilterd <me@example.org>\nSendt: 4. januar 2027 07:00\nTil: Ann\nEmne: Digest",
        "________________\nFra: newsfilterd\nSendt: mandag\nTil: Ann\nEmne: Digest",
        "*De :* newsfilterd\n\n*Envoyé :* lundi\n\n*À :* Ann",
        "发件人：newsfilterd\n发送时间：2027年1月4日\n收件人：Ann",
        "-----Oprindelig meddelelse-----",
        "---------- Forwarded message ---------",
        "Am 04.01.2027 um 07:00 schrieb newsfilterd:",
        "On Mon, 4 Jan 2027 at 07:00, newsfilterd <\nme@example.org>\nwrote:",
        "newsfilterd digest, Monday, 4 January",
    ],
)
def test_a_quote_without_marks_is_never_a_command(opening):
    assert said(read_reply(f"more 1\n\n{opening}\n\nless 2\nmore 3")) == "m1"
    assert said(read_reply(f"more 1\n{opening}\nless 2")) == "m1"


@pytest.mark.parametrize(
    ("html", "meaning"),
    [
        ("<div>more&nbsp;1</div><div><b>less</b> 2<br>undo 3</div>", "m1 l2 u3"),
        ("<div>On Monday, A wrote:<blockquote><p>less 2</p></blockquote></div>more 1", "m1"),
        ("more 1<hr><b>Fra:</b> a@b.org<br><b>Emne:</b> x<p>less 2</p>", "m1"),
        ("<style>p{}\nless 2\n</style><!--\nless 3\n--><p>more 1</p>", "m1"),
    ],
)
def test_a_reply_in_html_alone_is_read(html, meaning):
    assert said(understand(Message(headers={}, html=html))) == meaning


def real_replies():
    for path in sorted(corpus("mail/replies").iterdir()):
        if path.suffix == ".eml":
            message = parse_message(path.read_bytes())
            yield path.name, message.plain, message.html
        else:
            text = path.read_text(errors="replace")
            yield path.name, *(("", text) if path.suffix == ".html" else (text, ""))


def test_real_replies_give_the_typed_vote_and_no_other():
    read = 0
    for name, plain, html in real_replies():
        assert said(understand(Message(headers={}, plain=plain, html=html))) == "", name
        if plain:
            typed = re.sub(r"(?m)^>.*$", r"\g<0>\n> less 2", f"More: 1, 4\n{plain}")
            # Under a quote that has no marks, a line must not count; elsewhere it must.
            unmarked = re.search(r"(?m)^\*?From:", plain)
            expected = "m1 m4" if unmarked else "m1 m4 l3"
            assert said(read_reply(f"{typed}\nless 3")) == expected, name
        if html:
            body = re.search(r"(?i)<body[^>]*>", html)
            start = body.end() if body else 0
            own, at, quote = html[start:].partition("@")
            quote = re.sub(r"\b(Hi|Hello)(?=\s*<)|Hello! How are you\?", "less 2", quote)
            typed = f"{html[:start]}<p>more 1 4</p>{own}{at}{quote}"
            assert said(understand(Message(headers={}, html=typed))) == "m1 m4", name
        read += 1
    assert read > 40


WORDS = [
    *[
        "more",
        "Less",
        "undo",
        "ｍｏｒｅ",
        "leſs",
        "m\u200bore",
        "like",
        "no",
        "and",
        "thanks",
        "to",
    ],
    *["1", "23", "٣", "²", "#4", "2-5", "0", "9" * 30, "-", "–", ":", ",", ".", "*", "(a)", ">"],
    *["\u2060", "\ufeff", "\u00a0", "From:", "a@b", "wrote:", "--", " ", " ", " ", "\n", "\r"],
]
scraps = st.lists(st.sampled_from(WORDS) | st.text(max_size=2), max_size=14).map("".join)


@settings(max_examples=400)
@given(scraps)
def test_any_text_is_read_without_a_fault_and_not_at_all_once_quoted(text):
    for command in understand(Message(headers={"subject": text}, plain=text, html=text)).commands:
        assert 0 <= command.first <= command.last
    quoted = "\n".join(f"> {line}" for line in text.splitlines())
    assert not read_reply(quoted).commands
    assert not read_reply(f"From: a@example.org\n{text}").commands


@settings(max_examples=400)
@given(scraps, st.integers(1, 30))
def test_defused_text_holds_no_command_however_it_is_wrapped(text, width):
    safe = f"{defuse(one_line(text))} 7"
    for line in textwrap.wrap(safe, width, break_long_words=False):
        assert not parse_line(line)


@pytest.mark.parametrize(
    "title", ["less 1", "ＬＥＳＳ ①", "le\u200bss 1", "less " + "-" * 99 + " 1"]
)
def test_a_title_that_is_a_command_is_defused(title):
    assert parse_line(title)
    assert not parse_line(defuse(title))


def test_defusing_leaves_ordinary_text_alone():
    text = "More or less wireless 5G, for 3 m² more than before"
    assert defuse(text) == text
    assert defuse("Tips and more", following="The Paper") == "Tips and more"
    assert defuse("Tips and more", following="① TV") != "Tips and more"


@pytest.mark.parametrize(
    "unit", ["more 1 ", "more 1\n", "1-", "-", "a: b\n", "\n", "less and ", "a@"]
)
def test_a_huge_reply_is_read_in_bounded_work(unit):
    reading = read_reply(unit * (1_000_000 // len(unit)))
    assert len(reading.commands) <= 50_000
