"""Every config in the manual loads, and its plugins can be built.

A block gives whole tables, but may name accounts, sources, tags and sinks that it does not define:
stand-ins are added for those. A TOML block that is no config names its file in its first line, as
in `# pyproject.toml`.
"""

import tomllib

import pytest
import tomlkit

from newsfilterd.config import load_config
from newsfilterd.registry import factory_of
from newsfilterd.runtime import Broken, Runtime
from tests.docs.pages import PAGES, PLUGIN_GUIDE, ROOT, blocks

BLOCKS = [block for page in PAGES for block in blocks(page)]
ACCOUNT = {
    "address": "me@example.org",
    "password": "sesame",
    "imap": "imaps://mail.example.org",
    "smtp": "smtps://mail.example.org",
}


def tables_in(table):
    yield table
    for value in table.values():
        if isinstance(value, dict):
            yield from tables_in(value)


def add_stand_ins(document):
    def add(section, name, table):
        document.setdefault(section, {}).setdefault(name, table)

    for table in list(tables_in(document)):
        if "account" in table:
            add("accounts", table["account"], ACCOUNT)
    for profile in document.get("profiles", {}).values():
        for selector in profile.get("sources", ()):
            name = selector.removeprefix("-")
            if name != "feeds" and name not in document.get("feeds", ()):
                tags = [name.removeprefix("tag:")]
                add("sources", name, {"url": "https://example.org/feed", "tags": tags})
        for name in profile.get("sinks", ()):
            add("sinks", name, {"type": "webhook", "url": "https://example.org/hook"})


def load(document, directory):
    """The user's own files, which a config only names, are replaced by one that exists."""
    (directory / "own.txt").write_text("sourdough")
    for table in tables_in(document):
        if isinstance(table.get("ca_file"), str):
            table["ca_file"] = "own.txt"
        if isinstance(table.get("examples"), list):
            table["examples"] = ["own.txt"]
    path = directory / "config.toml"
    path.write_text(tomlkit.dumps(document), "utf-8")
    with Runtime(load_config(path)) as runtime:
        for links in runtime.links.values():
            for link in links.values():
                if isinstance(link.plugin, Broken):
                    link.plugin.check()  # raises the reason
        for profile in runtime.config.profiles.values():
            factory_of(profile.classifier.plugin)(profile.classifier.options)
        return runtime.config


def test_the_example_config_is_complete(tmp_path):
    document = tomllib.loads((ROOT / "config.example.toml").read_text("utf-8"))
    assert load(document, tmp_path).warnings == ()


@pytest.mark.parametrize("block", [block for block in BLOCKS if block.is_config], ids=str)
def test_a_config_block_loads(block, tmp_path, request):
    if block.page == PLUGIN_GUIDE:
        request.getfixturevalue("guide_installed")
    document = tomllib.loads(block.text)
    add_stand_ins(document)
    config = load(document, tmp_path)
    assert set(document.get("sinks", ())) <= set(config.sinks)


def test_no_config_escapes_in_a_block_without_a_language():
    starts = ("feeds =", "[daemon]", "[accounts.", "[sources.", "[profiles.", "[sinks.")
    assert [str(b) for b in BLOCKS if not b.language and b.text.startswith(starts)] == []
