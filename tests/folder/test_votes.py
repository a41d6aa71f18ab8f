"""The feedback table, and the ways in which clients move mail."""

import re

import pytest

from tests.folder.world import profile
from tests.mail.helpers import mail


@pytest.mark.parametrize("seen_first", [True, False])
def test_every_row_of_the_table(any_world, seen_first):
    world = any_world
    world.deliver(1, 2, 3, 4, 5, 6, 7, 8)
    world.deliver(9, profile="watch", topic="rust")
    if seen_first:
        assert world.read() == []
    world.move(1, "linux", "More")
    world.copy(2, "linux", "More")
    world.star(3, "linux")
    world.move(4, "linux", "Less")
    world.move(5, "linux", "music")
    world.user.flag("News/linux", "Story 6.", "\\Seen")
    world.archive(7, "linux")
    world.delete(8, "linux")
    world.move(9, "watch/rust", "watch/go")
    world.user.add("News/linux", mail("Mine"))
    assert world.read() == [
        "less 4 linux",
        "less 5 linux",
        "more 1 linux",
        "more 2 linux",
        "more 3 linux",
        "more 5 music",
        "more Mine linux",
        "topic 9 watch/go",
    ]
    assert world.read() == []

    world.move(1, "More", "linux")
    world.move(4, "Less", "linux")
    world.delete(2, "More")
    world.archive(3, "linux")
    assert world.read() == ["undo 1 linux", "undo 4 linux"]
    assert world.read() == []


# Each step is what the user does between two readings, and the votes that the second one finds.
STORIES = {
    "less beats more": [("copy linux More, copy linux Less", "less linux"), ("delete Less", "")],
    "less beats a star": [("move linux Less", "less linux"), ("star Less", "")],
    "a change of mind": [("move linux More", "more linux"), ("move More Less", "less linux")],
    "a starred item back from Less is liked again": [
        ("star linux", "more linux"),
        ("move linux Less", "less linux"),
        ("move Less linux", "more linux"),
    ],
    "a starred item back from More stays liked": [
        ("star linux, move linux More", "more linux"),
        ("move More linux", ""),
    ],
    "the copy in More is moved back": [
        ("copy linux More", "more linux"),
        ("move More linux", "undo linux"),
    ],
    "half a move to More": [("copy linux More", "more linux"), ("delete linux", "")],
    "half a move to another profile": [
        ("copy linux music", "more music"),
        ("", ""),
        ("delete linux", "less linux"),
    ],
    "half a move back": [
        ("move linux More", "more linux"),
        ("copy More linux", ""),
        ("delete More", "undo linux"),
    ],
    "half a move from Less to More": [
        ("move linux Less", "less linux"),
        ("copy Less More", ""),
        ("delete Less", "more linux"),
    ],
    "half a move, and no reading for a day": [
        ("copy linux music", "more music"),
        ("wait, delete linux", "less linux"),
    ],
    "a copy whose original is archived later": [
        ("copy linux music", "more music"),
        ("wait", ""),
        ("archive linux", ""),
        ("move music Less", "less music"),
    ],
    "a copy out of More, which is emptied later": [
        ("move linux More", "more linux"),
        ("copy More linux", ""),
        ("wait", ""),
        ("delete More", ""),
    ],
    "a copy whose original is archived soon": [
        ("copy linux music", "more music"),
        ("archive linux", ""),
        ("move music Less", "less music"),
    ],
    "copied and archived at once": [("copy linux music, archive linux", "more music")],
    "a copy whose original goes to the trash": [
        ("copy linux music", "more music"),
        ("move linux Trash", ""),
    ],
    "a copy out of More, whose original is archived": [
        ("move linux More", "more linux"),
        ("copy More linux", ""),
        ("archive More", ""),
    ],
    "a copy out of Less, whose original is archived at once": [
        ("move linux Less", "less linux"),
        ("copy Less linux, archive Less", ""),
    ],
    "a copy that is deleted again": [("copy linux music", "more music"), ("delete music", "")],
    "back from the archive with its star": [
        ("star linux", "more linux"),
        ("archive linux", ""),
        ("unarchive linux", ""),
    ],
    "from More by way of the archive": [
        ("move linux More", "more linux"),
        ("archive More", ""),
        ("unarchive linux", ""),
    ],
    "from the archive to Less": [("archive linux", ""), ("unarchive Less", "less linux")],
    "votes follow the item to its new profile": [
        ("move linux music", "less linux, more music"),
        ("move music More", "more music"),
        ("move More Less", "less music"),
        ("move Less music", "undo music"),
        ("move music linux", "less music, more linux"),
    ],
    "moved and starred at once": [("star linux, move linux music", "less linux, more music")],
    "into a topic of another profile": [
        ("move linux watch/go", "less linux, more watch, topic watch/go"),
        ("move watch/go More", "more watch"),
        ("move More watch/go", "topic watch/go, undo watch"),
        ("move watch/go Less", "less watch"),
        ("move Less watch/rust", "topic watch/rust, undo watch"),
        ("move watch/rust watch", ""),
    ],
    "a folder of the user's own is an archive": [("move linux Keep", ""), ("star Keep", "")],
}


@pytest.mark.parametrize("seen_first", [True, False])
@pytest.mark.parametrize("story", STORIES)
def test_story(world, story, seen_first):
    world.deliver(1)
    if seen_first:
        assert world.read() == []
    for actions, expected in STORIES[story]:
        for action in filter(None, actions.split(", ")):
            verb, *folders = action.split()
            if verb == "wait":
                world.time += 86400
            else:
                getattr(world, verb)(1, *folders)
        assert ", ".join(world.read()).replace(" 1 ", " ") == expected, actions


