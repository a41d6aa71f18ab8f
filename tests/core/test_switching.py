"""Changing a profile's classifier."""

import random
from itertools import count

from newsfilterd.config import load_config
from newsfilterd.runtime import Runtime
from newsfilterd.testing.classifiers import THEMES

ALL = '[profiles.news]\nclassifier = "all"\n'


def told_scores(world, name="news"):
    with Runtime(load_config(world.home.config)) as runtime:
        training = runtime.models.training(runtime.config.profiles[name])
    return [d.score is not None for d in (*training.examples, *training.unjudged)]


def test_someone_who_starred_under_all_is_not_flooded_by_the_default(world):
    chance, numbers = random.Random(0), count()

    def publish(rounds):
        for theme in list(THEMES) * rounds:
            words = chance.sample(THEMES[theme].split(), 3)
            words += [f"w{chance.randrange(300)}x" for _ in range(12)]
            world.publish(f"{theme} {next(numbers)}", text=" ".join(words))
        world.cycle()
        return world.listed()[: rounds * len(THEMES)]

    world.configure(ALL)
    wanted = [record["id"] for record in publish(40) if record["title"].startswith("kernel")]
    world.run("more", *chance.sample(wanted, 12))
    world.configure("[profiles.news]\nexplore = 0\n")
    delivered = [record["title"].split()[0] for record in publish(10) if record["accepted"]]
    assert delivered.count("kernel") >= 8
    assert len(delivered) - delivered.count("kernel") <= 3


def test_a_classifier_is_told_only_its_own_scores_even_after_a_rename(world):
    world.configure(ALL)
    world.publish("comet orbit", "striker goal")
    world.cycle()
    world.vote("more", "comet orbit")
    assert told_scores(world) == [True, True]
    knn = '[profiles.{}]\nclassifier = "knn"\nexplore = 0\n'
    world.configure(knn.format("news"))
    assert told_scores(world) == [False, False]
    world.publish("comet orbit again")
    world.cycle()
    assert told_scores(world) == [False, False, True]
    world.configure(knn.format("sky") + 'renamed_from = "news"')
    assert told_scores(world, "sky") == [False, False, True]
