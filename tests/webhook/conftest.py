import pytest

from newsfilterd.api import Secret
from newsfilterd.net import Client
from newsfilterd.testing.context import make_context
from newsfilterd_plugins.sinks.webhook import WebhookOptions
from newsfilterd_plugins.sinks.webhook.sink import WebhookSink


@pytest.fixture
def make_sink(web, tmp_path):
    """The receiver takes all that is posted to /T0P-SECRET, or to / as ntfy does."""
    web.serve("/T0P-SECRET", "ok")
    web.serve("/", "ok")
    context = make_context(tmp_path, http=Client())

    def make(format="json", url=None, secret=None):
        url = Secret(url or web.url("/T0P-SECRET"), key="sinks.chat.url")
        secret = secret and Secret(secret, key="sinks.chat.secret")
        return WebhookSink("chat", WebhookOptions(url=url, format=format, secret=secret), context)

    return make
