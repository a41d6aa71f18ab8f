import itertools

import pytest

from newsfilterd.testing.feedback import FeedbackContract
from newsfilterd.testing.sinks import SinkContract


class TestFolderSink(SinkContract):
    @pytest.fixture
    def sink(self, world):
        return world.sink

    @pytest.fixture
    def copies(self, world):
        def copies(delivery):
            folder = f"News/{delivery.profile}".strip("/")
            mails = world.user.messages(folder).values()
            return sum(delivery.token.encode() in raw for raw in mails)

        return copies


class TestFolderFeedback(FeedbackContract):
    @pytest.fixture
    def channel(self, world):
        return world.sink

    @pytest.fixture
    def cast(self, world):
        numbers = itertools.count(1)

        def cast(kind):
            number = next(numbers)
            [delivery] = world.deliver(number)
            world.move(number, "linux", kind.title())
            return delivery.item.id

        return cast
