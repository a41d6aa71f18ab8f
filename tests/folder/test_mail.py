"""What a delivered mail holds."""

import email
import email.policy
from datetime import UTC
from email.message import EmailMessage

import pytest
from hypothesis import given
from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser

from newsfilterd.api import Enclosure, NewsfilterdError
from newsfilterd.api.markup import one_line
from newsfilterd.api.messages import read_message
from newsfilterd.testing.sinks import sample_delivery
from newsfilterd_plugins.mail.items import to_mail
from tests.folder.test_compose import parse, texts
from tests.support.data import corpus


def written(**changes):
    message = parse(to_mail(sample_delivery(**changes), "News", UTC))
    return message, *(part.get_content() for part in message.iter_parts())


def accepted(raw, **changes):
    item = read_message(raw)
    return sample_delivery(title=item.title, mail=item.mail, **changes)


def test_an_entry_has_all_that_a_reader_needs():
    message, text, html = written(
        author="Ann",
        html='<p>See <a href="more">this</a>.</p><img src="/p.gif" width="1" height="1">'
        '<script>steal()</script><img src="/chart.png" alt="Chart">',
        comments_url="https://example.org/talk",
        enclosures=(Enclosure("https://example.org/ep%201.mp3", "audio/mpeg", 12_340_000),),
        also_in=("Courier", "Post"),
    )
    assert message["From"] == "Example Gazette <example-gazette@newsfilterd.invalid>"
    assert message["Subject"] == "Story 1."
    assert message["Date"].datetime.timestamp() == 1_700_000_001
    assert message["X-Newsfilterd-Item"] == sample_delivery().item.id
    assert message["X-Newsfilterd-Profile"] == "news"
    assert message["Message-ID"] == f"<{sample_delivery().token}@newsfilterd.invalid>"
    assert text == (
        "Example Gazette · Ann\nhttps://example.org/1\n\n"
        "See this [1].\n\n[Chart]\n\n[1] https://example.org/more\n\n-- \n"
        "Comments: https://example.org/talk\n"
        "ep 1.mp3 (audio/mpeg, 12.3 MB): https://example.org/ep%201.mp3\n"
        "Also in: Courier, Post\nFor news: like what you kept\n"
        "To teach the filter, move this mail to News/More or News/Less.\n"
    )
    page = LexborHTMLParser(html)
    links = [link.attributes["href"].rpartition("/")[2] for link in page.css("a")]
    assert links == ["1", "more", "talk", "ep%201.mp3"]
    assert [image.attributes["src"] for image in page.css("img")] == [
        "https://example.org/chart.png"
    ]
    assert "steal" not in html


def test_a_suggestion_says_so():
    message, text, html = written(kind="suggestion")
    assert message["Subject"] == "[Suggestion] Story 1."
    assert "Suggested for news" in text
    assert "Suggested for news" in html


@pytest.mark.parametrize("published", [None, -6e10, 2.5e11])
def test_without_a_sound_date_it_is_dated_when_first_seen(published):
    message, _, _ = written(published=published)
    assert message["Date"].datetime.timestamp() == sample_delivery().item.seen


@given(texts)
def test_any_title_stays_text(text):
    title = f"<b>less 1</b>\n@everyone {text}"[:400]
    message, _, html = written(title=title, publisher=title, reason=title, also_in=(title,))
    assert message["Subject"] == one_line(title)
    assert "Bcc" not in message
    page = LexborHTMLParser(html)
    assert page.css_first("h1").text() == one_line(title)
    assert not page.css("b")


def list_mail():
    message = EmailMessage()
    message["From"] = "Ann <ann@example.com>"
    message["Subject"] = "Re: Grüße"
    message["Message-ID"] = "<c@example.com>"
    message["In-Reply-To"] = "<b@example.com>"
    message["References"] = "<a@example.com> <b@example.com>"
    message["x-newsfilterd-profile"] = "forged " * 20
    message["X-Status"] = "F"
    message.set_content("X-Newsfilterd-Item: in the body\nSchöne Grüße")
    message.add_attachment(bytes(range(256)), "application", "pdf", filename="a.pdf")
    return message.as_bytes()


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_an_accepted_mail_keeps_its_body_attachments_and_thread(world, line_end):
    original = list_mail()
    world.deliver(1, mail=accepted(original.replace(b"\n", line_end)).item.mail)
    [raw] = world.user.messages("News/linux").values()
    assert raw.replace(b"\r\n", b"\n").partition(b"\n\n")[2] == original.partition(b"\n\n")[2]
    message = email.message_from_bytes(raw, policy=email.policy.default)
    assert (message["From"], message["Subject"]) == ("Ann <ann@example.com>", "Re: Grüße")
    assert message["In-Reply-To"] == "<b@example.com>"
    assert message.get_all("References") == ["<a@example.com> <b@example.com> <c@example.com>"]
    assert message.get_all("X-Newsfilterd-Profile") == ["linux"]
    assert len(message.get_all("Message-ID")) == 1
    assert b"forged" not in raw
    assert "X-Status" not in message
    assert world.read() == []


def test_a_copy_has_no_id_by_which_proton_bridge_would_move_the_original():
    ids = b"X-Pm-Gluon-Id: 7\nX-Pm-Internal-Id: abc\nX-Pm-External-Id: <c@example.com>\n"
    assert b"X-Pm-" not in to_mail(accepted(ids + list_mail()), "News", UTC)


def test_a_suggested_mail_says_so():
    raw = to_mail(accepted(list_mail(), kind="suggestion"), "News", UTC)
    message = email.message_from_bytes(raw, policy=email.policy.default)
    assert message.get_all("Subject") == ["[Suggestion] Re: Grüße"]


def test_a_mail_whose_bytes_are_gone_is_written_from_its_text():
    item = read_message(list_mail())
    message, text, _ = written(text=item.text, mail=replace(item.mail, raw=b""))
    assert "Schöne Grüße" in text
    assert message["In-Reply-To"] == "<b@example.com>"


def test_real_mail_reads_the_same_after_delivery():
    compared = 0
    for file in corpus("mail/mime").glob("*.eml"):
        try:
            original = read_message(file.read_bytes())
        except NewsfilterdError:
            continue
        copy = read_message(to_mail(accepted(file.read_bytes()), "News", UTC))
        assert (copy.title, copy.text) == (original.title, original.text), file.name
        assert copy.mail.message_id.endswith("@newsfilterd.invalid"), file.name
        compared += 1
    assert compared
