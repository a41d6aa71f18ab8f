from datetime import datetime, time
from zoneinfo import ZoneInfo

import pytest

from newsfilterd.api import Trouble
from newsfilterd_plugins.sinks.digest import DigestOptions
from newsfilterd_plugins.sinks.digest.schedule import parse_days, parse_time
from tests.digest.rig import BERLIN, DAY, HOUR, Rig, moment, story, titles


def rig_at(tmp_path, start, zone=BERLIN, **options):
    return Rig(tmp_path, moment(start, zone), zone, directory=tmp_path / "out", **options)


def run(rig, start, end):
    """Keep the machine on, with news every half hour. Return the local times of the digests."""
    zone = rig.context.timezone
    times = []
    for rig.now in range(int(moment(start, zone)), int(moment(end, zone)), HOUR // 2):
        rig.cycle(story(f"s{rig.now}"))
        if not rig.outbox:
            times.append(f"{datetime.fromtimestamp(rig.now, zone):%d %H:%M}")
    return times


@pytest.mark.parametrize(
    ("zone", "at", "start", "end", "expected"),
    [
        ("Europe/Berlin", "02:30", "03-27", "03-30", ["27 02:30", "28 03:30", "29 02:30"]),
        ("Europe/Berlin", "02:30", "10-29", "11-01", ["29 02:30", "30 02:30", "31 02:30"]),
        ("America/Santiago", "23:30", "04-02", "04-05", ["02 23:30", "03 23:30", "04 23:30"]),
        ("America/Santiago", "00:00", "09-04", "09-07", ["04 00:00", "05 01:00", "06 00:00"]),
    ],
)
def test_one_digest_a_day_on_the_nights_that_clocks_change(
    tmp_path, zone, at, start, end, expected
):
    rig = rig_at(tmp_path, f"2027-{start}", ZoneInfo(zone), at=at)
    assert run(rig, f"2027-{start}", f"2027-{end}") == expected
    assert len(rig.saved()) == 3


def test_only_on_the_chosen_days(tmp_path):
    rig = rig_at(tmp_path, "2027-01-03", days=("Mon", "thursday"))
    assert run(rig, "2027-01-03", "2027-01-12") == ["04 07:00", "07 07:00", "11 07:00"]


def test_missed_digests_go_out_once_and_the_usual_time_returns(tmp_path):
    rig = rig_at(tmp_path, "2027-01-04")
    assert run(rig, "2027-01-04", "2027-01-05") == ["04 07:00"]
    assert run(rig, "2027-01-08 05:00", "2027-01-10") == ["08 05:00", "09 07:00"]
    assert run(rig, "2027-01-12 15:00", "2027-01-14") == ["12 15:00", "13 07:00"]


def test_a_laptop_that_is_always_off_at_the_time_gets_a_digest_each_day(tmp_path):
    rig = rig_at(tmp_path, "2027-01-04", at="22:00")
    run(rig, "2027-01-04 21:00", "2027-01-04 23:00")
    days = [run(rig, f"2027-01-0{day} 09:00", f"2027-01-0{day} 17:00") for day in (6, 7, 8)]
    assert days == [["06 09:00"], ["07 09:00"], ["08 09:00"]]


@pytest.mark.parametrize("wrong", ["2028-06-01", "2026-06-01", "1970-01-02"])
def test_a_spell_of_wrong_time_neither_repeats_nor_silences_the_digest(tmp_path, wrong):
    rig = rig_at(tmp_path, "2027-01-04")
    assert run(rig, "2027-01-04 06:00", "2027-01-04 09:00") == ["04 07:00"]
    assert len(run(rig, f"{wrong} 08:00", f"{wrong} 10:00")) <= 1
    assert run(rig, "2027-01-04 06:00", "2027-01-06 09:00") == ["05 07:00", "06 07:00"]


def test_a_digest_by_hand_does_not_cancel_the_days_own(tmp_path):
    rig = rig_at(tmp_path, "2027-01-04 05:00")
    rig.send(story("early"))
    assert run(rig, "2027-01-04 05:00", "2027-01-05") == ["04 07:00"]


def test_an_empty_digest_goes_out_once_a_week_with_the_closest_rejects(tmp_path):
    rig = rig_at(tmp_path, "2027-01-04 07:00")
    rig.past.broken = [Trouble("blog", "404 Not Found", rig.now)]
    for day in range(16):
        rig.past.rejects.append(story(f"r{day}", kind="suggestion", seen=rig.now - 1))
        rig.cycle()
        rig.now += DAY
    first, second = rig.saved()
    assert first.message["Subject"] == "Digest for Mon 11 Jan: a quiet week"
    assert second.message["Subject"] == "Digest for Mon 18 Jan: a quiet week"
    assert titles(second) == [f"Story r{day}" for day in range(8, 13)]
    assert "7 items were filtered out" in second.text
    assert "blog has not worked since Mon 4 Jan" in second.text


@pytest.mark.parametrize(
    ("text", "expected"),
    [("7:05", time(7, 5)), ("07.30", time(7, 30)), ("6:30 PM", time(18, 30)), ("12am", time(0))],
)
def test_times_as_people_write_them(text, expected):
    assert parse_time(text) == expected


@pytest.mark.parametrize(
    ("days", "expected"),
    [("weekdays", {0, 1, 2, 3, 4}), ("Sat - Mon, wed", {5, 6, 0, 2}), (("Tues", "su"), {1, 6})],
)
def test_days_as_people_write_them(days, expected):
    assert parse_days(days) == expected


@pytest.mark.parametrize(
    "options",
    [{"at": "24:00"}, {"at": "13pm"}, {"days": ()}, {"days": "1-5"}, {"to": "a@b.org\nBcc: c@d"}],
)
def test_a_bad_option_is_named(tmp_path, options):
    with pytest.raises(ValueError, match=f"`{next(iter(options))}`"):
        DigestOptions(directory=tmp_path, **options)
