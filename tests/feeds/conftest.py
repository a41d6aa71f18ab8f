from contextlib import closing

import pytest

from newsfilterd.net import Client
from newsfilterd.testing.context import make_context
from newsfilterd_plugins.sources.feed import FeedOptions
from newsfilterd_plugins.sources.feed.source import build
from tests.feeds.documents import NOW


class Clock:
    time = NOW

    def __call__(self):
        return self.time


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def client(clock):
    with closing(Client(clock)) as client:
        yield client


@pytest.fixture
def source(tmp_path, clock, client):
    context = make_context(tmp_path, now=clock, http=client)
    return lambda url, **options: build("test", FeedOptions(url=url, **options), context)
