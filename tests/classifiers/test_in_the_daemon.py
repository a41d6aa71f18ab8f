"""The classifiers as a user meets them: a feed, a Maildir and the commands."""

import json
import random

import pytest

from newsfilterd.testing.classifiers import THEMES


class Feed:
    def __init__(self, web):
        self.web, self.entries, self.chance = web, [], random.Random(0)
        self.url = self.publish()

    def publish(self, *themes):
        for theme in themes:
            words = " ".join(self.chance.sample(THEMES[theme].split(), 6))
            n = len(self.entries)
            self.entries.append({"id": f"{n}", "title": f"{theme} {n}", "content_text": words})
        body = json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": self.entries})
        return self.web.serve("/feed.json", body, headers={"Content-Type": "application/feed+json"})


def themes_in(folder):
    heads = (path.read_text().partition("Subject: ")[2] for path in folder.glob("new/*"))
    return {head.split()[0] for head in heads}


@pytest.mark.parametrize(
    "classifier",
    [
        '"logistic"',
        '"alpha-beta"',
        '"knn"',
        '"chi2-bayes"',
        '{ type = "chi2-bayes", adapt = "confident" }',
    ],
)
def test_topics_are_sorted_and_a_move_corrects_them(home, web, classifier):
    feed = Feed(web)
    home.configure(f"""
        feeds = ["{feed.url}"]
        [profiles.watch]
        classifier = {classifier}
        explore = 0
        always = ["title:sailing"]
        topics.os.about = "{THEMES["kernel"]}"
        topics.fun.about = "{THEMES["baking"]}"
    """)
    mail = home.data / "Maildir"
    feed.publish(*list(THEMES) * 4)
    home.cycle()
    assert themes_in(mail / ".News.watch.os") == {"kernel"}
    assert themes_in(mail / ".News.watch.fun") == {"baking"}
    assert themes_in(mail / ".News.watch") == {"sailing"}
    liked = next(d for d in home.decisions() if d["title"].startswith("kernel"))
    assert "kernel" in home.run("why", liked["id"]).stdout.replace(liked["title"], "")

    for path in (mail / ".News.watch").glob("new/*"):
        path.rename(mail / ".News.watch.fun" / "new" / path.name)
    feed.publish("sailing")
    home.cycle()
    assert home.decisions()[0]["topic"] == "fun"


def test_history_compares_the_classifiers_once_there_are_enough_votes(home, web):
    feed = Feed(web)
    home.configure(f'feeds = ["{feed.url}"]\n[profiles.news]\nclassifier = "all"')
    assert "Too few judgements" in home.run("evaluate", "--history").stdout

    def vote(command, theme):
        decisions = [d for d in home.decisions() if not d["feedback"]]
        home.run(command, *(d["id"] for d in decisions if d["title"].startswith(theme)))

    feed.publish(*list(THEMES) * 20)
    home.cycle()
    vote("more", "kernel")
    [likes_only] = json.loads(home.run("evaluate", "--history", "--json").stdout)["profiles"]
    assert (likes_only["likes"], likes_only["ranked_against"]) == (20, "stream")
    assert min(trial["ranking"] for trial in likes_only["classifiers"]) > 0.75  # chance is 0.5

    vote("less", "baking")
    table = home.run("evaluate", "--history", "--classifier", "knn", "--option", "k=1").stdout
    assert "news: 20 liked, 20 disliked" in table
    assert all(name in table for name in ("logistic", "alpha-beta", "chi2-bayes", "knn k=1"))
