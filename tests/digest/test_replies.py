import time
from urllib.parse import parse_qs, urlsplit

import pytest
from selectolax.lexbor import LexborHTMLParser

from newsfilterd.api.markup import html_to_text
from tests.digest.rig import DAY, Rig, reply, story

DANISH = "Fra: newsfilterd <me@example.org>\nSendt: 4. januar 2027 07:00\nTil: Ann\nEmne: Digest\n"
OTHER_MAIL = b"From: bob@example.net\r\nSubject: lunch\r\n\r\nless 1\r\n"


@pytest.fixture
def rig(tmp_path, imap):
    made = Rig(
        tmp_path,
        time.time(),
        account=imap.account(),
        directory=tmp_path / "out",
        to="ann@work.test",
    )
    made.send(story("a", score=3), story("b", score=2, title="less 1"), story("c", score=1))
    return made


@pytest.fixture
def digest(rig):
    return rig.saved()[0]


def next_digest(rig):
    rig.now += DAY
    rig.send(story(f"later{rig.now}", title="Later"))
    return " ".join(rig.saved()[-1].text.replace("\u2060", "").split())


def test_a_reply_in_both_folders_counts_once_and_changes_neither(rig, digest, imap):
    answer = reply(digest, "less 1-3\nmore 1")
    imap.add("Sent", answer)
    imap.add("INBOX", OTHER_MAIL, b"Received: by the server\r\n" + answer)
    before = imap.snapshot("INBOX"), imap.snapshot("Sent")
    assert rig.votes() == ["more a linux", "less b linux", "less c linux"]
    assert rig.votes() == []
    assert (imap.snapshot("INBOX"), imap.snapshot("Sent")) == before


@pytest.mark.parametrize("form", ["plain", "html"])
def test_a_command_below_a_quote_without_marks_votes(rig, digest, imap, form):
    quote = {
        "plain": f"{DANISH}\n{digest.text}\nmore 3\n",
        "html": f"<hr><pre>{DANISH}</pre>{digest.html.replace('</body>', '<p>more 3</p></body>')}",
    }
    imap.add("INBOX", reply(digest, quote[form], form))
    assert rig.votes() == ["more c linux"]


def test_a_quoted_answer_below_the_digest_does_not_vote_again(rig, digest, imap):
    header = f"Fra: Ann <me@example.org>\nEmne: {digest.message['Subject']}\n\n"
    first = f"{header}{digest.text}\nmore 3\n"
    imap.add(
        "INBOX",
        reply(digest, f"Oops\n\n{DANISH}\n{first}", In_Reply_To="<first@example.org>"),
        reply(digest, f"Oops\n\n{header}{first}", In_Reply_To=None),
    )
    assert rig.votes() == []


def test_a_reply_is_not_counted_again_when_its_folder_is_renumbered(rig, digest, imap):
    imap.add("Sent", reply(digest, "more 1"))
    assert rig.votes() == ["more a linux"]
    imap.renumber("Sent")
    imap.add("Sent", reply(digest, "undo 1"))
    assert rig.votes() == ["undo a linux"]


def test_replies_count_in_the_order_they_were_written(rig, digest, imap):
    imap.add("INBOX", reply(digest, "less 1", Date="Mon, 4 Jan 2027 09:00:00 +0100"))
    imap.add("Sent", reply(digest, "more 1", Date="Mon, 4 Jan 2027 08:00:00 +0100"))
    assert rig.votes() == ["more a linux", "less a linux"]


def test_each_link_makes_a_mail_that_votes(rig, digest, imap):
    links = LexborHTMLParser(digest.html).css("a[href^='mailto:']")
    for link, keeps_body in ((links[0], True), (links[5], False)):
        url = urlsplit(link.attributes["href"])
        [subject], [body] = (parse_qs(url.query)[name] for name in ("subject", "body"))
        body = f"{body * keeps_body}\n\nSent from my iPhone"
        imap.add("INBOX", reply(digest, body, To=url.path, Subject=subject, In_Reply_To=None))
    assert rig.votes() == ["more a linux", "less c linux"]


def test_the_token_may_be_in_the_subject_the_references_or_the_body(rig, digest, imap):
    bare = {"Subject": "Re: digest", "In_Reply_To": None}
    quoted = "".join(f"> {line}\n" for line in digest.text.splitlines())
    imap.add(
        "INBOX",
        reply(digest, "more 1", Subject=f"回复：{digest.message['Subject']}", In_Reply_To=None),
        reply(digest, "more 2", References=digest.message["Message-ID"], **bare),
        reply(digest, f"{quoted}\nmore 3", From="ANN+x@work.test", **bare),
        reply(digest, "less 1", **bare),
        reply(digest, "less 2", Subject="Re: [nf-abcdefghijklmnop]", In_Reply_To=None),
    )
    assert rig.votes() == ["more a linux", "more b linux", "more c linux"]


