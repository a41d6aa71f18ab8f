import json
import os
import pty
import subprocess

import pytest

from newsfilterd.testing.classifiers import THEMES


def test_json_for_the_adaptive_protocol_needs_no_config(home, files):
    run = home.run("evaluate", files.write(), "--classifier", "all", "--topic", "chess", "--json")
    result = json.loads(run.stdout)
    [topic] = result["topics"]
    assert (topic["name"], topic["delivered"]) == ("chess", [i["id"] for i in files.items[30:]])
    assert result["mean"] == {"t11su": 0, "precision": pytest.approx(1 / 6), "recall": 1}
    assert not home.data.exists()


def test_tracking_gives_accuracy_in_place_of_the_mean(home, files):
    files.tasks["protocol"] = "tracking"
    arguments = "evaluate", files.write(), "--classifier", "knn", "--option", "k=5"
    result = json.loads(home.run(*arguments, "--json").stdout)
    right = [id for t in result["topics"] for id in t["delivered"] if id.startswith(t["name"])]
    assert set(result) == {"topics", "accuracy"}
    assert 0.5 < result["accuracy"] == len(right) / 150
    assert f"accuracy {result['accuracy']:.3f}" in home.run(*arguments).stdout


def test_progress_shows_only_on_a_terminal_and_stays_out_of_the_json(home, files):
    arguments = "evaluate", files.write(), "--classifier", "all", "--json"
    piped = home.run(*arguments)
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as terminal:
        printed = subprocess.check_output(home.command(*arguments), stderr=theirs, text=True)
        os.close(theirs)
        assert b"150/150" in terminal.read(4096)
    assert (printed, piped.stderr) == (piped.stdout, "")


def test_the_table_has_a_row_for_each_topic_and_the_mean(home, files):
    habits = "--judged", "0.5", "--delay", "10", "--likes-only", "--seeds", "1", "--drop-interest"
    table = home.run("evaluate", files.write(), "--batch", "10", *habits).stdout
    assert [line.split()[0] for line in table.splitlines()[2:]] == [*THEMES, "mean"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--classifier knm", "knm"),
        ("--classifier alpha-beta --option alpha=1.5", "alpha"),
        ("--classifier alpha-beta --option beta=nan", "beta"),
        ("--classifier knn --option alpha=0.1", "alpha"),
        ("--classifier chi2-bayes --option decay=steep", "decay"),
        ("--option k", "KEY=VALUE"),
        ("--judged nan", "--judged"),
        ("--batch 0", "--batch"),
        ("--topic golf", "no topic 'golf'"),
        ("--history", "cannot be combined"),
    ],
)
def test_bad_usage_is_named(home, files, arguments, message):
    assert message in home.run("evaluate", files.write(), *arguments.split(), status=2).stderr
