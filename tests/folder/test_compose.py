import email
import email.policy
from datetime import timedelta, timezone
from email.header import decode_header, make_header

from hypothesis import example, given, settings
from hypothesis import strategies as st

from newsfilterd_plugins.mail.compose import address, compose, date, subject

TRICKY = ["=?utf-8?q?x?=", "=?", "?=", "\n", "\r\n", "\nBcc: a@b.example", " ", "  ", "\t", '"']
TRICKY += ["\\", "<a@b>", ",", "é", "日本語" * 9, "x" * 90, ".", "\n.\n", "--=_newsfilterd", "🙂"]
letters = st.characters(exclude_categories=["Cc", "Cs"])
texts = st.lists(st.sampled_from(TRICKY) | st.text(letters, max_size=30), max_size=25).map("".join)


def parse(raw):
    assert raw.isascii()
    assert all(len(line) <= 78 for line in raw.split(b"\n"))
    message = email.message_from_bytes(raw, policy=email.policy.default)
    for part in message.walk():
        assert not part.defects
        assert not [defect for value in part.values() for defect in value.defects]
    return message


@settings(max_examples=200)
@given(texts)
def test_any_subject_reads_back_as_one_line(text):
    message = parse(compose({"Subject": subject(text)}, ""))
    assert message.get("Subject", "") == " ".join(text.split())
    assert "Bcc" not in message


@settings(max_examples=200)
@given(texts)
@example("Linus Torvalds, Jr. <linus@example.org>")
def test_any_name_stays_the_name_of_one_address(name):
    value = address(name, "feed@newsfilterd.invalid")
    [sender] = parse(compose({"From": value}, ""))["From"].addresses
    assert sender.addr_spec == "feed@newsfilterd.invalid"
    # The standard parser adds a space between encoded words, against RFC 2047.
    assert sender.display_name.replace(" ", "") == "".join(name.split())
    if "=?utf-8?b?" in value:
        assert str(make_header(decode_header(value))).startswith(" ".join(name.split()) + " <")


@settings(max_examples=200)
@given(texts, texts)
def test_any_body_reads_back_the_same(text, html):
    message = parse(compose({}, text + "end\n", html + "end\n"))
    bodies = [part.get_content() for part in message.iter_parts()]
    assert bodies == [body.replace("\r\n", "\n") + "end\n" for body in (text, html)]
    assert [part.get_content_type() for part in message.iter_parts()] == ["text/plain", "text/html"]


def test_a_value_that_skipped_the_helpers_cannot_add_a_header():
    message = parse(compose({"Subject": "Grüße\r\nBcc: spy@example.org"}, "text"))
    assert message["Subject"] == "Grüße Bcc: spy@example.org"
    assert "Bcc" not in message


def test_control_bytes_and_lone_surrogates_never_reach_the_mail():
    message = parse(compose({"Subject": subject("a\x00b\x1b\ud800c")}, "a\x00b\x1b\ud800\tc"))
    assert message["Subject"] == "a b c"
    assert message.get_content() == "ab?\tc\n"


def test_a_long_message_id_is_left_whole():
    message_id = f"<{'a' * 120}@example.org>"
    assert f"In-Reply-To: {message_id}\n".encode() in compose({"In-Reply-To": message_id}, "")


def test_dates_are_given_in_the_users_zone():
    assert date(86400, timezone(timedelta(hours=2))) == "Fri, 02 Jan 1970 02:00:00 +0200"
