import pytest

from newsfilterd.api import NewsfilterdError, Sent
from tests.mail.helpers import mail, subjects


@pytest.fixture
def start(drive):
    """Return a source that found `old` at its first poll, and `kept` and `dull` since."""

    def start(user):
        driver = drive(user, move_rejected_to="Later")
        user.add("Lists", mail("old"))
        driver.read(), driver.poll()
        user.add("Lists", mail("kept"), mail("dull"))
        assert driver.poll() == ["kept", "dull"]
        return driver

    return start


@pytest.fixture
def driver(user, start):
    return start(user)


def test_new_mail_is_moved_and_that_is_no_vote(user, driver):
    driver.read()
    assert driver.set_aside("dull", "old") == [Sent(), Sent()]
    assert (subjects(user, "Lists"), subjects(user, "Later")) == (["kept", "old"], ["dull"])
    assert "Later" in user.folders(subscribed=True)
    assert [driver.read(store=False), driver.read(), driver.read()] == [[], [], []]
    assert driver.context.memory.get("journal") is None


def test_moving_back_votes_once_and_is_final(user, driver):
    driver.set_aside("dull")
    user.move("Later", "dull", "Lists")
    driver.restart()
    driver.set_aside("dull", retry=True)
    assert subjects(user, "Later") == []
    assert driver.poll() == []
    assert driver.read(store=False) == driver.read() == [("more", "dull")]
    assert driver.read() == []

    user.move("Lists", "dull", "Later")
    assert driver.read() == [("undo", "dull"), ("less", "dull")]


@pytest.mark.parametrize("read_first", [True, False])
def test_mail_that_was_there_before_stays_when_moved_back(maildir, drive, read_first):
    maildir.add("Later", mail("earlier"))
    driver = drive(maildir, move_rejected_to="Later")
    driver.read(), driver.poll()
    maildir.move("Later", "earlier", "Lists")
    assert driver.poll() == ["earlier"]
    if read_first:
        driver.read()
    driver.set_aside("earlier")
    assert subjects(maildir, "Lists") == ["earlier"]


def test_moving_kept_mail_there_votes_even_before_the_next_reading(user, driver):
    user.move("Lists", "kept", "Later")
    assert driver.read() == [("less", "kept")]
    assert driver.read() == []


@pytest.mark.parametrize("halfway", ["in both", "in neither"])
def test_a_move_in_two_steps_votes_when_it_is_complete(user, driver, halfway):
    driver.set_aside("dull")
    steps = [lambda: user.add("Lists", mail("dull")), lambda: user.delete("Later", "dull")]
    first, second = steps if halfway == "in both" else reversed(steps)
    first()
    assert driver.read() == []
    second()
    assert driver.read() == [("more", "dull")]


def test_reading_archiving_deleting_and_renumbering_are_no_votes(user, driver):
    driver.set_aside("dull")
    for change in [
        lambda: user.flag("Later", "dull", "\\Seen"),
        lambda: user.renumber("Later"),
        lambda: user.renumber("Lists"),
        lambda: user.move("Lists", "kept", "Archive"),
        lambda: user.delete("Later", "dull"),
        lambda: user.add("Later", mail("never in the source")),
    ]:
        change()
        assert driver.read() == []


def test_archiving_the_original_of_a_copy_is_no_vote(user, driver):
    driver.set_aside("dull")
    user.copy("Lists", "kept", "Later")
    user.copy("Later", "dull", "Lists")
    assert driver.read() == []
    user.move("Lists", "kept", "Archive")
    user.move("Later", "dull", "Archive")
    assert driver.read() == []


def test_archiving_the_original_of_a_copy_on_gmail_is_no_vote(user, driver):
    """There, archiving only takes a label away."""
    user.copy("Lists", "example.com", "[Gmail]/All Mail")
    driver.set_aside("dull")
    user.copy("Lists", "kept", "Later")
    user.copy("Later", "dull", "Lists")
    assert driver.read() == []
    user.delete("Lists", "kept")
    user.delete("Later", "dull")
    assert driver.read() == []
    user.move("Later", "kept", "Lists")
    assert driver.read() == [("more", "kept")]


def test_a_crash_right_after_the_move_is_no_vote(user, driver, monkeypatch):
    driver.read()
    move = driver.mailbox.move

    def move_and_die(*arguments):
        move(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(driver.mailbox, "move", move_and_die)
    with pytest.raises(KeyboardInterrupt):
        driver.set_aside("dull")
    driver.restart()
    assert driver.read() == []
    user.move("Later", "dull", "Lists")
    driver.set_aside("dull", retry=True)
    assert (driver.read(), subjects(user, "Later")) == ([("more", "dull")], [])


@pytest.mark.parametrize(
    ("command", "answered", "in_source"),
    [(b"COPY", False, False), (b"COPY", True, True), (b"STORE", True, False)],
)
def test_a_move_without_move_that_is_cut_short_loses_and_doubles_nothing(
    imap_user, relay, start, command, answered, in_source
):
    user = imap_user("no-move")
    traffic = relay(user)
    driver = start(user)
    traffic.cut(command, answered=answered)
    with pytest.raises(NewsfilterdError):
        driver.set_aside("dull")
    assert driver.read() == []
    driver.set_aside("dull", retry=True)
    assert subjects(user, "Later") == ["dull"]
    assert ("dull" in subjects(user, "Lists")) == in_source
    assert driver.read() == []
    if in_source:
        user.delete("Lists", "dull")
        assert driver.read() == []
