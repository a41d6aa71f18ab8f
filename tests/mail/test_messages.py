import base64
import re
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsfilterd.api import NewsfilterdError, messages
from newsfilterd.api.messages import parse_message, read_headers, read_message
from newsfilterd_plugins.mail.own import OWN_HEADERS, is_own
from tests.mail.helpers import mail
from tests.support.data import corpus

TOKEN = "abcdefghij234567"


def newsletter(plain, html):
    message = EmailMessage()
    message["Subject"] = "Grüße"
    message["Message-ID"] = "<1@example.com>"
    message.set_content(plain)
    message.add_alternative(html, subtype="html")
    message.add_attachment("attached words", filename="notes.txt")
    return message.as_bytes()


def key(raw):
    return read_message(raw).keys[0]


def test_list_mail_becomes_an_item():
    raw = mail(
        "=?iso-8859-1?q?Gr=FC=DFe?=\r\n again",
        "Schön.\r\n\r\nBye",
        date=1_700_000_000,
        from_="=?utf-8?q?D=C3=B6e=2C_J?= <J@Example.com>",
        message_id="<3@x> (a comment)",
        references="<1@x>\r\n <2@x>",
        in_reply_to="<2@x> from Bob <bob@x>",
        list_id='"Kernel talk" <LKML.example.org>',
    )
    item = read_message(raw)
    assert (item.title, item.text) == ("Grüße again", "Schön.\n\nBye")
    assert (item.author, item.publisher) == ("Döe, J <j@example.com>", "Kernel talk")
    assert item.published == 1_700_000_000
    assert (item.mail.message_id, item.mail.references) == ("3@x", ("1@x", "2@x"))
    assert (item.mail.sender, item.mail.list_id) == ("j@example.com", "lkml.example.org")
    assert item.mail.raw == raw


def test_a_list_that_is_only_a_number_is_named_after_its_sender():
    list_id = "0123456789abcdef012345678mc list <0123456789abcdef012345678.1.list-id.example>"
    assert read_message(mail("a", list_id=list_id)).publisher == "Ann Writer"


def test_the_text_is_what_the_reader_would_see():
    item = read_message(newsletter("View this online", "<style>p{}</style><p>The réal story"))
    assert item.text == "The réal story"
    plain = "All of the story is in the plain part"
    assert read_message(newsletter(plain, "<img src=x>Logo")).text == plain


@pytest.mark.parametrize(
    ("subject", "title"),
    [
        (" ", "(no subject)"),
        ("=?utf-8?q?caf=C3?=\r\n =?utf-8?q?=A9?=", "café"),
        ("Re:=?utf-8?q?caf=C3=A9?=!", "Re:café!"),
        ("=?NONE?B?VEVTVA=?=", "TEST"),
        ("=?utf-8?q?a=0Ab=1Bc?=", "a bc"),
        ("2+2=? ünknown", "2+2=? ünknown"),
    ],
)
def test_odd_subjects_are_decoded(subject, title):
    assert read_message(mail(subject, message_id="<1@x>")).title == title


@pytest.mark.parametrize("date", ["soon", "", "Mon, 1 Jan 99999 00:00:00 +0000"])
def test_a_bad_date_is_no_date(date):
    assert read_message(b"Subject: a\nDate: %b\n\nb" % date.encode()).published is None


def test_a_body_that_cannot_be_decoded_leaves_the_headers():
    raw = mail("kept", "SGVsbG8=\r\n-- \r\nlist footer!", content_transfer_encoding="base64")
    assert read_message(raw).title == "kept"


@pytest.mark.parametrize("message_id", ["<1@x>", None])
def test_every_copy_of_a_mail_has_one_key(message_id):
    raw = mail("same", "one\r\ntwo", message_id=message_id)
    unix = raw.replace(b"\r\n", b"\n")
    copies = [
        unix,
        unix.replace(b"\n\n", b"\nX-TUID: 4Xa1\nStatus: RO\n\n", 1),
        b"From ann@example.com Mon Jan  1 10:00:00 2024\n" + unix + b"\n",
        b"\xef\xbb\xbf" + raw,
    ]
    assert {key(copy) for copy in copies} == {key(raw)}


def test_the_key_outlasts_mime_that_is_written_anew():
    encoded = base64.b64encode(b"Some words.\r\n").decode()
    assert key(mail("a", encoded, content_transfer_encoding="base64")) == key(mail("a"))


def test_the_key_never_changes():
    assert key(mail("a", date=1_700_000_000)) == "mail:7fca9d5b79bcdc8bf77f23ecea531744"


