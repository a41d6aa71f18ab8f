import time

import pytest

from newsfilterd.api import messages
from newsfilterd_plugins.sources.mail import reader
from tests.mail.helpers import mail

DAY = 86400


def offered(driver):
    return [item.title for item in driver.step().items]


def test_only_what_has_arrived_is_read(user, drive):
    driver = drive(user)
    user.add("Lists", mail("one"), mail("two"))
    assert offered(driver) == ["one", "two"]
    assert offered(driver) == []
    user.flag("Lists", "two", "\\Seen")
    assert offered(driver) == []  # the highest UID is not offered again
    user.add("Lists", mail("three"), date=time.time() - 400 * DAY)
    driver.restart()
    assert offered(driver) == ["three"]


@pytest.mark.parametrize("layout", ["flat", "no-move"])
def test_a_poll_with_nothing_new_downloads_nothing(imap_user, relay, drive, layout):
    user = imap_user(layout)
    if not user.on_dovecot:
        pytest.skip("the relay needs Dovecot")
    traffic = relay(user)
    driver = drive(user, move_rejected_to="Later")
    user.add("Lists", mail("one"), mail("two"))
    driver.read(), driver.poll()
    assert b"FETCH" in traffic.sent
    traffic.sent.clear()
    driver.restart()
    assert (driver.read(), driver.poll()) == ([], [])
    assert b"FETCH" not in traffic.sent
    assert b"SELECT" not in traffic.sent
    assert traffic.connections == 1


def test_after_renumbering_only_the_new_message_is_new(user, drive, monkeypatch):
    monkeypatch.setattr(reader, "SAMPLE", 1)
    driver = drive(user, backlog=3 * DAY)
    long_ago = time.time() - 30 * DAY
    user.add("Lists", mail("too old", date=long_ago), mail("sample", date=long_ago), date=long_ago)
    user.add("Lists", mail("recent"))
    assert driver.poll() == ["sample", "recent"]
    user.add("Lists", mail("new", date=long_ago))
    user.renumber("Lists")
    assert driver.poll() == ["new"]


def test_old_mail_with_a_wrong_date_is_not_taken_for_recent(maildir, drive):
    maildir.add("Lists", mail("future", date=time.time() + DAY), date=time.time() - 30 * DAY)
    assert drive(maildir, backlog=3 * DAY).poll() == []


def test_a_lot_comes_in_parts_and_none_is_lost_when_storing_fails(user, drive, monkeypatch):
    monkeypatch.setattr(reader, "BATCH_MESSAGES", 2)
    driver = drive(user)
    titles = list("abcdefg")
    user.add("Lists", *map(mail, titles))
    assert driver.step().more
    assert len(driver.source.poll(driver.poll_cursor).items) == 2  # and never stored
    assert offered(driver) == ["c", "d"]
    driver.restart()
    driver.poll()
    assert [item.title for item in driver.items.values()] == titles
    assert {item.mail.location for item in driver.items.values()} == {""}


def test_bad_mail_is_reported_once_and_blocks_nothing(user, drive, monkeypatch):
    monkeypatch.setattr(messages, "MAX_MESSAGE_BYTES", 1000)
    driver = drive(user)
    user.add("Lists", mail("huge", "word " * 300), b"\x89PNG junk\r\n", mail("fine"))
    assert driver.poll() == ["fine"]
    user.add("Lists", mail("next"))
    assert driver.poll() == ["next"]
    huge, junk = driver.warnings
    assert '("huge"): it is larger than' in huge
    assert "no mail headers" in junk


def test_a_message_that_cannot_be_fetched_is_reported_once_and_read_later(maildir, drive):
    driver = drive(maildir)
    (maildir.path("Lists") / "new" / "1.host").symlink_to(maildir.root / "elsewhere")
    maildir.add("Lists", mail("fine"))
    assert [driver.poll() for _ in range(4)] == [["fine"], [], [], []]
    assert len(driver.warnings) == 1
    (maildir.root / "elsewhere").write_bytes(mail("late"))
    assert driver.poll() == ["late"]


def test_own_output_and_votes_are_no_items(user, drive):
    token = "abcdefghij234567"
    user.add("Lists", mail("item", x_newsfilterd_delivery=token), mail(f"Re: Digest [nf-{token}]"))
    assert drive(user).poll() == []


@pytest.mark.parametrize("folder", ["Sent Messages", "Gesendet"])
def test_each_folder_of_sent_mail_counts(dovecot, drive, folder):
    dovecot.add("Sent", mail("from the laptop"))
    dovecot.add(folder, mail("from the phone"))
    dovecot.add("Projects/Sent", mail("from a stranger"))
    driver = drive(dovecot)
    for word in ("the-laptop", "the-phone", "a-stranger"):
        dovecot.add("Lists", mail(word, from_="b@x", in_reply_to=f"<from-{word}@example.com>"))
    involved = [title for title in driver.poll() if driver.item(title).mail.involves_user]
    assert involved == ["the-laptop", "the-phone"]


def test_replies_in_the_user_s_threads_involve_the_user(user, drive):
    driver = drive(user, backlog=3 * DAY)
    user.add("Lists", mail("old post", from_=user.address), date=time.time() - 30 * DAY)
    driver.poll()
    user.add("Sent", mail("sent", from_="alias@example.org", references="<root@x>"))
    user.add(
        "Lists",
        mail("answer", in_reply_to="<sent@example.com>"),
        mail("same thread", references="<root@x> <other@x>"),
        mail("late answer", in_reply_to="<old-post@example.com>"),
        mail("post", from_="Me <alias@example.org>"),
        mail("answer to post", in_reply_to="<post@example.com>"),
        mail("other thread", in_reply_to="<other@x>"),
    )
    involved = [title for title in driver.poll() if driver.item(title).mail.involves_user]
    assert involved == ["answer", "same thread", "late answer", "answer to post"]