def test_a_digest_quoted_without_marks_adds_no_vote(rig, digest, imap):
    imap.add(
        "INBOX",
        reply(digest, f"more 3\n\n{DANISH}\n{digest.text}\nless 2"),
        reply(digest, f"{DANISH}\n{html_to_text(digest.html)}"),
        reply(digest, digest.text.partition("=====")[2]),
        reply(digest, f"<p>More: 1</p><hr>{digest.html}", "html"),
    )
    assert rig.votes() == ["more c linux", "more a linux"]


def test_robots_forwards_strangers_and_the_digest_itself_never_vote(rig, digest, imap):
    subject = digest.message["Subject"]
    marks = [
        {"Auto_Submitted": "auto-replied"},
        {"Precedence": "bulk"},
        {"X_Autoreply": "yes"},
        {"Return_Path": "<>"},
        {"Subject": f"Automatic reply: {subject}"},
        {"Subject": f"Autosvar: {subject}"},
        {"Subject": f"Fwd: {subject}"},
        {"Subject": f"WG: {subject}"},
        {"From": "MAILER-DAEMON@example.org"},
        {"From": '"me@example.org" <eve@example.net>'},
        {"From": "me@example.org.example.net"},
        {"Authentication_Results": "mx.example.org; dmarc=fail header.from=example.org"},
    ]
    imap.add("INBOX", *(reply(digest, "less 1", **headers) for headers in marks))
    imap.add("INBOX", digest.raw.replace(b"\n", b"\r\n"))
    imap.add("Sent", reply(digest, "less 1", To="friend@example.net"))
    imap.add("INBOX", reply(digest, "more 3", Auto_Submitted="no", X_Auto_Response_Suppress="All"))
    assert rig.votes() == ["more c linux"]


def test_the_next_digest_says_once_what_counted_and_what_did_not(rig, digest, imap):
    imap.add(
        "INBOX",
        reply(digest, "more 1 7\nless 3\nless 2-30\nmroe 2"),
        reply(digest, "more 2", From="alias@example.net"),
        reply(digest, "I am away.", Auto_Submitted="auto-replied"),
    )
    rig.sink.read(None)  # as if the votes were lost in a crash
    assert rig.votes() == ["more a linux", "less c linux"]
    text = next_digest(rig)
    for words in (
        "more like: “Story a”",
        "less like: “Story c”",
        "“more 7”, because that digest had 3 entries",
        "“less 2-30”, because",
        "“mroe 2” was not understood",
        "a reply from alias@example.net",
    ):
        assert text.count(words) == 1, text
    assert "away" not in text
    assert not any(words in next_digest(rig) for words in ("Noted", "Not counted"))


def test_an_older_digest_can_be_answered_after_weeks_of_downtime(rig, digest, imap):
    rig.votes()
    imap.add("INBOX", reply(digest, "more 1"))
    rig.now += 30 * DAY
    next_digest(rig)
    assert rig.votes() == ["more a linux"]


def test_more_on_a_closest_reject_asks_for_the_item(rig, imap):
    rig.now += 8 * DAY  # a week, even if the clocks change
    rig.past.rejects = [story("near", kind="suggestion", seen=rig.now)]
    rig.send()
    imap.add("INBOX", reply(rig.saved()[-1], "more 1"))
    [vote] = rig.sink.read(None).votes
    assert (vote.item_id, vote.deliver) == ("near", True)


def test_only_new_headers_and_only_replies_are_downloaded(rig, digest, dovecot, relay):
    wire = relay(dovecot)
    rig.configure(account=dovecot.account(), directory=rig.directory)
    dovecot.add("INBOX", *[OTHER_MAIL] * 30, date=rig.now - 100 * DAY)
    dovecot.add("INBOX", *[OTHER_MAIL] * 30)
    rig.votes()
    assert wire.received.count(b"Subject: lunch") == 30
    wire.sent.clear()
    rig.votes()
    assert b"SEARCH" in wire.sent and b"FETCH" not in wire.sent
    dovecot.add("INBOX", OTHER_MAIL, reply(digest, "more 1"))
    assert rig.votes() == ["more a linux"]
    assert wire.received.count(b"Subject: lunch") == 31
    assert b"less 1" not in wire.received
