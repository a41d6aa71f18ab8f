"""Where a URL leads, by which proxy, and whether that is on the public internet."""

import ipaddress
import os
import socket
import string
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

_PORTS = {"http": 80, "https": 443}
_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")


class Target(NamedTuple):
    """An http(s) URL, spelt so that every parser finds the same host in it."""

    scheme: str
    hostname: str
    port: int
    path: str
    login: tuple[str, str] | None

    @classmethod
    def parse(cls, url: str) -> "Target":
        """Raises ValueError for anything else."""
        parts = urlsplit(url)
        hostname = (parts.hostname or "").encode("idna").decode()
        if parts.scheme not in _PORTS or not hostname:
            raise ValueError
        if not set(hostname) <= set(string.ascii_letters + string.digits + ".-_:"):
            raise ValueError
        path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        login = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
        port = parts.port or _PORTS[parts.scheme]
        return cls(parts.scheme, hostname, port, quote(path, string.punctuation), login)

    @property
    def host(self) -> str:
        """The name, with the port unless it is the usual one."""
        name = f"[{self.hostname}]" if ":" in self.hostname else self.hostname
        return name if self.port == _PORTS[self.scheme] else f"{name}:{self.port}"

    @property
    def url(self) -> str:
        """Without the login."""
        return f"{self.scheme}://{self.host}{self.path}"

    def may_share_secrets_with(self, other: "Target") -> bool:
        """It is the same origin, or the same site moving to https."""
        return self.host == other.host and other.scheme in (self.scheme, "https")


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if ip in _NAT64:
            ip = ipaddress.IPv4Address(ip.packed[-4:])
        elif embedded := ip.ipv4_mapped or ip.sixtofour:
            ip = embedded
        elif ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


def resolve(hostname: str, numeric: bool) -> list[str]:
    """Return a host's addresses, if any. With `numeric`, no name server is asked."""
    try:
        found = socket.getaddrinfo(hostname, None, flags=socket.AI_NUMERICHOST if numeric else 0)
    except OSError:
        return []
    return [str(entry[4][0]) for entry in found]


class Proxies:
    """The environment's `http_proxy`, `https_proxy`, `all_proxy` and `no_proxy`."""

    def __init__(self) -> None:
        self._by_scheme: dict[str, str] = {}
        if any(name.lower().endswith("_proxy") for name in os.environ):
            from urllib.request import getproxies_environment

            self._by_scheme = getproxies_environment()

    def choose(self, target: Target) -> str | None:
        proxy = self._by_scheme.get(target.scheme) or self._by_scheme.get("all")
        if not proxy:
            return None
        from urllib.request import proxy_bypass

        return None if proxy_bypass(target.host) else proxy