def test_unstarring_is_no_vote_and_starring_again_is(world):
    world.deliver(1)
    world.star(1, "linux")
    assert world.read() == ["more 1 linux"]
    [raw] = world.user.messages("News/linux").values()
    world.delete(1, "linux")
    world.user.add("News/linux", raw)
    assert world.read() == []
    world.star(1, "linux")
    assert world.read() == ["more 1 linux"]


def test_a_move_whose_original_is_only_marked_as_deleted(world):
    world.deliver(1)
    world.read()
    world.copy(1, "linux", "music")
    world.user.flag("News/linux", "Story 1.", "\\Deleted")
    assert world.read() == ["less 1 linux", "more 1 music"]


def test_renumbered_folders_repeat_no_vote_and_hide_none(world):
    world.deliver(1, 2, 3)
    world.move(1, "linux", "More")
    world.user.add("News/linux", mail("Mine"))
    world.read()
    world.move(2, "linux", "Less")
    for folder in ("linux", "More", "Less"):
        world.user.renumber(f"News/{folder}")
    assert world.read() == ["less 2 linux"]


def test_a_client_that_strips_custom_headers(world):
    world.deliver(1, 2, profile="watch", topic="rust")
    for raw in world.user.messages("News/watch/rust").values():
        world.user.add("Archive", re.sub(rb"X-Newsfilterd-.*\n", b"", raw))
    for number in (1, 2):
        world.delete(number, "watch/rust")
    world.unarchive(1, "Less")
    world.unarchive(2, "watch/rust")
    assert world.read() == ["less 1 watch"]
    world.move(1, "Less", "watch/rust")
    world.move(2, "watch/rust", "watch/go")
    assert {"undo 1 watch", "topic 2 watch/go"} <= set(world.read())


def test_one_message_under_many_labels_votes_once(world):
    world.deliver(1)
    world.user.copy("News/linux", "Story 1.", "All Mail")
    world.copy(1, "linux", "More")
    for folder in ("linux", "More"):
        world.star(1, folder)
    assert world.read() == ["more 1 linux"]


@pytest.mark.parametrize("mirror", ["All Mail", "[Gmail]/Alle Nachrichten", "Everything"])
def test_a_folder_that_shows_all_mail_is_no_archive(dovecot, make_world, mirror):
    world = make_world(dovecot)
    world.deliver(1, 2)
    world.user.copy("News/linux", "Story 1.", mirror)
    world.archive(2, "linux")
    world.move(1, "linux", "music")
    assert world.read() == ["less 1 linux", "more 1 music"]


@pytest.mark.parametrize("system", ["[Gmail]", "[Google Mail]"])
def test_archiving_the_original_of_a_copy_on_gmail_is_no_vote(world, system):
    """There, archiving only takes a label away."""
    world.deliver(1, 2, 3)
    world.user.copy("News/linux", "Story", f"{system}/Alle Nachrichten")
    world.move(2, "linux", "More")
    world.read()
    world.copy(1, "linux", "music")
    world.copy(2, "More", "linux")
    assert world.read() == ["more 1 music"]
    world.delete(1, "linux")
    world.delete(2, "More")
    assert world.read() == []
    world.move(1, "music", "Less")
    world.move(3, "linux", "music")
    assert world.read() == ["less 1 music", "less 3 linux", "more 3 music"]


def test_own_mail_whose_original_lies_in_the_inbox_can_be_moved_on(world):
    world.user.add("INBOX", mail("Mine"))
    world.user.copy("INBOX", "Mine", "News/linux")
    assert world.read() == ["more Mine linux"]
    world.user.move("News/linux", "Mine", "News/music")
    assert world.read() == ["less Mine linux", "more Mine music"]


def test_the_users_own_mail(world):
    world.read()
    world.user.add("News/More", mail("Good", "Worth reading."))
    world.user.add("News/Less", mail("Bad"))
    world.user.add("News/watch/go", mail("Gopher", message_id=None))
    assert world.read() == [
        "less Bad None",
        "more Good None",
        "more Gopher watch",
        "topic Gopher watch/go",
    ]
    [good] = [vote for vote in world.votes if vote.item.title == "Good"]
    assert (good.item_id, good.item.text) == ("", "Worth reading.")
    assert good.item.keys

    world.user.move("News/watch/go", "Gopher", "News/Less")
    world.user.move("News/More", "Good", "News/music")
    assert world.read() == ["less Gopher watch", "more Good music"]
    world.user.move("News/Less", "Gopher", "News/watch/go")
    assert world.read() == ["more Gopher watch"]


def test_own_mail_in_less_is_for_the_only_profile_that_delivers_here(local):
    local.configure(profile("linux"), profile("music", sinks=("chat",)))
    local.user.add("News/Less", mail("Bad"))
    assert local.read() == ["less Bad linux"]


def test_notices_and_digests_never_vote(local):
    local.deliver(1, kind="notice", profile="")
    local.user.move("News", "Story 1.", "News/More")
    local.user.add("News/linux", mail("Digest [nf-abcdefghijklmnop]"))
    assert local.read() == []


def test_a_file_that_is_no_mail_is_reported_once_and_blocks_nothing(local, caplog):
    local.user.add("News/linux", b"\xff\x00 no mail", mail("Mine"))
    assert local.read() == ["more Mine linux"]
    assert local.read() == []
    assert caplog.text.count("a mail in News/linux cannot be learned from") == 1
