import gzip
import re
from codecs import BOM_UTF8

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from newsfilterd.api import ConfigError
from newsfilterd.evaluation import load_tasks
from newsfilterd.text.analysis import pack


def contents(path):
    tasks = load_tasks(path)
    return [(d.id, d.position, pack(d)) for d in tasks.documents], tasks.topics


def test_gzip_bom_crlf_and_blank_lines_change_nothing(files):
    clean = contents(files.write())
    files.tasks["stream"] = "stream.jsonl.gz"
    path = files.write()
    path.write_bytes(BOM_UTF8 + path.read_bytes())
    messy = BOM_UTF8 + files.stream.read_bytes().replace(b"\n", b"\r\n\r\n")
    path.with_name("stream.jsonl.gz").write_bytes(gzip.compress(messy))
    assert contents(path) == clean


def test_source_and_author_become_facets(files):
    files.items[0] |= {"source": "lwn", "author": "Ada", "language": "en", "text": None}
    assert [len(d.facets) for d in load_tasks(files.write()).documents[:2]] == [2, 0]


def topic(files):
    return files.tasks["topics"][1]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: f.tasks.update(stream="gone.jsonl"), "gone.jsonl is missing"),
        (lambda f: f.tasks.update(protocol="other"), "$.protocol"),
        (lambda f: f.tasks.update(start=180), "start: 180 leaves none"),
        (lambda f: f.tasks.update(topics=[]), "$.topics"),
        (lambda f: topic(f).pop("seeds"), "`seeds` - at `$.topics[1]`"),
        (lambda f: topic(f).update(name="kernel"), "topics[1] (kernel): another topic"),
        (lambda f: topic(f).update(seeds=["x"]), "topics[1] (baking): seeds: id 'x' is not in"),
        (lambda f: topic(f).update(seeds=["kernel30"]), "'kernel30' must be an item before"),
        (lambda f: topic(f).update(relevant=["chess29"]), "'chess29' must be an item from"),
        (lambda f: topic(f).update(relevant=list(range(25))), "and 15 more"),
        (lambda f: f.items[4].pop("id"), "stream.jsonl, line 5: not a valid item"),
        (lambda f: f.items[4].update(text=3), "line 5: not a valid item"),
        (
            lambda f: f.items[4].update(id="kernel0"),
            "line 5: id 'kernel0' is already used on line 1",
        ),
        (lambda f: f.items.append({"id": "x", "body": "b"}), "line 181: the item needs a title"),
    ],
)
def test_an_error_names_the_place(files, spoil, message):
    spoil(files)
    with pytest.raises(ConfigError, match=re.escape(message)):
        load_tasks(files.write())


def test_tracking_wants_each_item_in_one_topic(files):
    files.tasks["protocol"] = "tracking"
    topic(files)["relevant"].append("kernel30")
    with pytest.raises(ConfigError, match="'kernel30' is also in kernel"):
        load_tasks(files.write())


def test_a_cut_off_gzip_file_is_named(files):
    files.tasks["stream"] = "cut.gz"
    path = files.write()
    path.with_name("cut.gz").write_bytes(gzip.compress(files.stream.read_bytes())[:-50])
    with pytest.raises(ConfigError, match=r"cut\.gz, line \d+: cannot read"):
        load_tasks(path)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.binary().filter(lambda line: line.removeprefix(BOM_UTF8).strip() and b"\n" not in line))
def test_any_junk_line_is_named(files, junk):
    path = files.write()
    files.stream.write_bytes(junk + b"\n" + files.stream.read_bytes())
    with pytest.raises(ConfigError, match="line 1:"):
        load_tasks(path)
