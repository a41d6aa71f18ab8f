import time

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from newsfilterd.api import secrets
from tests.support.cli import Home

pytest_plugins = [
    "tests.support.imap",
    "tests.support.smtp",
    "tests.support.web",
]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
# Even when seeded, Hypothesis draws on the literals of whichever of our modules a worker has
# imported so far. No setting turns that off.
providers.is_local_module_file = lambda path: False


@pytest.fixture(autouse=True)
def _no_secrets_of_other_tests(monkeypatch):
    monkeypatch.setattr(secrets, "_revealed", {})


@pytest.fixture
def home(tmp_path):
    """In a zone where it is about noon, so that no new day and no digest's time comes by chance."""
    return Home(tmp_path, timezone=f"Etc/GMT{time.gmtime().tm_hour - 12:+}")
