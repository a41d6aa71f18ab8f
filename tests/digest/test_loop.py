"""The digest as a user meets it: the real program, a feed, SMTP and IMAP."""

import re
import subprocess
from xml.sax.saxutils import escape

import pytest

from tests.digest.rig import reply, titles

KERNEL = "kernel scheduler filesystem patch memory driver btrfs latency"
SPORT = "football league striker goal season coach transfer stadium"


def feed(entries):
    items = "".join(
        f"<item><title>{escape(title)}</title><link>https://example.org/{number}</link>"
        f"<description>{text}</description></item>"
        for number, (title, text) in enumerate(entries)
    )
    return f'<rss version="2.0"><channel><title>The Paper</title>{items}</channel></rss>'


def about(subject, number):
    words = subject.split()
    words = words[number % 8 :] + words[: number % 8]
    title = f"{' '.join(words[:3]).capitalize()} {number}"
    return title, " ".join([*words[:6], *(f"{words[0]}{number}x{n}" for n in range(3))])


@pytest.fixture
def mail(imap, smtp_server):
    return smtp_server(imap)


def configure(home, url, mail, profile):
    sink = '[sinks.daily]\ntype = "digest"\naccount = "home"\nat = "00:00"\n'
    home.configure(f'feeds = ["{url}"]\n{mail.toml()}\n[profiles.news]\n{profile}\n{sink}')


def test_a_reply_changes_what_is_delivered(home, web, imap, mail):
    old = [about(subject, n) for n in range(6) for subject in (KERNEL, SPORT)]
    configure(home, web.serve("/feed", feed(old)), mail, "")
    home.cycle()
    [digest] = mail.received
    numbers = {title: str(number) for number, title in enumerate(titles(digest), 1)}
    liked, disliked = ([t for t, _ in old[start::2] if t in numbers] for start in (0, 1))
    assert liked and disliked
    votes = [", ".join(numbers[title] for title in group) for group in (liked, disliked)]
    quote = re.sub("(?m)^", "> ", digest.text)
    imap.add("INBOX", digest.raw, reply(digest, "More: {}\nless {}\n\n".format(*votes) + quote))

    new = [about(KERNEL, 7), about(SPORT, 7)]
    web.serve("/feed", feed(old + new))
    configure(home, web.url("/feed"), mail, "explore = 0")
    home.cycle()
    decisions = {decision["title"]: decision for decision in home.decisions()}
    assert {title: d["feedback"] for title, d in decisions.items() if d["feedback"]} == (
        dict.fromkeys(liked, "more") | dict.fromkeys(disliked, "less")
    )
    assert [decisions[title]["accepted"] for title, _ in new] == [True, False]

    assert len(mail.received) == 1
    home.run("digest")
    assert titles(mail.received[1]) == [new[0][0]]
    assert "Noted, more like" in mail.received[1].text


def test_451_is_retried_with_the_same_message_id(home, web, mail):
    configure(home, web.serve("/feed", feed([about(KERNEL, 1)])), mail, 'classifier = "all"')
    mail.fail("DATA", "451 Try later")
    assert "451 Try later" in home.cycle(status=1).stderr
    home.cycle()
    home.cycle()
    assert [attempt.raw for attempt in mail.attempts] == [mail.received[0].raw] * 2


def test_5xx_is_reported_and_not_retried_in_a_loop(home, web, mail):
    configure(home, web.serve("/feed", feed([about(KERNEL, 1)])), mail, 'classifier = "all"')
    mail.fail("MAIL", "553 Not your address")
    assert "553 Not your address" in home.cycle(status=1).stderr
    home.cycle(status=None)
    assert mail.logins == 1
    assert "553 Not your address" in home.run("status", status=1).stdout
    home.run("digest")
    assert titles(mail.received[0]) == [about(KERNEL, 1)[0]]


def test_a_kill_before_the_servers_answer_repeats_the_very_same_mail(home, web, mail):
    configure(home, web.serve("/feed", feed([about(KERNEL, 1)])), mail, 'classifier = "all"')
    with subprocess.Popen(home.command("run", "--once"), stderr=subprocess.DEVNULL) as process:
        mail.hook = lambda raw: (process.kill(), process.wait())
    mail.hook = None
    home.cycle()
    home.cycle()
    first, second = mail.received
    assert first.raw == second.raw


def test_a_preview_shows_every_part_and_overwrites_nothing_in_use(home):
    entries = [about(KERNEL, number) for number in range(600)]
    (home.path / "feed.xml").write_text(feed(entries))
    sink = '[sinks.daily]\ntype = "digest"\ndirectory = "out"\nat = "00:00"\n'
    profile = '[profiles.news]\nclassifier = "all"\n'
    home.configure(profile + sink)
    home.cycle()  # uses up today's turn
    home.configure(f'feeds = ["feed.xml"]\n{profile}{sink}')
    home.cycle()
    home.run("digest", "--preview", home.path / "next.html")
    page = (home.path / "next.html").read_text()
    assert "part 2 of" in page and page.count("<body>") == 1
    assert all(f">{title}<" in page for title, _ in entries)
    for target in (home.config, home.data / "newsfilterd.db", home.data / "newsfilterd.db-wal"):
        assert "in use" in home.run("digest", "--preview", target, status=2).stderr
