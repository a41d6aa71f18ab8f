"""The whole loop, through the installed program."""

import pytest

from tests.mail.helpers import mail, subjects
from tests.support.maildir import MaildirUser

WORDS = {
    "kernel": "kernel scheduler patch filesystem driver latency linux memory",
    "cooking": "recipe butter flour oven simmer garlic dinner sauce",
}


def feed(numbers):
    entries = (
        f"<item><guid>{kind}{n}</guid><title>On {kind} no{n}.</title>"
        f"<description>{' '.join((words.split() * 2)[n % 8 :][:6])} {kind}{n}</description></item>"
        for n in numbers
        for kind, words in WORDS.items()
    )
    return f'<rss version="2.0"><channel><title>Mixed</title>{"".join(entries)}</channel></rss>'


@pytest.fixture
def set_up(home, imap_user):
    def set_up(kind, rest):
        if kind == "maildir":
            user = MaildirUser(home.path / "Maildir")
            sink = '[sinks.out]\ntype = "folder"\nmaildir = "Maildir"\n'
        else:
            user = imap_user(kind)
            sink = user.toml() + '[sinks.out]\ntype = "folder"\naccount = "home"\n'
        (home.path / "feed.xml").write_text(feed(range(6)))
        home.configure('feeds = ["feed.xml"]\n' + sink + rest)
        return user

    return set_up


def feedback(home):
    return {(d["title"], d["profile"]): d["feedback"] for d in home.decisions() if d["feedback"]}


@pytest.mark.parametrize("kind", ["maildir", "flat", "prefix", "no-move"])
def test_moves_change_later_decisions(home, set_up, kind):
    user = set_up(kind, '[profiles.mine]\nclassifier = "alpha-beta"\n')
    home.cycle()
    assert len(user.messages("News/mine")) == 12
    for number in range(5):
        user.move("News/mine", f"On kernel no{number}.", "News/More")
        user.move("News/mine", f"On cooking no{number}.", "News/Less")
    (home.path / "feed.xml").write_text(feed(range(9)))
    home.cycle()
    chosen = {d["title"] for d in home.decisions() if d["accepted"] and d["reason"] == "classifier"}
    assert chosen
    assert chosen <= {f"On kernel no{number}." for number in (6, 7, 8)}
    assert sorted(feedback(home).values()) == ["less"] * 5 + ["more"] * 5
    assert chosen <= set(subjects(user, "News/mine"))


def test_a_mail_left_in_more_does_not_overrule_undo(home, set_up):
    user = set_up("maildir", '[profiles.a]\nclassifier = "all"\n[profiles.b]\nexplore = 0\n')
    home.cycle()
    user.move("News/a", "On kernel no1.", "News/More")
    user.move("News/a", "On cooking no1.", "News/b")
    user.add("News/b", mail("Mine"))
    home.cycle()
    lasting = {
        ("On cooking no1.", "a"): "less",
        ("On cooking no1.", "b"): "more",
        ("Mine", "b"): "more",
    }
    assert feedback(home) == lasting | {("On kernel no1.", "a"): "more"}
    home.run("undo", next(d["id"] for d in home.decisions() if d["title"] == "On kernel no1."))
    user.renumber("News/More")
    home.cycle()
    assert feedback(home) == lasting


def test_a_move_between_topic_folders_corrects_the_topic(home, set_up):
    topics = "".join(f'[profiles.a.topics.{k}]\nabout = "{words}"\n' for k, words in WORDS.items())
    user = set_up("maildir", '[profiles.a]\nclassifier = "all"\n' + topics)
    home.cycle()
    user.move("News/a/kernel", "On kernel no1.", "News/a/cooking")
    home.cycle()
    [moved] = [d for d in home.decisions() if d["title"] == "On kernel no1."]
    assert (moved["topic"], moved["feedback"]) == ("cooking", None)


def test_votes_in_the_folders_outlive_a_restore(home, set_up):
    user = set_up("maildir", '[profiles.a]\nclassifier = "all"\n')
    home.cycle()
    home.run("backup", home.path / "backup.db")
    (home.path / "feed.xml").write_text(feed(range(7)))
    home.cycle()
    user.move("News/a", "On kernel no1.", "News/More")
    user.move("News/a", "On cooking no6.", "News/Less")
    home.cycle()
    home.run("restore", home.path / "backup.db")
    home.cycle()
    assert feedback(home) == {("On kernel no1.", "a"): "more", ("On cooking no6.", "a"): "less"}
    assert len(user.messages("News/a")) == 12
