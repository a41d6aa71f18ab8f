import pytest

from newsfilterd.api import NewsfilterdError, Retry, Sent
from newsfilterd.testing.sinks import sample_delivery
from newsfilterd_plugins.sinks.folder import FolderOptions
from tests.folder.world import profile
from tests.mail.helpers import subjects


def test_the_tree_is_there_before_the_first_delivery(any_world):
    profiles = profile("Gelöscht & alt", topics=("v1.0",)), profile("elsewhere", sinks=("chat",))
    any_world.configure(*profiles)
    any_world.read()
    any_world.deliver(1, profile="Gelöscht & alt", topic="v1.0")
    names = ["", "/More", "/Less", "/Gelöscht & alt", "/Gelöscht & alt/v1_0"]
    subscribed = any_world.user.folders(subscribed=True) - {"INBOX", "Sent"}
    assert subscribed == {f"News{name}" for name in names}
    assert any_world.read() == []


def test_check_changes_nothing(world):
    [remark] = world.sink.check()
    assert "will create News, News/More" in remark
    assert world.user.folders() <= {"INBOX", "Sent"}
    world.read()
    assert world.sink.check() == []


def test_the_root_can_lie_deeper(world):
    world.configure(profile("linux"), folder="Folders/Feeds")
    world.deliver(1)
    world.user.move("Folders/Feeds/linux", "Story 1.", "Folders/Feeds/More")
    assert world.read() == ["more 1 linux"]


def test_items_of_a_removed_profile_still_arrive(world):
    world.deliver(1, profile="former", topic="old")
    assert subjects(world.user, "News/former/old") == ["Story 1."]


def test_names_that_would_share_a_folder_are_refused(local):
    local.configure(profile("a.b"), profile("a_b"))
    with pytest.raises(NewsfilterdError, match=r"'a\.b' and profile 'a_b' would share .* News/a_b"):
        local.read()


@pytest.mark.parametrize("target", ["linux", "Less", "music", "Keep"])
def test_a_retry_finds_the_mail_anywhere_in_the_tree(world, target):
    world.deliver(1)
    if target != "linux":
        world.move(1, "linux", target)
    world.deliver(1, 2, retry=True)
    found = [title for name in {"linux", target} for title in subjects(world.user, f"News/{name}")]
    assert sorted(found) == ["Story 1.", "Story 2."]


@pytest.mark.parametrize("layout", ["flat", "no-move"])
@pytest.mark.parametrize("stored", [True, False])
def test_a_connection_lost_during_append_leaves_one_copy(
    imap_user, relay, make_world, layout, stored
):
    user = imap_user(layout)
    proxy = relay(user)
    world = make_world(user)
    proxy.cut(rb"Story 2\.", answered=stored)
    outcomes = world.sink.deliver([sample_delivery(n, profile="linux") for n in (1, 2, 3)])
    assert all(isinstance(outcome, Retry) and outcome.problem for outcome in outcomes)
    assert ("Story 2." in subjects(user, "News/linux")) == stored
    world.deliver(1, 2, 3, retry=True)
    assert subjects(user, "News/linux") == ["Story 1.", "Story 2.", "Story 3."]


def test_a_broken_folder_or_item_holds_up_no_other(local):
    local.read()
    drafts = local.user.path("News/music") / "tmp"
    drafts.rmdir()
    drafts.touch()
    broken_folder, broken_item, sound = local.sink.deliver(
        [
            sample_delivery(1, profile="music"),
            sample_delivery(2, profile="linux", published=None, seen=1e30),
            sample_delivery(3, profile="linux"),
        ]
    )
    assert ".News.music" in broken_folder.problem
    assert "cannot be written as a mail" in broken_item.problem
    assert sound == Sent()


def test_every_spelling_of_a_folder_is_one_territory(local):
    territories = set()
    for folder in ("News/Feeds", "INBOX.news.feeds", "/News/Feeds/"):
        local.configure(folder=folder)
        territories.add(local.sink.territory[1:])
    assert territories == {("news", "feeds")}


@pytest.mark.parametrize(
    ("options", "advice"), [({}, "either account"), ({"maildir": "m", "folder": "inbox"}, "News")]
)
def test_mistaken_options_come_with_advice(options, advice):
    with pytest.raises(ValueError, match=advice):
        FolderOptions(**options)
