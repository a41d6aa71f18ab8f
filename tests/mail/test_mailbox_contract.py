"""What every mailbox does, on a Maildir and on each kind of IMAP server."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from newsfilterd.api import NewsfilterdError, messages
from newsfilterd_plugins.mail.mailbox import INBOX, MissingFolder, Outgoing
from tests.mail.helpers import mail, subjects

LISTS = ("Lists",)


def refs(mailbox, folder):
    return list(mailbox.scan(folder).starred)


def settled_stamp(mailbox, folder):
    """Return a stamp once the mailbox vouches that nothing has changed since."""
    stamp = None
    for _ in range(300):
        listing = mailbox.scan(folder, stamp)
        if listing is None:
            return stamp
        stamp = listing.stamp
        time.sleep(0.02)
    pytest.fail("the folder is listed again although nothing changes")


def test_folders_are_created_subscribed_and_listed(user, mailbox):
    root = mailbox.locate("Gelöscht & alt")
    child = mailbox.child(root, "example.com/100%")
    for folder in (root, child, child, mailbox.locate("Gelöscht & alter")):
        mailbox.create(folder)
    assert child == ("Gelöscht & alt", "example_com_100_")
    assert mailbox.folders(root) == [root, child]
    assert INBOX in mailbox.folders()
    assert {"Gelöscht & alt", "/".join(child)} <= user.folders(subscribed=True)


def test_names_mean_the_same_everywhere(user, mailbox):
    user.add("Lists/lkml", mail("one"))
    user.create("Sent")
    assert list(mailbox.marked("sent")) == [("Sent",)]
    assert mailbox.locate("inbox") == INBOX
    assert len(refs(mailbox, mailbox.locate("Lists/lkml"))) == 1


def test_a_missing_folder_is_named(mailbox):
    assert mailbox.folders(("Nowhere",)) == []
    with pytest.raises(MissingFolder, match="Nowhere"):
        mailbox.scan(("Nowhere",))


def test_reading_changes_nothing(user, mailbox):
    user.add("Lists", mail("one", x_long="a\r\n b"), mail("two"))
    user.add("Lists", mail("three"), flags=["\\Flagged"])
    user.add("Lists", mail("four"), flags=["\\Deleted"])
    before = user.snapshot("Lists")

    starred = mailbox.scan(LISTS).starred
    assert list(starred.values()) == [False, False, True]
    one, two, _ = starred
    assert mailbox.headers(LISTS, [one, two], ["Subject", "x-long"]) == {
        one: {"subject": "one", "x-long": "a b"},
        two: {"subject": "two"},
    }
    assert dict(mailbox.fetch(LISTS, [two])) == {two: mail("two")}
    assert user.snapshot("Lists") == before


def test_a_scan_sees_every_change_at_once_and_refs_outlast_flags(user, mailbox):
    user.add("Lists", mail("one"), mail("two"), mail("three"))
    one, two, three = refs(mailbox, LISTS)
    for change, expected in [
        (lambda: user.flag("Lists", "two"), {one: False, two: True, three: False}),
        (lambda: user.flag("Lists", "one", "\\Deleted"), {two: True, three: False}),
        (lambda: user.delete("Lists", "three"), {two: True}),
    ]:
        stamp = settled_stamp(mailbox, LISTS)
        change()
        assert mailbox.scan(LISTS, stamp).starred == expected
    stamp = settled_stamp(mailbox, LISTS)
    user.delete("Lists", "two")
    user.add("Lists", mail("five"), flags=["\\Flagged"])
    (five,) = mailbox.scan(LISTS, stamp).starred
    assert five not in (one, two, three)


def test_messages_that_are_gone_or_renumbered_are_left_out(user, mailbox):
    user.add("Lists", mail("one"), mail("two"))
    one, two = refs(mailbox, LISTS)
    user.delete("Lists", "one")
    user.flag("Lists", "two", "\\Seen")
    mailbox.scan(INBOX)
    assert list(dict(mailbox.fetch(LISTS, [one, two]))) == [two]

    user.renumber("Lists")
    assert not {one, two} & set(refs(mailbox, LISTS))
    assert mailbox.headers(LISTS, [one, two], ["subject"]) == {}
    mailbox.move(LISTS, [one, two], INBOX)
    assert subjects(user, "Lists") == ["two"]


def test_appended_mail_is_unread_and_keeps_its_date(user, mailbox):
    now = time.time()
    mailbox.create(LISTS)
    old = Outgoing(mail("old", "Grüße").replace(b"\r\n", b"\n"), now - 10 * 86400)
    assert mailbox.append(LISTS, [old, Outgoing(mail("new"), now)]) == refs(mailbox, LISTS)
    stored = [(bool(flags), raw.splitlines()) for _, flags, raw in user.snapshot("Lists")]
    assert stored == [(False, old.raw.splitlines()), (False, mail("new").splitlines())]
    assert mailbox.since(LISTS, now - 60) == refs(mailbox, LISTS)[1:]


def test_a_move_keeps_flags_and_purges_nothing_else(user, mailbox):
    user.add("INBOX", mail("stays"))
    user.add("INBOX", mail("goes"), flags=["\\Flagged"])
    user.add("INBOX", mail("marked as deleted"), flags=["\\Deleted"])
    stays, goes, marked = user.snapshot("INBOX")
    with pytest.raises(NewsfilterdError):
        mailbox.move(INBOX, refs(mailbox, INBOX)[1:], LISTS)
    assert user.snapshot("INBOX") == [stays, goes, marked]

    mailbox.create(LISTS)
    mailbox.move(INBOX, refs(mailbox, INBOX)[1:], LISTS)
    assert user.snapshot("INBOX") == [stays, marked]
    assert [moved[1:] for moved in user.snapshot("Lists")] == [goes[1:]]


def test_an_oversized_message_is_not_loaded(user, mailbox, monkeypatch):
    monkeypatch.setattr(messages, "MAX_MESSAGE_BYTES", 1000)
    user.add("Lists", mail("large", "word " * 300), mail("small"))
    large, small = refs(mailbox, LISTS)
    assert dict(mailbox.fetch(LISTS, [large, small])) == {large: None, small: mail("small")}


def test_threads_share_a_mailbox(mailbox):
    def work(name):
        mailbox.create((name,))
        mailbox.append((name,), [Outgoing(mail(f"{name} {n}"), time.time()) for n in range(5)])
        found = mailbox.headers((name,), refs(mailbox, (name,)), ["subject"])
        return [fields["subject"] for fields in found.values()]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, "abcd")) == [[f"{c} {n}" for n in range(5)] for c in "abcd"]
