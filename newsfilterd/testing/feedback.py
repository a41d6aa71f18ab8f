"""What the core expects of every feedback channel.

Subclass `FeedbackContract` in your tests, and give it the fixtures `channel` and `cast`.
"""

import json
from collections.abc import Callable
from typing import Literal

import pytest

from newsfilterd.api import Cursor, Feedback

Cast = Callable[[Literal["more", "less"]], str]


class FeedbackContract:
    @pytest.fixture
    def channel(self) -> Feedback:
        raise NotImplementedError("return the channel")

    @pytest.fixture
    def cast(self) -> Cast:
        raise NotImplementedError(
            "return a function that votes on a new item as a user would, and returns the item's id"
        )

    def _read(self, channel: Feedback, cursor: Cursor) -> tuple[list[tuple[str, str]], Cursor]:
        """Pass the cursor through JSON, as the store does."""
        stored = json.dumps(cursor)
        found = channel.read(cursor)
        assert json.dumps(cursor) == stored, "the cursor that was passed in must not be changed"
        votes: list[tuple[str, str]] = [(vote.kind, vote.item_id) for vote in found.votes]
        return sorted(votes), json.loads(json.dumps(found.cursor))

    def test_has_no_votes_at_first(self, channel: Feedback) -> None:
        votes, _ = self._read(channel, None)
        assert votes == [], votes

    def test_each_vote_is_read_once(self, channel: Feedback, cast: Cast) -> None:
        _, cursor = self._read(channel, None)
        for _ in range(2):
            expected = [("less", cast("less")), ("more", cast("more"))]
            votes, cursor = self._read(channel, cursor)
            assert votes == expected, votes
            votes, cursor = self._read(channel, cursor)
            assert votes == [], votes

    def test_a_reading_that_was_not_stored_loses_nothing(
        self, channel: Feedback, cast: Cast
    ) -> None:
        _, cursor = self._read(channel, None)
        expected = [("more", cast("more"))]
        for _ in range(2):
            votes, _ = self._read(channel, cursor)
            assert votes == expected, votes

    def test_the_cursor_does_not_grow_while_nothing_happens(
        self, channel: Feedback, cast: Cast
    ) -> None:
        _, cursor = self._read(channel, None)
        cast("more")
        sizes = []
        for _ in range(20):
            _, cursor = self._read(channel, cursor)
            sizes.append(json.dumps(cursor).count(","))  # entries, since stamps vary in length
        assert sizes[-1] <= sizes[1], sizes
