"""What the core expects of every source.

class TestMySource(SourceContract):
    @pytest.fixture
    def build(self, tmp_path):
        return lambda: MySource("mine", MyOptions(path=tmp_path), make_context(tmp_path))

    @pytest.fixture
    def publish(self, tmp_path):
        return lambda title: (tmp_path / f"{title}.txt").write_text(title)
"""

import copy
import json
from collections.abc import Callable
from typing import Any

import msgspec
import pytest

from newsfilterd.api import Cursor, Item, Source
from newsfilterd.api.markup import web_url

Build = Callable[[], Source]
Publish = Callable[[str], Any]


class Follower:
    """Polls a source as the core does: it keeps the cursor as JSON, and knows items by key."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.cursor: Cursor = None
        self._known: set[str] = set()

    def poll(self) -> list[Item]:
        """Return the new items."""
        new = []
        while True:
            batch = self.source.poll(copy.deepcopy(self.cursor))
            for item in batch.items:
                if self._known.isdisjoint(item.keys):
                    new.append(item)
                self._known.update(item.keys)
            before, self.cursor = self.cursor, json.loads(json.dumps(batch.cursor))
            if not batch.more:
                return new
            assert self.cursor != before, "a source with more to come must move its cursor"

    def titles(self) -> list[str]:
        """Return the titles of the new items, sorted."""
        return sorted(item.title for item in self.poll())


class SourceContract:
    @pytest.fixture
    def build(self) -> Build:
        """Builds the source anew, as a restart does. At first it has nothing to offer."""
        raise NotImplementedError

    @pytest.fixture
    def publish(self) -> Publish:
        """Adds an item with the given title to what the source reads."""
        raise NotImplementedError

    def test_nothing_there_is_no_error(self, build: Build) -> None:
        assert Follower(build()).poll() == []

    def test_each_item_is_new_once(self, build: Build, publish: Publish) -> None:
        follower = Follower(build())
        publish("One")
        publish("Two")
        assert follower.titles() == ["One", "Two"]
        assert follower.titles() == []
        publish("Three")
        assert follower.titles() == ["Three"]

    def test_a_restart_goes_on_from_the_cursor(self, build: Build, publish: Publish) -> None:
        follower = Follower(build())
        publish("One")
        follower.poll()
        publish("Two")
        follower.source = build()
        assert follower.titles() == ["Two"]

    def test_a_batch_that_was_not_stored_comes_again(self, build: Build, publish: Publish) -> None:
        follower = Follower(build())
        follower.poll()
        publish("One")
        follower.source.poll(copy.deepcopy(follower.cursor))
        assert follower.titles() == ["One"]

    def test_keys_outlast_the_cursor(self, build: Build, publish: Publish) -> None:
        follower = Follower(build())
        publish("One")
        assert follower.titles() == ["One"]
        follower.source, follower.cursor = build(), None
        assert follower.titles() == []

    def test_items_can_be_stored(self, build: Build, publish: Publish) -> None:
        publish("Grüße, 日本語")
        (item,) = Follower(build()).poll()
        assert item.title == "Grüße, 日本語"
        assert item.keys and all(item.keys)
        assert item.url is None or web_url(item.url) == item.url
        assert msgspec.msgpack.decode(msgspec.msgpack.encode(item), type=Item) == item
