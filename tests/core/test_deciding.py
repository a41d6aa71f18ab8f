from collections import Counter

import pytest

DAY = 86400
ALL = '[profiles.news]\nclassifier = "all"\n'
SPACE = "telescope galaxy astronomers orbit comet"
SPORT = "striker league goal coach match"


def noise(count, start=0):
    return [f"word{n}a word{n}b word{n}c word{n}d" for n in range(start, start + count)]


def neighbours(name="news", **settings):
    settings = {"classifier": '"alpha-beta"', "explore": 0} | settings
    return f"[profiles.{name}]\n" + "".join(f"{key} = {value}\n" for key, value in settings.items())


@pytest.mark.parametrize(
    ("backlog", "delivered"),
    [("3d", ["fresh"]), (None, ["fresh"]), ("all", ["fresh", "stale"]), ("none", [])],
)
def test_backlog_limits_only_a_first_poll(world, backlog, delivered):
    world.configure(ALL, backlog=backlog)
    world.publish("stale", age=4 * DAY)
    world.publish("fresh", age=DAY)
    world.cycle()
    assert world.titles("--accepted") == delivered
    assert {record["reason"] for record in world.listed("--rejected")} <= {"backlog"}
    world.publish("late", age=9 * DAY)
    assert world.cycle().delivered == 1


def test_a_feed_without_dates_floods_nobody(world):
    world.configure(ALL, backlog="3d")
    world.publish(*noise(50), age=None)
    world.cycle()
    assert world.titles("--accepted") == noise(50)[:-6:-1]


def test_a_new_profile_or_sink_gets_only_later_items(world):
    world.configure(ALL)
    world.publish("early")
    world.cycle()
    sinks = "".join(
        f'[sinks.{name}]\ntype = "folder"\nmaildir = "{path}"\n'
        for name, path in [("renamed", "data/Maildir"), ("second", "other")]
    )
    world.configure(ALL + ALL.replace("news", "new") + sinks)
    assert world.cycle().delivered == 0
    world.publish("later")
    assert world.cycle().delivered == 2
    assert len(list(world.path.glob("**/.News.*/new/*"))) == 1 + 4


def test_one_profiles_votes_change_nothing_for_another(world):
    world.configure(neighbours("a", about=f'"{SPACE}"') + neighbours("b", about=f'"{SPACE}"'))
    world.publish(f"{SPACE} horoscope", *noise(20))
    world.cycle()
    world.run("less", "--profile", "a", world.listed("--accepted")[0]["id"])
    world.publish(f"{SPACE} horoscope venus")
    world.cycle()
    latest = {record["profile"]: record["accepted"] for record in world.listed()[:2]}
    assert latest == {"a": False, "b": True}


@pytest.mark.parametrize("suffix", [".txt", ".MD", ".html", ".eml"])
def test_a_profile_starts_from_example_files(world, suffix):
    (world.path / "liked").mkdir()
    wrapped = {".html": f"<p>{SPACE}</p>", ".eml": f"Content-Type: text/html\n\n<b>{SPACE}</b>"}
    (world.path / "liked" / f"one{suffix}").write_text(wrapped.get(suffix, SPACE))
    world.configure(neighbours(examples=["liked/*"]))
    world.publish(SPACE, SPORT)
    world.cycle()
    assert world.titles("--accepted") == [SPACE]
    assert f"your example one{suffix}" in world.run("why", world.record(SPACE)["id"][:6]).stdout


@pytest.mark.parametrize("classifier", ["logistic", "alpha-beta", "knn", "chi2-bayes", "all"])
def test_topics_sort_what_is_accepted_and_a_move_corrects_them(world, classifier):
    world.configure(
        neighbours(classifier=f'"{classifier}"', always=["today"])
        + f'[profiles.news.topics.space]\nabout = "{SPACE}"\n'
        + f'[profiles.news.topics.sport]\nabout = "{SPORT}"\n'
    )
    rocket = "today rocket launch booster capsule pad goal"
    world.publish(f"today {SPACE}", f"today {SPORT}", rocket, *noise(20))
    world.cycle()
    assert world.record(f"today {SPORT}")["topic"] == "sport"
    assert [mail["Subject"] for mail in world.mail("news.space")] == [f"today {SPACE}"]
    topic = world.record(rocket)["topic"]
    world.move(rocket, f"news.{topic}" if topic else "news", "news.space")
    world.publish("today rocket launch booster capsule")
    world.cycle()
    assert world.record(rocket)["topic"] == "space"
    assert world.record("today rocket launch booster capsule")["topic"] == "space"


