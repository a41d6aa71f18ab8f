import json
import mailbox
import os
import re
import subprocess

import pytest

from tests.support.cli import PROGRAM

SPACE = "telescope galaxy astronomers orbit comet"
SILENT = '[profiles.news]\nclassifier = "alpha-beta"\nexplore = 0\n'


@pytest.fixture
def seen(world):
    world.configure(SILENT)
    world.publish(SPACE, "Café owners are running scared", "東京で大雪")
    world.publish("Compilers", text="All about C++ templates")
    world.cycle()
    return world


def test_list_has_the_documented_fields_newest_first(seen):
    first, *_ = records = seen.listed()
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00", first["published"])
    assert first.items() >= {
        "profile": "news",
        "source": "a",
        "title": "Compilers",
        "url": "https://a.example/a-3",
        "accepted": False,
        "reason": "classifier",
        "score": 0.0,
        "topic": None,
        "feedback": None,
    }.items()  # fmt: skip
    assert json.loads(seen.run("list", "--json", "--limit", "2").stdout) == records[:2]
    assert first["id"] in seen.run("list").stdout


@pytest.mark.parametrize(
    ("words", "titles"),
    [
        ("TEMPLATE", ["Compilers"]),
        ("c++", ["Compilers"]),
        ("cafe run", ["Café owners are running scared"]),
        ("astro*", [SPACE]),
        ('"galaxy astronomers"', [SPACE]),
        ('"astronomers galaxy"', []),
        ("東京", ["東京で大雪"]),
        ('NOT (" OR title:', []),
        ("", []),
    ],
)
def test_search_takes_words_and_never_syntax(seen, words, titles):
    assert seen.titles("--search", words) == titles


def test_more_delivers_a_rejected_item_once_and_teaches_the_profile(seen):
    seen.vote("more", SPACE)
    seen.vote("more", SPACE)
    seen.publish(f"{SPACE} again")
    seen.cycle()
    assert sorted(mail["Subject"] for mail in seen.mail()) == [SPACE, f"{SPACE} again"]
    assert f"“{SPACE}”, which you liked" in seen.run("why", seen.listed()[0]["id"]).stdout


def test_the_latest_vote_counts_and_undo_leaves_no_trace(seen):
    for kind, standing in [("more", "more"), ("less", "less"), ("more", "more"), ("undo", None)]:
        seen.vote(kind, SPACE)
        assert seen.record(SPACE)["feedback"] == standing
    seen.publish(f"{SPACE} again")
    seen.cycle()
    assert seen.record(f"{SPACE} again")["score"] == 0


def test_a_file_of_ones_own_is_an_example_and_is_not_delivered(seen):
    (seen.path / "note.md").write_text("# Sourdough\n\nyeast flour starter oven")
    seen.run("more", seen.path / "note.md")
    seen.publish("Sourdough yeast flour starter")
    seen.cycle()
    assert [mail["Subject"] for mail in seen.mail()] == ["Sourdough yeast flour starter"]
    [delivered] = (seen.home.data / "Maildir/.News.news/new").iterdir()
    seen.run("less", delivered)
    assert seen.record("Sourdough yeast flour starter")["feedback"] == "less"


def test_one_bad_id_records_no_vote_at_all(seen):
    result = seen.run("more", seen.record(SPACE)["id"], "zzzzzz", status=2)
    assert "no item has the id 'zzzzzz'" in result.stderr
    assert seen.record(SPACE)["feedback"] is None


def test_a_vote_goes_to_the_profiles_that_delivered_or_must_name_one(world):
    world.configure(SILENT + 'always = ["comet"]\n' + SILENT.replace("news", "other"))
    world.publish(SPACE, "Gardening")
    world.cycle()
    world.vote("less", SPACE)
    assert [r["profile"] for r in world.listed() if r["feedback"]] == ["news"]
    assert "--profile" in world.run("more", world.listed()[0]["id"], status=2).stderr


def test_a_renamed_profile_keeps_its_judgements_even_if_told_late(seen):
    seen.vote("more", SPACE)
    seen.cycle()
    seen.configure(SILENT.replace("news", "sky"))
    seen.cycle()
    assert 'renamed_from = "news"' in seen.run("check").stdout
    seen.configure(SILENT.replace("news", "sky") + 'renamed_from = "news"')
    seen.publish(f"{SPACE} again")
    assert seen.cycle().delivered == 1
    assert "warning" not in seen.run("check").stdout
    seen.move(f"{SPACE} again", "sky", "Less")
    seen.cycle()
    assert [r["feedback"] for r in seen.listed("--profile", "sky", "--accepted")] == [
        "less",
        "more",
    ]


def demo(tmp_path, *feeds):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    output = subprocess.check_output([*PROGRAM, "demo", *feeds], env=environment, text=True)
    [maildir] = tmp_path.glob("newsfilterd-demo-*/Maildir")
    assert str(maildir) in output
    return output, mailbox.Maildir(maildir)


def test_the_demo_learns_from_its_moves(tmp_path):
    output, _ = demo(tmp_path)
    delivered = re.findall(r"^delivered +(\S+) +(.*)", output, re.MULTILINE)
    rejected = re.findall(r"^filtered out +(\S+)", output, re.MULTILINE)
    assert len(delivered) == 4
    assert all(re.search("Linux|kernel|Telescope|planets", title) for _, title in delivered)
    # The order of the votes moves a score a little, so none may be near the bar.
    assert max(map(float, rejected)) < 0.13 < 0.23 < min(float(score) for score, _ in delivered)


def test_the_demo_on_ones_own_feeds_leaves_no_vote_behind(world, web, tmp_path):
    world.publish(SPACE, "Gardening", "Cooking")
    _, maildir = demo(tmp_path, web.serve("/feed", (world.path / "a.json").read_bytes()))
    assert [len(maildir.get_folder(f"News.{name}")) for name in ("news", "More")] == [3, 0]
