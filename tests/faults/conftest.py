from contextlib import closing

import pytest

from tests.faults.world import World
from tests.service.conftest import feed, start  # noqa: F401


@pytest.fixture
def world(home, web, imap, smtp_server):
    with closing(World(home, web, imap, smtp_server(imap))) as world:
        yield world
