"""Feeds through the installed program."""

import json
import time

from tests.feeds.documents import rss, story
from tests.feeds.test_pages import ARTICLE
from tests.support.web import Reply

PROFILE = '[profiles.news]\nclassifier = "all"\n'


def follow(home, urls, options=""):
    tables = [f'[sources.{k}]\ntype = "feed"\nurl = "{v}"\n{options}\n' for k, v in urls.items()]
    home.configure(PROFILE + "".join(tables))


def titles(home):
    return sorted(row["title"] for row in home.decisions("--accepted"))


def test_broken_feeds_are_named_spare_the_rest_and_recover(home, web):
    broken = {
        "hanging": web.handle("/1", lambda _: web.stopped.wait() and Reply(status=None)),
        "huge": web.serve("/2", (bytes(2**20) for _ in range(200))),
        "garbled": web.serve("/3", "<html>Oops"),
        "missing": web.url("/4"),
    }
    urls = broken | {"fine": web.serve("/5", rss(story(5)))}
    follow(home, urls)
    home.config.write_text(home.config.read_text().replace('/1"\n', '/1"\ntimeout = "2s"\n'))
    output = home.cycle(status=1).stderr
    assert [name for name in broken if name not in output] == []
    assert titles(home) == ["Story 5"]
    for number in range(1, 5):
        web.serve(f"/{number}", rss(story(number)))
    follow(home, urls)
    home.cycle()
    assert titles(home) == [f"Story {number}" for number in range(1, 6)]


def test_a_feed_resumes_after_three_cycles_without_a_network(home, web):
    follow(home, {"a": web.serve("/", rss(story(1)))})
    web.stop()
    for _ in range(3):
        home.cycle(status=1)
    web.start()
    home.cycle()
    assert titles(home) == ["Story 1"]


def test_a_host_is_left_alone_across_runs_for_as_long_as_it_asks(home, web):
    pauses, times = iter(["0", "0.1", "6"]), []

    def busy(request):
        times.append(time.time())
        pause = next(pauses, None)
        return Reply("", 429, {"Retry-After": pause}) if pause else Reply(rss(story(1)))

    follow(home, {"a": web.handle("/", busy)})
    for _ in range(3):
        time.sleep(0.1)
        home.cycle(status=1)
    resumes = time.time() + 6
    home.cycle(status=None)
    time.sleep(max(resumes - time.time(), 0))
    home.cycle()
    assert times[3] - times[2] >= 6
    assert titles(home) == ["Story 1"]


def test_full_text_is_fetched_once_and_its_failure_loses_nothing(home, web):
    stories = story(1, link=web.serve("/1", ARTICLE)), story(2, link=web.url("/2"))
    follow(home, {"a": web.serve("/", rss(*stories))}, "full_text = true")
    home.cycle()
    web.serve("/", rss(*stories) + "\n")
    home.cycle()
    assert (titles(home), len(web.hits("/1"))) == (["Story 1", "Story 2"], 1)
    found = json.loads(home.run("list", "--json", "--search", "balances").stdout)
    assert [row["title"] for row in found] == ["Story 1"]
