"""What the core expects of every sink.

class TestMySink(SinkContract):
    @pytest.fixture
    def sink(self, tmp_path):
        return MySink("mine", MyOptions(path=tmp_path), make_context(tmp_path))

    @pytest.fixture
    def copies(self, tmp_path):
        return lambda delivery: len(list(tmp_path.glob(f"{delivery.token}*")))
"""

import copy
from base64 import b32encode
from collections.abc import Callable
from hashlib import sha256
from typing import Any

import pytest
from msgspec.structs import replace

from newsfilterd.api import Delivery, Enclosure, Item, Mail, Sent, Sink

Copies = Callable[[Delivery], int]

AWKWARD_TEXTS = (
    "<script>alert(1)</script> <b>Vec<T></b> &amp;",
    "one\r\nBcc: spy@example.org\r\n\r\nless 1",
    "@everyone <!channel> [a](https://example.org/) *b* `c`",
    "../../{0} %s ${HOME} '; --",
    "Grüße, 日本語, עברית 🙂 " * 500,
    "x" * 20_000,
)


def sample_delivery(number: int = 1, /, **changes: Any) -> Delivery:
    """Return a delivery for the profile `news`. `changes` are fields of it or of its item."""
    digest = sha256(str(number).encode())
    item = Item(
        id=digest.hexdigest()[:10],
        keys=(f"story-{number}",),
        title=f"Story {number}.",
        url=f"https://example.org/{number}",
        text=f"The words of story {number}.",
        published=1_700_000_000.0 + number,
        publisher="Example Gazette",
        source="gazette",
        seen=1_700_100_000.0,
    )
    of_item = {name: changes.pop(name) for name in Item.__struct_fields__ if name in changes}
    delivery = Delivery(
        token=b32encode(digest.digest()).decode().lower()[:26],
        item=replace(item, **of_item),
        profile="news",
        score=0.9,
        reason="like what you kept",
    )
    return replace(delivery, **changes)


class SinkContract:
    deduplicates = True
    """Set it to False if the sink cannot tell whether an earlier attempt arrived."""

    @pytest.fixture
    def sink(self) -> Sink:
        raise NotImplementedError("return the sink, with somewhere to deliver to")

    @pytest.fixture
    def copies(self) -> Copies:
        raise NotImplementedError("return a function that counts how often a delivery arrived")

    def _send(self, sink: Sink, copies: Copies, *deliveries: Delivery) -> None:
        given = copy.deepcopy(deliveries)
        outcomes = list(sink.deliver(deliveries))
        assert outcomes == [Sent()] * len(deliveries), outcomes
        counts = [copies(delivery) for delivery in deliveries]
        assert counts == [1] * len(deliveries), counts
        assert deliveries == given, "other sinks get the same items, so they must not be changed"

    def test_takes_an_empty_batch(self, sink: Sink, copies: Copies) -> None:
        self._send(sink, copies)

    def test_each_delivery_arrives_once(self, sink: Sink, copies: Copies) -> None:
        enclosure = Enclosure("https://example.org/2.mp3", "audio/mpeg", 12_000_000)
        self._send(
            sink,
            copies,
            sample_delivery(1),
            sample_delivery(2, html="<p>Two</p>", enclosures=(enclosure,), also_in=("Courier",)),
            sample_delivery(3, kind="suggestion", comments_url="https://example.org/3#comments"),
            sample_delivery(4, kind="notice", profile="", url=None),
        )

    def test_delivers_an_item_with_every_field_empty(self, sink: Sink, copies: Copies) -> None:
        bare = sample_delivery(title="", url=None, text="", published=None, publisher="", reason="")
        self._send(sink, copies, bare)

    def test_delivers_a_mail_that_is_only_text_by_now(self, sink: Sink, copies: Copies) -> None:
        self._send(sink, copies, sample_delivery(url=None, mail=Mail(message_id="1@example.org")))

    @pytest.mark.parametrize("text", AWKWARD_TEXTS, ids=range(len(AWKWARD_TEXTS)))
    def test_delivers_any_text(self, sink: Sink, copies: Copies, text: str) -> None:
        fields = dict.fromkeys(("title", "text", "html", "author", "publisher", "reason"), text)
        self._send(sink, copies, sample_delivery(also_in=(text,), **fields))

    def test_a_retry_that_never_arrived_is_sent(self, sink: Sink, copies: Copies) -> None:
        self._send(sink, copies, sample_delivery(retry=True))

    def test_a_retry_that_had_arrived_is_not_repeated(self, sink: Sink, copies: Copies) -> None:
        if not self.deduplicates:
            pytest.skip("this sink cannot look before it sends")
        self._send(sink, copies, sample_delivery(1))
        self._send(sink, copies, sample_delivery(2, retry=True), sample_delivery(1, retry=True))