def test_new_profiles_share_thirty_suggestions_a_day_spread_over_their_sources(world):
    world.configure("[profiles.one]\n[profiles.two]", feeds="abc")
    world.publish(*noise(100))
    world.publish(*noise(10, 100), feed="b")
    world.publish(*noise(2, 200), feed="c")
    assert world.cycle().delivered == 30
    offered = world.listed("--accepted", "--profile", "one")
    assert {record["reason"] for record in offered} == {"explore"}
    assert sorted(Counter(record["source"] for record in offered).values()) == [2, 6, 7]
    world.publish(*noise(40, 300))
    assert world.cycle(hours_later=1).delivered == 0
    world.publish(*noise(40, 400))
    assert world.cycle(hours_later=23).delivered == 30


def test_a_taught_profile_is_offered_near_misses_and_strangers(world):
    world.configure(neighbours(explore=3))
    liked = [f"{SPACE} {n}" for n in noise(10)]
    world.publish(*liked, *noise(10, 50))
    world.cycle()
    world.vote("more", *liked)
    near = [f"comet {' '.join(noise(5, n))}" for n in (100, 200, 300)]
    world.publish(*near, *noise(30, 400))
    world.cycle(hours_later=50)
    suggested = [r["title"] for r in world.listed()[:33] if r["reason"] == "explore"]
    assert sorted(title in near for title in suggested) == [False, True, True]


@pytest.mark.parametrize(("backlog", "delivered"), [(None, 1), ("3d", 0), ("none", 0)])
def test_a_first_run_on_quiet_feeds_delivers_unless_told_not_to(world, backlog, delivered):
    world.configure('[profiles.news]\nnever = ["advert"]', backlog=backlog)
    world.publish("An old post", "An old advert", age=90 * DAY)
    assert world.cycle().delivered == delivered
    assert world.cycle().delivered == 0


def test_suggestions_go_only_where_they_can_be_answered(world, web):
    world.configure(f'[sinks.hook]\ntype = "webhook"\nurl = "{web.serve("/hook")}"')
    world.publish(*noise(3))
    world.cycle()
    assert (web.requests, world.titles("--accepted")) == ([], [])


def test_per_day_keeps_the_best_and_not_the_earliest(world):
    world.configure(neighbours(about=f'"{SPACE}"', per_day=2, always=["urgent"]))
    fair, good = [[f"{SPACE} {' '.join(noise(k, n))}" for n in range(0, 30, 10)] for k in (2, 1)]
    world.publish(*fair, good[0], good[1], "urgent", *noise(100, 100))
    world.cycle()
    assert set(world.titles("--accepted")) == {good[0], good[1], "urgent"}

    world.publish(f"{SPACE} rare")
    world.publish(f"{SPACE} word900a word900b word900c word900d word900e")
    assert world.cycle(hours_later=5).delivered == 1  # it beats all of the day's
    assert world.record(f"{SPACE} rare")["accepted"]

    assert world.cycle(hours_later=19).delivered == 1
    assert world.titles("--accepted")[0].endswith("word900e")
    world.cycle(hours_later=20)
    world.cycle(hours_later=48)
    assert sum(title in fair for title in world.titles("--accepted")) == 1


def test_mail_reaches_a_webhook_only_if_the_profile_names_it(world, web):
    for part in ("new", "cur", "tmp"):
        (world.path / "inbox" / part).mkdir(parents=True)
    (world.path / "inbox/new/1").write_text("From: a@b.example\nSubject: Private\n\nHello")
    world.configure(
        '[sources.m]\ntype = "maildir"\npath = "inbox"\n'
        f'[sinks.hook]\ntype = "webhook"\nurl = "{web.serve("/hook")}"\n'
        '[profiles.feeds_only]\nclassifier = "all"\nsinks = ["hook"]\n'
        '[profiles.unnamed]\nclassifier = "all"\nsources = ["m"]\n'
        '[profiles.named]\nclassifier = "all"\nsources = ["m"]\nsinks = ["hook"]\n'
    )
    world.cycle()
    [request] = web.requests
    assert b'"named"' in request.body


def test_what_waits_under_per_day_keeps_its_markup(world):
    world.configure(ALL + "per_day = 1", keep_text="1h")
    world.publish("one", "two", "three", content_html="<p>Some <em>stress</em></p>")
    for _ in range(3):
        world.cycle(hours_later=25)
    pages = [mail.get_body(["html"]).get_content() for mail in world.mail()]
    assert ["<em>stress</em>" in page for page in pages] == [True] * 3
