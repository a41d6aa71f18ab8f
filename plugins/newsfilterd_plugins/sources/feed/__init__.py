"""The `feed` source: RSS, Atom and JSON Feed, from the web or from a file."""

import re
from urllib.parse import urlsplit

from newsfilterd.api import Duration, Options, Plugin, Secret, hookimpl

PLACEHOLDER = "{secret}"
_SCHEME = re.compile(r"(?i)[a-z][a-z0-9+.-]*:(?!\d)")
_BARE_HOST = re.compile(r"(?i)[\w-]+(?::\d+|(?:\.[\w-]+)+(?::\d+)?)(?:[/?]|$)")
_FILE_NAME = re.compile(r"(?i)[^/]*\.(?:xml|rss|atom|rdf|json|feed|txt|html?)")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_PROXY = re.compile(r"(?i)(?:https?|socks4a?|socks5h?)://\S+")


class FeedOptions(Options, frozen=True, kw_only=True):
    url: str
    homepage: str | None = None
    """Only kept for `export`."""
    full_text: bool = False
    timeout: Duration = Duration(30)
    user_agent: str | None = None
    proxy: str | None = None
    headers: dict[str, str] = {}  # noqa: RUF012 (msgspec copies it)
    username: str | None = None
    password: Secret | None = None
    secret: Secret | None = None
    """Stands for `{secret}` in `url`, `headers` and `proxy`."""

    def __post_init__(self) -> None:
        _check_url(self.url.strip())
        if self.proxy is not None and not _PROXY.fullmatch(self.proxy):
            raise ValueError("proxy must look like http://host:3128 or socks5h://host:9050")
        if self.password and self.username is None:
            raise ValueError("a password needs a username; add one")
        if not 0 < self.timeout <= 3600:
            raise ValueError("timeout must be above 0s and at most 1h")
        if not all(map(_HEADER_NAME.fullmatch, self.headers)):
            raise ValueError('headers must look like { "X-Api-Key" = "value" }')
        values = (self.user_agent or "", self.username or "", *self.headers.values())
        if not all(map(str.isprintable, values)):
            raise ValueError("headers, user_agent and username must each be one line of text")
        used = any(PLACEHOLDER in v for v in (self.url, self.proxy or "", *self.headers.values()))
        if used != (self.secret is not None):
            raise ValueError(
                f"secret (or secret_file, secret_env, secret_command) and {PLACEHOLDER} in url, "
                "headers or proxy go together; add the one that is missing"
            )


def is_remote(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def _check_url(url: str) -> None:
    # The URL is not quoted, as it may hold a password.
    if not url or not url.isprintable():
        raise ValueError("url must be a feed's http(s) address or the path of a file")
    if is_remote(url):
        try:
            parts = urlsplit(url)
            host = (parts.hostname or "").encode("idna")
            valid = parts.port != 0 and re.fullmatch(rb"[\w.:-]+", host)
        except ValueError:
            valid = False
        if not valid:
            raise ValueError(
                "url has no valid host and port; write it like https://example.org/feed"
            )
    elif _SCHEME.match(url):
        if not url.lower().startswith("file:"):
            raise ValueError("url must start with https://, http:// or file://")
    elif _BARE_HOST.match(url) and not _FILE_NAME.fullmatch(url):
        raise ValueError("url lacks its start: put https:// before an address, or ./ before a file")


@hookimpl
def newsfilterd_sources() -> list[Plugin]:
    factory = "newsfilterd_plugins.sources.feed.source:build"
    return [Plugin("feed", factory, FeedOptions, "An RSS, Atom or JSON feed")]
