"""Follows redirects, and decides what each hop may be told and where it may lead."""

import time
from collections.abc import Callable, Mapping, Sequence
from urllib.parse import urljoin

from msgspec.structs import replace

from newsfilterd.api import Request, Response, Unavailable
from newsfilterd.net import addresses
from newsfilterd.net.addresses import Proxies, Target
from newsfilterd.net.hosts import Hosts

MAX_REDIRECTS = 10
_PERMANENT = (301, 308)
_REDIRECTS = (*_PERMANENT, 302, 303, 307)
_LOCAL_DOMAINS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


class Client:
    """Implements `api.Http`. `holds` is what an earlier client's `holds` was."""

    def __init__(
        self,
        now: Callable[[], float] = time.time,
        holds: Mapping[str, float] | None = None,
        *,
        is_public: Callable[[str], bool] = addresses.is_public,
        resolve: Callable[[str, bool], Sequence[str]] = addresses.resolve,
    ) -> None:
        self._hosts = Hosts(now, holds or {})
        self._proxies = Proxies()
        self._is_public = is_public
        self._resolve = resolve
        self._closed = False

    @property
    def holds(self) -> dict[str, float]:
        """A copy of the hosts that asked for a pause, each with the time when it ends."""
        return self._hosts.holds()

    def keep_holds(self, holds: Mapping[str, float]) -> None:
        """Take over the `holds` of an earlier client."""
        self._hosts.keep(holds)

    def close(self) -> None:
        """Call off all requests, present and future, within about a second."""
        self._closed = True

    def send(self, request: Request) -> Response:
        from newsfilterd.net.transfer import Private, Transfer  # most commands need no libcurl

        target = _target("", request.url, "the address is no valid http(s) URL; correct it")
        request = replace(request, login=request.login or target.login)
        seconds = request.timeout
        permanent = True
        for redirects in range(MAX_REDIRECTS + 1):
            proxy = request.proxy or self._proxies.choose(target)
            if request.public_only and proxy and not self._looks_public(target, proxy):
                raise Private(target.host)
            allowed = self._is_public if request.public_only and not proxy else None
            transfer = Transfer(replace(request, proxy=proxy), target, allowed, self._stopping)
            with self._hosts.turn(target.host, request.timeout):
                if self._closed:
                    raise Unavailable(f"the request to {target.host} was called off")
                started = time.monotonic()
                status, headers, body, peer = transfer.run(seconds)
                seconds -= time.monotonic() - started
                if status == 429 or (status == 503 and "retry-after" in headers):
                    raise self._hosts.hold(target.host, headers)
            if status not in _REDIRECTS or "location" not in headers or request.body is not None:
                moved = permanent and redirects > 0
                return Response(
                    status=status, headers=headers, body=body, url=target.url, moved=moved
                )
            permanent = permanent and status in _PERMANENT
            if self._looks_public(target, proxy) if proxy else self._is_public(peer):
                request = replace(request, public_only=True)
            problem = f"{target.host} redirects to something that is no http(s) URL"
            previous, target = target, _target(target.url, headers["location"], problem)
            if not previous.may_share_secrets_with(target):
                request = replace(request, login=None, private_headers={})
        raise Unavailable(f"{target.host} redirects more than {MAX_REDIRECTS} times, the limit")

    def _stopping(self, *progress: int) -> bool:
        return self._closed

    def _looks_public(self, target: Target, proxy: str) -> bool:
        """A proxy does the dialling, so the name is all that can be judged."""
        # These two kinds of proxy are chosen to keep names from the local name server.
        found = self._resolve(target.hostname, proxy.lower().startswith(("socks5h:", "socks4a:")))
        if found:
            return all(map(self._is_public, found))
        name = target.hostname.rstrip(".")
        return "." in name and not name.endswith(_LOCAL_DOMAINS)


def _target(base: str, url: str, problem: str) -> Target:
    try:
        return Target.parse(urljoin(base, url.encode(errors="surrogateescape").decode()))
    except ValueError:
        raise Unavailable(problem) from None
