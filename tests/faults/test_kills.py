import itertools
import random
import shutil

from tests.service.rig import EVERYTHING


def test_a_kill_on_either_side_of_a_commit_loses_and_repeats_nothing(world):
    assert world.kill_at_commits(step=5) > 8  # the benchmark tries every one
    world.audit()


def test_a_kill_in_the_very_first_run_loses_and_repeats_nothing(world):
    [feed, _] = world.feeds
    feed.publish(2)
    world.home.configure(f'{feed.toml()}{EVERYTHING}[sinks.d]\ntype = "digest"\ndirectory = "data"')
    for moment in itertools.count(step=3):
        shutil.rmtree(world.home.data, ignore_errors=True)
        if world.run(commit=moment) is not None:
            break
        assert world.run() == 0, world.log
        [digest] = world.home.data.glob("*.html")
        assert all(title in digest.read_text() for title in feed.titles)
    assert moment > 10


def test_kills_at_random_times_lose_and_repeat_nothing(world):
    world.kill_at_random(8, random.Random(7))
    world.audit()