@pytest.mark.parametrize("message_id", ["<reused@x>", "<>", None])
def test_different_mails_have_different_keys(message_id):
    variants = [
        mail("a", message_id=message_id),
        mail("b", message_id=message_id),
        mail("a", "Other words.", message_id=message_id),
        mail("a", message_id=message_id, date=1_000_000_000),
        mail("a", message_id=message_id, from_="bob@example.com"),
    ]
    assert len(set(map(key, variants))) == len(variants)


def nested(depth):
    part = b'Content-Type: multipart/mixed; boundary="b%d."\n\n--b%d.\n'
    return b"".join(part % (n, n) for n in range(depth)) + b"\nwords\n"


@pytest.mark.parametrize(
    ("build", "problem"),
    [
        (lambda: b"", "no mail headers"),
        (lambda: b"\x89PNG\r\n\x1a\n\0\0", "no mail headers"),
        (lambda: mail("a") + bytes(messages.MAX_MESSAGE_BYTES), "larger than 64 MB"),
        (lambda: b"X: y\n" * 300_000 + b"\nbody", "headers are too large"),
        (lambda: nested(1).rstrip(b"\nwords") + b"\nX: y" * 300_000, "headers are too large"),
        (lambda: mail("=?" * 100_000, message_id=None), "headers are too large"),
        (lambda: nested(300), "malformed"),
        (lambda: nested(9000), "more than 256 multiparts"),
        (lambda: nested(1) + b"--b0.\n\nx\n" * 20_000, "more than 10,000 parts"),
    ],
)
def test_what_is_past_a_limit_is_refused(build, problem):
    with pytest.raises(NewsfilterdError, match=problem):
        read_message(build())


def test_what_is_merely_large_is_read():
    assert read_message(nested(50)).text == "words"
    assert read_message(nested(1) + b"-- a comment in SQL\n" * 20_000).text.startswith("words")


@pytest.mark.parametrize(
    ("fields", "own"),
    [
        ({"x_newsfilterd_delivery": TOKEN}, True),
        ({"message_id": f"<{TOKEN}@newsfilterd.invalid>"}, True),
        ({"subject": f"AW: Your digest [nf-{TOKEN}]"}, True),
        (
            {"subject": f"=?utf-8?b?{base64.b64encode(f'Sv: [nf-{TOKEN}]'.encode()).decode()}?="},
            True,
        ),
        ({"subject": "[nf-next] netfilter: fix a leak"}, False),
        ({"in_reply_to": f"<{TOKEN}@newsfilterd.invalid>"}, False),
    ],
)
def test_own_mail_is_known_by_any_one_mark(fields, own):
    assert is_own(read_headers(mail(**{"subject": "a"} | fields), OWN_HEADERS)) is own


PIECES = [
    *(b"\n", b"\r", b"\n\n", b"\n ", b"\0", b"\xff", b"\xed\xa0\x80", b":", b"<", b">", b'"', b"@"),
    *(b"=?utf-8?b?", b"=?utf-7?q?+2AA-?=", b"=?idna?q?a..?=", b"=?hex?q?a?=", b"?=", b"=0A", b"--"),
    *(b"\nFrom: ", b"\nDate: ", b"\nSubject: ", b"\nList-Id: ", b"\nReferences: <", b"9" * 30),
    *(b"; charset=utf-16", b"\nContent-Transfer-Encoding: base64\n", b"message/rfc822"),
]
SEEDS = [mail("plain", list_id="<a.b>"), mail("html", "<p>a", content_type="text/html"), nested(3)]


def assert_sound(item):
    lines = (item.title, item.author, item.publisher, item.mail.message_id, *item.mail.references)
    assert item.title
    assert not re.search("[\0-\x1f]", "".join(lines))
    assert "\0" not in item.text
    "".join((*lines, item.text, item.html)).encode()


@given(st.sampled_from(SEEDS), st.lists(st.tuples(st.integers(0, 250), st.sampled_from(PIECES))))
def test_damaged_mail_is_read_or_refused(raw, damage):
    for place, piece in damage:
        raw = raw[:place] + piece + raw[place:]
    is_own(read_headers(raw, OWN_HEADERS))
    try:
        item = read_message(raw)
    except NewsfilterdError:
        return
    assert_sound(item)


@pytest.mark.parametrize(("folder", "pattern"), [("mail/mime", "*"), ("spamassassin", "*/*.txt")])
def test_real_mail_is_read_and_its_subject_decoded(folder, pattern):
    files = list(corpus(folder).glob(pattern))
    assert files
    for file in files:
        raw = file.read_bytes()
        item = read_message(raw)
        assert_sound(item)
        assert not re.search(r"=\?\S+\?[bqBQ]\?", item.title), file
        crlf = raw.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
        assert parse_message(crlf).key == item.keys[0], file
