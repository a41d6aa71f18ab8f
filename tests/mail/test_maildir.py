"""What is particular to Maildirs."""

import os
import threading
import time

import pytest

from newsfilterd.api import NewsfilterdError
from newsfilterd_plugins.mail.mailbox import INBOX, Outgoing
from newsfilterd_plugins.mail.maildir import MaildirMailbox
from newsfilterd_plugins.mail.maildir_files import create, root_of
from tests.mail.helpers import mail


def test_what_is_written_is_private(tmp_path):
    mailbox = MaildirMailbox(tmp_path / "deep" / "Maildir")
    mailbox.create(("News",))
    mailbox.append(("News",), [Outgoing(mail("one"), time.time())])
    assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}


def test_a_failed_append_leaves_nothing_behind(maildir, connect, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(NewsfilterdError, match="No space left"):
        connect(maildir).append(INBOX, [Outgoing(mail("one"), time.time())])
    assert not list(maildir.root.glob("*/*"))


def test_a_scan_that_races_with_a_mail_client_drops_nothing(maildir, connect):
    names = {f"{n:05}.{'x' * 80}" for n in range(1500)}
    for name in names:
        (maildir.root / "new" / name).touch()

    def mark_as_read_and_starred():
        for old, new in [("new/{}", "cur/{}:2,S"), ("cur/{}:2,S", "cur/{}:2,FS")]:
            for name in names:
                os.rename(maildir.root / old.format(name), maildir.root / new.format(name))

    client = threading.Thread(target=mark_as_read_and_starred)
    client.start()
    mailbox = connect(maildir)
    while True:
        assert mailbox.scan(INBOX).starred.keys() == names
        if not client.is_alive():
            break


def test_mbsync_s_uid_is_no_part_of_a_ref_and_stays_behind_in_a_move(maildir, connect):
    mailbox = connect(maildir)
    (maildir.root / "new" / "1.host").write_bytes(mail("one"))
    (ref,) = mailbox.scan(INBOX).starred
    (maildir.root / "new" / "1.host").rename(maildir.root / "cur" / "1.host,U=7:2,S")
    assert dict(mailbox.fetch(INBOX, [ref])) == {ref: mail("one")}
    mailbox.create(("Later",))
    mailbox.move(INBOX, [ref], ("Later",))
    ((file, flags, _),) = maildir.snapshot("Later")
    assert (flags, "U=" in file.name) == ("S", False)


def test_odd_files_block_nothing(maildir, connect):
    (maildir.root / "new" / "directory").mkdir()
    (maildir.root / "new" / "dangling").symlink_to("nowhere")
    (maildir.root / "new" / ".DS_Store").touch()
    (maildir.root / "new" / os.fsdecode(b"z\xe9\n")).write_bytes(mail("one"))
    mailbox = connect(maildir)
    ((ref, raw),) = mailbox.fetch(INBOX, list(mailbox.scan(INBOX).starred))
    assert (ref.isprintable(), raw) == (True, mail("one"))


def test_names_are_in_modified_utf7_where_dovecot_serves_the_tree(maildir, connect):
    (maildir.root / "dovecot-uidlist").touch()
    mailbox = connect(maildir)
    mailbox.create(("Gelöscht & alt",))
    assert (maildir.root / ".Gel&APY-scht &- alt" / "cur").is_dir()
    assert ("Gelöscht & alt",) in mailbox.folders()


@pytest.mark.parametrize(
    ("maildirs", "root"),
    [
        (["INBOX", "[Gmail].Sent Mail"], "."),
        (["Lists/lkml", "Inbox", "Sent"], "."),
        (["inbox", "delivered"], "inbox"),
        (["work", "work/.Sent", "INBOX", "Sent"], "work"),
        (["work/.Lists", "work"], "work"),
    ],
)
def test_a_path_is_one_folder_of_a_tree_only_where_that_shows(tmp_path, maildirs, root):
    for name in maildirs:
        create(tmp_path / name)
    assert root_of(tmp_path / maildirs[0]) == tmp_path / root


def test_a_tree_of_plain_subdirectories_keeps_its_layout(tmp_path):
    for part in ("cur", "new", "tmp"):
        (tmp_path / "Inbox" / part).mkdir(parents=True)
    mailbox = MaildirMailbox(tmp_path)
    mailbox.create(mailbox.locate("Lists/example.com"))
    assert (tmp_path / "Lists" / "example.com" / "new").is_dir()
    assert mailbox.folders() == [INBOX, ("Lists", "example.com")]
    assert mailbox.scan(mailbox.locate("inbox")).starred == {}
