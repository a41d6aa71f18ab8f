"""The HTTP client that plugins are handed: polite to each host, and bounded in time and size."""

from collections.abc import Callable, Mapping
from typing import Protocol

from msgspec import Struct


class Request(Struct, frozen=True, kw_only=True):
    url: str
    body: bytes | None = None
    """With a body it is a POST, which follows no redirect."""
    headers: Mapping[str, str] = {}
    private_headers: Mapping[str, str] = {}
    """Sent only to the origin of `url`, never after a redirect elsewhere. So is `login`."""
    login: tuple[str, str] | None = None
    user_agent: str | None = None
    proxy: str | None = None
    public_only: bool = False
    """Refuse private addresses. Set it for any URL that the user did not write."""
    timeout: float = 30.0
    """For the whole request, redirects included."""
    make_room: Callable[[int], object] | None = None
    """Gets the size of a successful response before that is loaded into memory, and may wait."""


class Response(Struct, frozen=True, kw_only=True):
    status: int
    headers: Mapping[str, str]
    """Names are in lower case."""
    body: bytes
    url: str
    """Where the redirects ended."""
    moved: bool = False
    """There were redirects, and all of them were permanent."""


class Http(Protocol):
    def send(self, request: Request) -> Response:
        """Return the whole response, whatever its status, from any thread.

        Raises `Unavailable` when there is no whole response or the host says to slow down, and
        `Postponed` for as long as that wish holds. Messages name the host, never the URL.
        """
