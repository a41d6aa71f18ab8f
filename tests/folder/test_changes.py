"""Feedback while the config, the database or the mailbox changes under it."""

import json
import shutil
import subprocess

import pytest

from newsfilterd.api import NewsfilterdError
from newsfilterd_plugins.feedback import folders
from tests.folder.world import profile
from tests.mail.helpers import mail
from tests.support.maildir import MaildirUser


def test_a_renamed_profile_keeps_its_mail_and_folders(world):
    world.deliver(1, 2, 3, 4)
    world.move(1, "linux", "More")
    world.read()
    world.deliver(5)
    world.configure(profile("kernel", renamed_from="linux"), profile("music"))
    assert world.read() == []
    for number in (2, 5):
        world.move(number, "linux", "kernel")
    assert world.read() == []
    world.move(1, "More", "kernel")
    world.move(2, "kernel", "Less")
    world.star(3, "linux")
    world.move(4, "linux", "music")
    expected = ["less 2 kernel", "less 4 kernel", "more 3 kernel", "more 4 music", "undo 1 kernel"]
    assert world.read() == expected


def test_renaming_a_folder_and_its_profile_with_no_link_is_no_vote(local):
    local.deliver(1, 2)
    local.read()
    local.user.path("News/linux").rename(local.user.path("News/kernel"))
    local.configure(profile("kernel"))
    assert local.read() == []
    local.move(1, "kernel", "Less")
    assert local.read() == ["less 1 kernel"]


def test_a_removed_profile_or_topic_gets_no_votes(local):
    local.deliver(1, 2)
    local.deliver(3, 4, profile="watch", topic="rust")
    local.read()
    local.configure(profile("watch", topics=("go",)))
    assert local.read() == []
    local.move(1, "linux", "More")
    local.star(2, "linux")
    local.move(3, "watch/rust", "Less")
    local.move(4, "watch/rust", "watch/go")
    assert local.read() == ["less 3 watch", "topic 4 watch/go"]


def test_a_deleted_folder_is_no_vote_and_comes_back(local):
    local.deliver(1)
    local.move(1, "linux", "More")
    local.read()
    shutil.rmtree(local.user.path("News/More"))
    assert local.read() == []
    assert "News/More" in local.user.folders()


@pytest.mark.parametrize("had_a_cursor", [True, False])
def test_a_restored_database_regains_the_votes_in_the_folders(world, had_a_cursor):
    world.deliver(1)
    world.read()
    backup = (world.cursor if had_a_cursor else None, dict(world.deliveries))
    world.deliver(2, 3, kind="suggestion", html='<p>Lost <a href="/w">words</a>.</p>')
    world.move(1, "linux", "More")
    world.move(2, "linux", "Less")
    world.read()

    world.cursor, world.deliveries = backup
    assert world.read() == ["less 2 linux", "more 1 linux"]
    lost, known = sorted(world.votes, key=lambda vote: vote.kind)
    assert known.item is None
    assert (lost.item.title, lost.item.text) == ("Story 2.", "Lost words.")
    assert (lost.item.url, lost.item.publisher) == ("https://example.org/2", "Example Gazette")


def when_listed(world, folder, action):
    """Act once, just after a folder is next listed."""
    [mailbox] = (shared for shared in world.shared.values() if hasattr(shared, "scan"))
    scan = mailbox.scan

    def scan_then_act(scanned, stamp=None):
        listing = scan(scanned, stamp)
        if scanned == ("News", folder):
            mailbox.scan = scan
            action()
        return listing

    mailbox.scan = scan_then_act


def test_a_move_that_slips_between_two_listings_is_still_a_move(world):
    world.deliver(1, profile="music")
    world.read()
    when_listed(world, "linux", lambda: world.move(1, "music", "linux"))
    assert world.read() == ["less 1 music", "more 1 linux"]


def test_a_message_that_leaves_while_it_is_read_votes_where_it_lands(world):
    world.deliver(1)
    world.read()
    world.move(1, "linux", "More")
    when_listed(world, "More", lambda: world.move(1, "More", "Less"))
    assert world.read() + world.read() == ["less 1 linux"]


def test_a_scan_that_is_cut_short_infers_nothing(dovecot, relay, make_world):
    proxy = relay(dovecot)
    world = make_world(dovecot)
    world.deliver(1)
    world.read()
    world.move(1, "linux", "music")
    when_listed(world, "linux", lambda: (world.close(), proxy.cut(rb"EXAMINE", answered=False)))
    with pytest.raises(NewsfilterdError):
        world.read()
    assert world.read() == ["less 1 linux", "more 1 music"]


@pytest.mark.parametrize("layout", ["flat", "no-move"])
def test_delivered_mail_is_never_downloaded_again(dovecot, imap_user, relay, make_world, layout):
    user = imap_user(layout)
    proxy = relay(user)
    world = make_world(user)
    world.deliver(*range(1, 10))
    assert world.read() == []
    cursor = world.cursor
    assert world.read() == []
    assert world.cursor == cursor
    assert b"EXAMINE" in proxy.sent
    assert b"FETCH" not in proxy.sent


def test_the_cursor_is_small_and_stops_growing(local, monkeypatch):
    monkeypatch.setattr(folders, "REMEMBERED", 50)
    local.deliver(1)
    local.star(1, "linux")
    local.read()
    local.archive(1, "linux")
    sizes = []
    for start in (100, 300, 500):
        local.deliver(*range(start, start + 200))
        local.read()
        sizes.append(len(json.dumps(local.cursor)))
        for file in local.user.messages("News/linux"):
            file.unlink()
        local.read()
    assert max(sizes) < 200 * 17 + 50 * 40 + 1000
    local.unarchive(1, "linux")
    assert local.read() == []


@pytest.mark.skipif(not shutil.which("mbsync"), reason="needs mbsync")
@pytest.mark.parametrize("sink_on", ["imap", "maildir"])
def test_moves_made_on_the_far_side_of_mbsync(dovecot, make_world, tmp_path, sink_on):
    laptop = MaildirUser(tmp_path / "Maildir")
    config, pinned = tmp_path / "mbsyncrc", tmp_path / "server.pem"
    dovecot.server.certificate.cert_chain_pems[0].write_to_path(pinned)
    config.write_text(
        f"IMAPStore far\nHost 127.0.0.1\nPort {dovecot.port}\nUser {dovecot.name}\n"
        f"Pass {dovecot.password}\nSSLType IMAPS\nCertificateFile {pinned}\n\n"
        f"MaildirStore near\nInbox {laptop.root}\nSubFolders Maildir++\n\n"
        "Channel all\nFar :far:\nNear :near:\nPatterns *\nCreate Both\nExpunge Both\nSyncState *\n"
    )

    def sync():
        subprocess.run(["mbsync", "-q", "-c", config, "all"], check=True)

    world = make_world(dovecot if sink_on == "imap" else laptop)
    world.deliver(1, 2, 3, 4)
    world.read()
    sync()
    assert world.read() == []
    other = laptop if sink_on == "imap" else dovecot
    for number, target in ((1, "More"), (2, "music")):
        other.copy("News/linux", f"Story {number}.", f"News/{target}")
        other.delete("News/linux", f"Story {number}.")
    other.flag("News/linux", "Story 3.")
    other.add("News/music", mail("Mine"))
    sync()
    expected = ["less 2 linux", "more 1 linux", "more 2 music", "more 3 linux", "more Mine music"]
    assert world.read() == expected
    sync()
    assert world.read() == []
