import itertools
import time

import pytest

from newsfilterd.testing.feedback import FeedbackContract
from newsfilterd.testing.sinks import SinkContract
from tests.digest.rig import Rig, reply, story


class TestSink(SinkContract):
    @pytest.fixture
    def sink(self, tmp_path, smtp):
        return Rig(tmp_path, account=smtp.account()).sink

    @pytest.fixture
    def copies(self, smtp):
        def count(delivery):
            mark = delivery.item.title if delivery.kind == "notice" else delivery.item.id
            return sum(mail.html.count(mark) for mail in smtp.received)

        return count


class TestFeedback(FeedbackContract):
    @pytest.fixture
    def rig(self, tmp_path, imap, smtp_server):
        self.smtp = smtp_server(imap)
        return Rig(tmp_path, time.time(), account=self.smtp.account())

    @pytest.fixture
    def channel(self, rig):
        return rig.sink

    @pytest.fixture
    def cast(self, rig, imap):
        names = (f"item{number}" for number in itertools.count())

        def cast(verb):
            rig.send(story(name := next(names)))
            imap.add("INBOX", reply(self.smtp.received[-1], f"{verb} 1"))
            return name

        return cast
