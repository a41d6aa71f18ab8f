"""Fetches a feed, and the pages that belong to it, with the source's own settings."""

import ipaddress
import re
import stat
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import unquote, urlsplit

from newsfilterd.api import Context, Gone, NewsfilterdError, Request, Response, Unavailable, redact
from newsfilterd_plugins.sources.feed import PLACEHOLDER, FeedOptions, is_remote

MAX_FILE = 32 * 2**20
FEED_TYPES = (
    "application/atom+xml, application/rss+xml, application/feed+json, "
    "application/xml;q=0.9, text/xml;q=0.9, */*;q=0.8"
)
_ADVICE = {
    401: "it wants a login; check username and password",
    403: "it refuses this reader; check the login, or try another user_agent",
    404: "nothing is at that address; check it, or let `add` find the site's feed",
    407: "the proxy wants a login; put it into the proxy's URL",
}


class Origin:
    def __init__(self, options: FeedOptions, context: Context) -> None:
        self.url = options.url.strip()
        self.is_remote = is_remote(self.url)
        self.is_secret = PLACEHOLDER in self.url
        self._options = options
        self._context = context

    def fetch(
        self,
        validators: Mapping[str, str],
        make_room: Callable[[int], object] | None = None,
        moved_to: str | None = None,
    ) -> Response:
        """Return the feed, or a 304 if there are `validators`."""
        if not self.is_remote:
            return self._read_file()
        headers = {"Accept": FEED_TYPES, **validators}
        # A redirect was allowed to lead there, and unlike a name, a number cannot lead elsewhere.
        vetted = moved_to is not None and _has_numeric_host(moved_to)
        response = self._send(moved_to, headers, make_room, vetted=vetted)
        return response if response.status == 304 and validators else _successful(response)

    def may_remember(self, url: str) -> bool:
        """A redirect may carry a secret along in any form, and none may be stored."""
        return not self.is_secret and all(redact(one) == one for one in (self.url, url))

    def follow(self, url: str, accept: str) -> Response:
        """Fetch an address that the feed or its page gave."""
        return _successful(self._send(url, {"Accept": accept}))

    def base(self, response: Response) -> str:
        """Return what the response's links are relative to, less any secret: it is stored."""
        if not self.is_remote:
            return "file:///"  # which turns no link into a web address
        parts = urlsplit(response.url)
        return f"{parts.scheme}://{parts.netloc}{'/' if self.is_secret else parts.path}"

    def _send(
        self,
        link: str | None,
        headers: dict[str, str],
        make_room: Callable[[int], object] | None = None,
        *,
        vetted: bool = False,
    ) -> Response:
        options = self._options
        secret = options.secret.reveal() if options.secret else ""
        own = link is None or (self.is_remote and _is_same_site(self.url, link))
        private, login = {}, None
        if own:
            private = {k: v.replace(PLACEHOLDER, secret) for k, v in options.headers.items()}
            if options.username is not None:
                login = options.username, options.password.reveal() if options.password else ""
        overridden = {name.lower() for name in private}
        request = Request(
            url=link or self.url.replace(PLACEHOLDER, secret),
            headers={k: v for k, v in headers.items() if k.lower() not in overridden},
            private_headers=private,
            login=login,
            user_agent=options.user_agent,
            proxy=options.proxy and options.proxy.replace(PLACEHOLDER, secret),
            public_only=not (own or vetted),
            timeout=options.timeout,
            make_room=make_room,
        )
        return self._context.http.send(request)

    def _read_file(self) -> Response:
        name = self.url
        if name.lower().startswith("file:"):
            name = unquote(re.sub("^//(localhost(?=/))?", "", name[len("file:") :]))
        path = self._context.directory / Path(name).expanduser()
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):  # a pipe would hang
                raise NewsfilterdError(f"{path} is not a regular file; check url")
            if status.st_size > MAX_FILE:
                raise NewsfilterdError(f"{path} is over {MAX_FILE >> 20} MB, the limit")
            return Response(status=200, headers={}, body=path.read_bytes(), url=self.url)
        except OSError as error:
            raise NewsfilterdError(f"cannot read {path}: {error.strerror}; check url") from None


def charset(response: Response) -> str:
    declared = re.search(
        r"""(?ai)charset=["']?([\w-]+)""", response.headers.get("content-type", "")
    )
    return declared[1].lower() if declared else ""


def _is_same_site(configured: str, link: str) -> bool:
    """The host and port are the same, and the link is no step down from https."""
    try:
        ours, theirs = urlsplit(configured), urlsplit(link)
        same_host = (ours.hostname, ours.port) == (theirs.hostname, theirs.port)
    except ValueError:
        return False
    return same_host and theirs.scheme in (ours.scheme, "https")


def _has_numeric_host(url: str) -> bool:
    try:
        ipaddress.ip_address(urlsplit(url).hostname or "")
    except ValueError:
        return False
    return True


def _successful(response: Response) -> Response:
    status = response.status
    if 200 <= status < 300:
        return response
    answer = f"{urlsplit(response.url).netloc} answered HTTP {status}"
    if status == 410:
        raise Gone(f"{answer}: the feed is gone for good; remove it, or look for a new address")
    raise Unavailable(f"{answer}: {_ADVICE.get(status, 'it will be tried again later')}")
