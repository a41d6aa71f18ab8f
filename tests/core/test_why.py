"""What `why`, `list` and the deliveries themselves say about a decision."""

import pytest

SPACE = "telescope galaxy astronomers orbit comet"
SPORT = "striker league goal coach match"
LEARNING = ["logistic", "alpha-beta", "knn", "chi2-bayes"]
TOPICS = f'topics.space.about = "{SPACE}"\ntopics.sport.about = "{SPORT}"\n'


def filler(count, start=0):
    return [f"word{n % 31} word{n % 37} word{n % 41} word{n}x" for n in range(start, start + count)]


def profile(classifier, name="news"):
    return f'[profiles.{name}]\nclassifier = "{classifier}"\nabout = "{SPACE}"\nexplore = 0\n'


def why(world, title):
    """All but the lines that only name the item."""
    return world.run("why", world.record(title)["id"]).stdout.partition("\n\n")[2]


@pytest.mark.parametrize("classifier", LEARNING)
def test_why_the_mail_and_the_digest_name_the_deciding_word(world, classifier):
    sinks = (
        '[sinks.mail]\ntype = "folder"\nmaildir = "data/Maildir"\n'
        '[sinks.daily]\ntype = "digest"\ndirectory = "digests"\n'
    )
    world.configure(profile(classifier) + sinks)
    world.publish("Tonight", text=SPACE)
    world.publish(SPORT, *filler(100))
    world.cycle()
    heading, reason, words, *_ = map(str.strip, why(world, "Tonight").splitlines())
    assert heading.startswith("news: accepted")
    assert set(words.removeprefix("For: ").split(", ")) == set(SPACE.split())
    assert reason.startswith("Matches ") and reason.split()[1].strip(",") in SPACE
    [mail] = [mail for mail in world.mail() if mail["Subject"] == "Tonight"]
    assert reason in mail.get_body(["plain"]).get_content()
    world.run("digest")
    assert any(reason in page.read_text() for page in (world.path / "digests").glob("*.html"))
    assert "Its score was too low" in why(world, SPORT)


def test_why_says_once_that_all_accepts_everything(world):
    world.configure(profile("all"))
    world.publish(SPORT)
    world.cycle()
    assert why(world, SPORT).count("accepts everything") == 1


@pytest.mark.parametrize("classifier", LEARNING)
def test_why_works_after_another_profile_has_renewed_the_statistics(world, classifier):
    quiet, busy = profile(classifier, "quiet"), profile(classifier, "busy")
    world.configure(f'{quiet}sources = ["a"]\n{busy}sources = ["b"]\n', feeds="ab")
    world.publish(SPACE, *filler(40))
    world.cycle()
    world.publish(*filler(200, 100), feed="b")
    world.cycle()
    assert "telescope" in why(world, SPACE)


def test_why_gives_the_topic_as_corrected(world):
    world.configure(profile("alpha-beta") + TOPICS)
    world.publish(SPACE, *filler(20))
    world.cycle()
    assert "accepted as space" in why(world, SPACE)
    assert why(world, SPACE).count("% like your description") == 1
    world.move(SPACE, "news.space", "news.sport")
    world.cycle()
    assert "accepted as sport" in why(world, SPACE)


def test_an_item_waits_under_per_day_until_it_is_disliked(world):
    world.configure(profile("alpha-beta") + "per_day = 1\n" + TOPICS)
    second = f"{SPACE} horoscope"
    world.publish(SPACE, second, *filler(20))
    world.cycle()
    assert (world.record(SPACE)["waiting"], world.record(second)["waiting"]) == (False, True)
    assert "waiting" in world.run("list", "--search", "horoscope").stdout
    assert "waiting for room under per_day" in why(world, second)

    world.vote("less", second)
    assert world.cycle(hours_later=24).delivered == 0
    assert world.record(second)["topic"] is None
    assert "news: rejected, score" in why(world, second)
    assert "disliked it while it waited" in why(world, second)
