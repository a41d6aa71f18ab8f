import stat

import pytest

from newsfilterd.api import NewsfilterdError, Secret, Unavailable
from newsfilterd_plugins.feedback.receipts import KEPT_DIGESTS, Ledger
from tests.digest.rig import DAY, HOUR, Rig, story, titles


@pytest.fixture
def rig(tmp_path, smtp):
    return Rig(tmp_path, account=smtp.account())


def test_one_text_and_one_html_body_marked_as_automatic(tmp_path, smtp):
    Rig(tmp_path, account=smtp.account(), to="you@example.net").cycle(story("a"))
    [mail] = smtp.received
    assert mail.recipients == ("you@example.net",)
    kinds = [part.get_content_type() for part in mail.message.walk()]
    assert kinds == ["multipart/alternative", "text/plain", "text/html"]
    assert mail.message["Auto-Submitted"] == "auto-generated"
    token = mail.message["X-Newsfilterd-Delivery"]
    assert mail.message["Message-ID"] == f"<{token}@newsfilterd.invalid>"


def test_after_451_the_same_mail_is_sent_and_newer_items_wait(rig, smtp):
    smtp.fail("DATA", "451 Try later")
    [problem] = rig.cycle(story("a"))
    assert "451 Try later" in problem
    rig.now += HOUR
    assert not rig.cycle(story("b"))
    assert smtp.attempts[0].raw == smtp.attempts[1].raw
    rig.cycle()
    assert [titles(mail) for mail in smtp.received] == [["Story a"]]
    rig.now += DAY
    rig.cycle()
    assert [titles(mail) for mail in smtp.received] == [["Story a"], ["Story b"]]


def test_after_451_part_way_only_the_missing_parts_are_sent(rig, smtp):
    smtp.fail("DATA", "451 Try later", when=lambda raw: len(smtp.received) == 1)
    assert rig.cycle(*(story(f"s{n}") for n in range(1200)))
    assert 0 < len(rig.outbox) < 1200
    assert not rig.cycle()
    assert smtp.attempts[1].raw == smtp.attempts[2].raw
    got = [title for mail in smtp.received for title in titles(mail)]
    assert sorted(got) == sorted(f"Story s{n}" for n in range(1200))
    assert len({mail.message["Message-ID"] for mail in smtp.received}) == len(smtp.received)


def test_what_went_is_not_sent_again_when_the_core_never_heard_of_it(rig, smtp):
    rig.outbox = [story("a")]
    rig.sink.deliver(rig.outbox)
    rig.cycle(story("b"))
    rig.now += DAY
    rig.cycle()
    assert [titles(mail) for mail in smtp.received] == [["Story a"], ["Story b"]]
    assert not rig.outbox


def test_days_without_a_server_end_in_one_digest(rig, smtp):
    smtp.stop()
    for day in range(3):
        assert rig.cycle(story(f"s{day}"))
        rig.now += DAY
    smtp.start()
    rig.cycle()
    [mail] = smtp.received
    assert len(titles(mail)) == 3
    assert "Thu 7 Jan" in mail.message["Subject"]


def test_a_wrong_password_is_not_tried_in_a_loop_and_loses_nothing(rig, smtp):
    rig.configure(account=smtp.account(password=Secret("mistyped")))
    [problem] = rig.cycle(story("a"))
    assert "refused the login" in problem
    for _ in range(5):
        rig.now += HOUR
        rig.cycle()
    assert smtp.logins == 1
    rig.configure(account=smtp.account())
    rig.now += HOUR
    rig.cycle(story("b"))
    assert [titles(mail) for mail in smtp.received] == [["Story a", "Story b"]]


@pytest.mark.parametrize("command", ["MAIL", "RCPT", "DATA"])
def test_5xx_is_reported_once_and_the_command_tries_again(tmp_path, rig, smtp, command):
    rig.configure(account=smtp.account(), directory=tmp_path / "out")
    smtp.fail(command, "550 No")
    [problem] = rig.cycle(story("a"))
    assert "550 No" in problem
    rig.now += HOUR
    rig.cycle()
    assert (smtp.logins, smtp.received, rig.saved()) == (1, [], [])
    rig.send()
    assert [titles(mail) for mail in (*smtp.received, *rig.saved())] == [["Story a"]] * 2


def test_a_link_that_the_server_takes_for_spam_does_not_block_later_news(rig, smtp):
    smtp.fail("DATA", "554 Spam", times=99, when=lambda raw: b"pills" in raw)
    rig.cycle(story("pills"))
    for name in "ab":
        rig.now += DAY
        assert rig.cycle(story(name))
    assert [titles(mail) for mail in smtp.received] == [["Story a"], ["Story b"]]
    assert [delivery.item.id for delivery in rig.outbox] == ["pills"]


def test_a_weekly_mail_that_fails_is_reported_too(rig, smtp):
    rig.cycle()
    rig.now += 7 * DAY
    smtp.fail("DATA", "451 Try later")
    with pytest.raises(Unavailable, match="451"):
        rig.cycle()
    rig.cycle()
    assert "a quiet week" in smtp.received[0].message["Subject"]


def test_saved_digests_are_private_and_show_ids_for_want_of_replies(tmp_path):
    rig = Rig(tmp_path, directory=tmp_path / "out")
    rig.send(story("a1b2c3"))
    rig.send(story("d4e5f6"))
    assert not hasattr(rig.sink, "read")
    files = sorted(rig.directory.iterdir())
    assert [path.suffix for path in files] == [".eml", ".html"] * 2
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    [mail] = [mail for mail in rig.saved() if titles(mail) == ["Story a1b2c3"]]
    for body in (mail.text, mail.html):
        assert "id a1b2c3" in body and "newsfilterd more ID" in body and "mailto:" not in body


def test_a_directory_that_cannot_be_written_keeps_the_entries(tmp_path):
    (tmp_path / "out").write_text("in the way")
    rig = Rig(tmp_path, directory=tmp_path / "out")
    with pytest.raises(NewsfilterdError, match="cannot write"):
        rig.sink.check()
    assert "cannot save the digest" in rig.cycle(story("a")).pop()
    rig.directory.unlink()
    rig.cycle()
    assert titles(rig.saved()[0]) == ["Story a"]


def test_checking_and_previewing_send_and_change_nothing(rig, smtp):
    assert "digests are sent to me@example.org" in rig.sink.check()
    assert "Story a" in rig.sink.preview([story("a")])
    assert not smtp.attempts
    assert rig.context.memory.get("state") is None


def test_memory_stays_bounded(tmp_path, imap):
    rig = Rig(tmp_path, account=imap.account(), directory=tmp_path / "out")
    ledger = Ledger(rig.context.memory)
    rig.cycle(story("first"))
    [first] = ledger.digests()
    for day in range(KEPT_DIGESTS):
        rig.now += DAY
        rig.cycle(story(f"s{day}"))
    assert len(ledger.digests()) == KEPT_DIGESTS
    assert not ledger.numbering(first)
    assert rig.context.memory.get("bodies") is None
    assert len(str(rig.context.memory.get("state"))) < 1000
