"""Ids and tokens. All follow from content, so a restored database arrives at the same ones."""

import base64
import hashlib
import hmac
import re

from newsfilterd.api import Item

ITEM_ID = re.compile("[a-z2-7]{12}")


def channel_key(*parts: str) -> str:
    """A hash, since a feed's or a webhook's URL may be a secret."""
    return _name(hashlib.sha256(_joined(parts)).digest(), 26)


def item_id(item: Item, source_key: str) -> str:
    scope = "mail" if item.mail else source_key
    return _name(hashlib.sha256(_joined((scope, item.keys[0]))).digest(), 12)


def token(secret: bytes, *parts: str) -> str:
    return _name(hmac.digest(secret, _joined(parts), "sha256"), 26)


def number(*parts: str) -> int:
    """A hash that fits an SQLite integer."""
    return int.from_bytes(hashlib.blake2b(_joined(parts), digest_size=8).digest(), signed=True)


def _joined(parts: tuple[str, ...]) -> bytes:
    return "\0".join(parts).encode(errors="surrogatepass")


def _name(digest: bytes, length: int) -> str:
    return base64.b32encode(digest[:20])[:length].decode().lower()
