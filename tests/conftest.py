import pytest
from hypothesis import HealthCheck, settings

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


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)
