from contextlib import ExitStack

import pytest

from tests.service.rig import Daemon, Feed


@pytest.fixture
def feed(web):
    return Feed(web)


@pytest.fixture
def start(home):
    """Start the daemon, and wait until it is ready."""
    with ExitStack() as stack:

        def run(**options):
            daemon = Daemon(home, **options)
            stack.callback(daemon.close)
            daemon.wait_for(lambda: daemon.said("READY=1"))
            return daemon

        yield run
