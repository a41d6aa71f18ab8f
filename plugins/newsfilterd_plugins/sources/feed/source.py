"""Polls one feed, asking for and parsing as little as it can."""

import hashlib
import re
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from importlib.util import find_spec
from typing import TYPE_CHECKING

import msgspec

from newsfilterd.api import (
    Batch,
    ConfigError,
    Context,
    Cursor,
    Found,
    Gone,
    Item,
    NewsfilterdError,
    Response,
    Unavailable,
)
from newsfilterd_plugins.sources.feed import FeedOptions
from newsfilterd_plugins.sources.feed.entries import Feed, NoFeed, Unreadable
from newsfilterd_plugins.sources.feed.origin import Origin, charset

if TYPE_CHECKING:
    from newsfilterd_plugins.sources.feed.items import Harvest

DISTRUST_AFTER = 24 * 3600  # some servers answer 304 whatever has changed
LONGEST_REST = 6 * 3600
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}

# Parsing is bound by the interpreter lock, so more at once would only take more memory.
_parsing = threading.Semaphore(2)
_parsing_large = threading.Lock()
_holding_large = threading.Lock()  # other large responses wait for their turn on disk
_LARGE = 2**20


class State(msgspec.Struct, omit_defaults=True):
    """The cursor."""

    validators: dict[str, str] = {}
    """Request headers, with each byte of the value as one character."""
    fetched: float = 0.0
    digest: str = ""
    ttl: int = 0
    moved: bool = False
    moved_to: str | None = None
    """Where permanent redirects led to a feed."""
    move_checked: float = 0.0
    unfinished: bool = False
    memo: dict[str, str] = {}


class FeedSource:
    def __init__(self, options: FeedOptions, context: Context) -> None:
        self._origin = Origin(options, context)
        self._now = context.now
        self.key = self._origin.url

    def poll(self, cursor: Cursor) -> Batch:
        state = msgspec.convert(cursor or {}, State)
        if state.moved_to is None:
            return self._poll_at(None, state)
        # The configured address is still asked daily, as a move may have been a mistake.
        is_sure = _is_recent(state.move_checked, self._now())
        order = (state.moved_to, None) if is_sure else (None, state.moved_to)
        errors: dict[str | None, NewsfilterdError] = {}
        for address in order:
            try:
                return self._poll_at(address, state)
            except NewsfilterdError as error:
                if address and isinstance(error, Unavailable) and error.retry_at:
                    raise
                errors[address] = error
        old, new = errors[None], errors[state.moved_to]
        if str(old) == str(new) or isinstance(new, Gone):
            raise new
        raise Unavailable(f"{old}. At {state.moved_to}, where the feed had moved: {new}")

    def _poll_at(self, address: str | None, state: State) -> Batch:
        with ExitStack() as held:
            return self._poll(
                address,
                msgspec.structs.replace(state),
                lambda size: size > _LARGE and held.enter_context(_holding_large),
            )

    def _poll(self, address: str | None, state: State, make_room: Callable[[int], object]) -> Batch:
        now = self._now()
        validators = state.validators if _is_recent(state.fetched, now) else {}
        headers = {
            k: v.encode("latin-1").decode(errors="surrogateescape") for k, v in validators.items()
        }
        response = self._origin.fetch(headers, make_room, address)
        items: list[Item] = []
        warnings: list[str] = []
        if response.status != 304:
            state.fetched = now
            digest = hashlib.sha256(response.body).hexdigest()[:32]
            if digest != state.digest:
                feed, (items, state.memo, warnings) = self._read(response, state.memo)
                state.digest = digest
                state.ttl = 60 * int(feed.ttl) if re.fullmatch("[0-9]{1,6}", feed.ttl) else 0
                state.unfinished = feed.unfinished
            state.validators = {} if state.unfinished else _validators(response)
        warnings += self._note_move(state, address, response, now)
        rest = min(max(state.ttl, _max_age(response)), LONGEST_REST)
        not_before = now + rest if rest and self._origin.is_remote else None
        return Batch(items, msgspec.to_builtins(state), not_before, warnings=warnings)

    def _note_move(
        self, state: State, address: str | None, response: Response, now: float
    ) -> list[str]:
        """Update `state` after a good answer from `address`, and return what to tell the user."""
        before = state.moved, state.moved_to
        if response.moved:
            state.moved_to = response.url if self._origin.may_remember(response.url) else address
        else:
            state.moved_to = address
        state.moved = response.moved or address is not None
        if address is None or not _is_recent(state.move_checked, now):
            state.move_checked = now if state.moved_to else 0.0
        is_news = response.moved and before != (state.moved, state.moved_to)
        return [self._moved(response)] if is_news else []

    def check(self) -> Sequence[str]:
        response = self._origin.fetch({})
        _, (items, _, remarks) = self._read(response, {})
        if not items:
            remarks.append("the feed has no entries")
        if response.moved:
            remarks.append(self._moved(response))
        return remarks

    def find(self) -> Sequence[Found]:
        from newsfilterd_plugins.sources.feed.discovery import find_feeds

        return find_feeds(self._origin)

    def _read(self, response: Response, memo: dict[str, str]) -> tuple[Feed, "Harvest"]:
        base = self._origin.base(response)
        with _parsing_large if len(response.body) > _LARGE else nullcontext(), _parsing:
            from newsfilterd_plugins.sources.feed import document, items

            try:
                feed = document.read(response.body, base, charset(response))
            except Unreadable as error:
                raise Unreadable(_explain(error, response)) from None
            # With no length announced, only the document shows that the connection broke.
            framed = response.headers.keys() & {"content-length", "transfer-encoding"}
            if feed.unfinished and not (feed.entries and (framed or not self._origin.is_remote)):
                raise Unreadable("the feed was cut short; it will be tried again later")
            harvest = items.harvest(feed, base, self._now(), memo)
        if feed.unfinished:
            harvest.warnings.append("the feed stops half way, so entries may be missing")
        return feed, harvest

    def _moved(self, response: Response) -> str:
        if self._origin.may_remember(response.url):
            return f"the feed has moved for good to {response.url}, and is followed there"
        return "the feed has moved for good; correct url, which works as long as the redirect does"


class FullTextSource(FeedSource):
    def enrich(self, item: Item) -> Item:
        from newsfilterd_plugins.sources.feed.article import with_article

        return with_article(item, self._origin)


def build(name: str, options: FeedOptions, context: Context) -> FeedSource:
    if not options.full_text:
        return FeedSource(options, context)
    if find_spec("trafilatura") is None:
        raise ConfigError("full_text needs an extra: pip install 'newsfilterd[full-text]'")
    return FullTextSource(options, context)


def _is_recent(time: float, now: float) -> bool:
    return 0 <= now - time < DISTRUST_AFTER


def _explain(error: Unreadable, response: Response) -> str:
    if isinstance(error, NoFeed) and re.search(rb"(?i)<(!doctype )?html", response.body[:2000]):
        return "got a web page, not a feed; if that lasts, let `add` find the site's feed"
    return f"cannot read the feed: {error}; if that lasts, check url or tell the publisher"


def _validators(response: Response) -> dict[str, str]:
    return {
        request_name: value.encode(errors="surrogateescape").decode("latin-1")
        for name, request_name in _VALIDATORS.items()
        if re.fullmatch(r"[^\0\r\n]{1,1000}", value := response.headers.get(name, ""))
    }


def _max_age(response: Response) -> int:
    age = re.search(r"(?ai)\bmax-age=(\d{1,9})", response.headers.get("cache-control", ""))
    return int(age[1]) if age else 0
