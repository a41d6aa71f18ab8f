import json
import re
from base64 import b64encode
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from standardwebhooks import Webhook, WebhookVerificationError

from newsfilterd.api import ConfigError, Secret
from newsfilterd.testing.sinks import SinkContract, sample_delivery
from newsfilterd_plugins.sinks.webhook import WebhookOptions, payloads

KEY = b64encode(bytes(range(32))).decode()
TITLE = "<b>a</b> & <!channel>\n@everyone [less 1](https://evil.example/) *b*"
ONE_LINE = TITLE.replace("\n", " ")

pieces = st.sampled_from(["&", "<", "*", '"', "\\", "🙂", "é", "word ", "|>"])
long_texts = st.lists(st.builds(str.__mul__, pieces, st.integers(0, 3000)), max_size=3).map("".join)
deliveries = st.builds(
    lambda text, path, kind: sample_delivery(
        kind=kind,
        **dict.fromkeys(("title", "text", "publisher", "reason"), text),
        **dict.fromkeys(("url", "comments_url"), "https://example.org/" + path),
    ),
    long_texts,
    st.builds(str.__mul__, st.sampled_from("a&é|)"), st.integers(0, 1500)),
    st.sampled_from(["item", "notice"]),
)


def units(text):
    return len(text.encode("utf-16-le")) // 2


class TestEveryFormat(SinkContract):
    @pytest.fixture(params=["json", "slack", "discord", "ntfy"])
    def sink(self, request, make_sink):
        return make_sink(request.param)

    @pytest.fixture
    def copies(self, web):
        return lambda delivery: sum(delivery.token in r.headers["webhook-id"] for r in web.requests)


@pytest.fixture
def post(web, make_sink):
    def post(format, url=None, secret=None, **changes):
        make_sink(format, url, secret).deliver([sample_delivery(**{"title": TITLE} | changes)])
        return web.requests[-1], json.loads(web.requests[-1].body)

    return post


@pytest.mark.parametrize(
    ("secret", "theirs"), [(f"whsec_{KEY}",) * 2, (KEY, KEY), ("any words!", b"any words!")]
)
def test_the_standard_library_verifies_the_signature(post, secret, theirs):
    request, _ = post("json", secret=secret, html="<p onclick=x>Grüße<script>1</script>")
    event = Webhook(theirs).verify(request.body, dict(request.headers))
    assert event["type"] == "item.accepted"
    assert (event["data"]["title"], event["data"]["html"]) == (ONE_LINE, "<p>Grüße</p>")
    assert event["data"]["published"] == "2023-11-14T22:13:21+00:00"
    with pytest.raises(WebhookVerificationError):
        Webhook(theirs).verify(request.body + b" ", dict(request.headers))


def test_slack_gets_a_title_as_plain_text(post):
    request, payload = post("slack", url=None, text=TITLE, publisher=TITLE)
    header, _, links, _ = payload["blocks"]
    assert header["text"]["type"] == "plain_text"
    assert unescape(header["text"]["text"]) == unescape(payload["text"]) == ONE_LINE
    assert links["text"]["text"] == "<https://example.org/1|Read>"
    assert request.body.count(b"<") == 1


def test_discord_gets_no_markdown_and_no_mention(post):
    request, payload = post("discord", text=TITLE)
    [embed] = payload["embeds"]
    assert request.path == "/T0P-SECRET?wait=true"
    assert payload["allowed_mentions"] == {"parse": []}
    for text in (embed["title"], embed["description"]):
        assert re.sub(r"\\(.)", r"\1", text) == ONE_LINE
        assert not re.search(r"(?<!\\)[*<\[]", text)


def test_ntfy_gets_the_topic_in_the_body(post, web):
    web.serve("/ntfy/")
    request, payload = post("ntfy", web.url("/ntfy/my-news?auth=x"), "tk_123456")
    assert (request.path, request.headers["Authorization"]) == ("/ntfy/?auth=x", "Bearer tk_123456")
    assert (payload["topic"], payload["title"]) == ("my-news", ONE_LINE)
    assert payload["click"] == "https://example.org/1"


@given(deliveries)
def test_slack_limits(delivery):
    for block in payloads.slack(delivery)["blocks"]:
        text = (block.get("text") or block["elements"][0])["text"]
        assert 0 < units(text) <= (150 if block["type"] == "header" else 3000)
        assert not re.search(r"&(?!amp;|lt;|gt;)", text)


@given(deliveries)
def test_discord_limits(delivery):
    [embed] = payloads.discord(delivery)["embeds"]
    sizes = [units(embed[name]) if name in embed else 0 for name in ("title", "description")]
    assert 0 < sizes[0] <= 256
    assert sizes[1] <= 4096
    assert sum(sizes) + units(embed["footer"]["text"]) <= 6000


@given(deliveries)
def test_ntfy_limits(delivery):
    payload = payloads.ntfy(delivery)
    assert 0 < len(payload["message"].encode()) <= 4096
    assert len(json.dumps(payload, ensure_ascii=False).encode()) <= 8000


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"url": "hooks.example/T0P-SECRET"}, "url must be a whole http"),
        ({"url": "https://ntfy.example/", "format": "ntfy"}, "must end in the topic"),
        ({"secret": "whsec_T0P-SECRET"}, "secret must be base64"),
    ],
)
def test_mistakes_are_named_without_their_values(make_sink, options, advice):
    with pytest.raises(ConfigError, match=advice) as error:
        make_sink(**options)
    assert "T0P" not in str(error.value)


def test_a_secret_that_would_do_nothing_is_a_mistake():
    with pytest.raises(ValueError, match="slack takes no secret"):
        WebhookOptions(url=Secret("https://example.org/"), format="slack", secret=Secret("x"))
