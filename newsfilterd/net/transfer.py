"""One request and its response, through libcurl, within limits of time and size."""

import functools
import os
import socket
import tempfile
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import pycurl

from newsfilterd import __version__
from newsfilterd.api import Request, Unavailable
from newsfilterd.net.addresses import Target
from newsfilterd.net.hosts import Silent

MAX_BODY = 32 * 2**20
CONNECT_TIMEOUT = 15
USER_AGENT = f"newsfilterd/{__version__} (personal feed reader)"
_IN_MEMORY = 2**20  # a larger body waits on disk, so that many at once cannot fill the memory

# libcurl's own messages can quote the URL or the proxy, and with them a secret.
_PROBLEMS = {
    pycurl.E_COULDNT_RESOLVE_HOST: "cannot find {host}; check the address and the network",
    pycurl.E_COULDNT_RESOLVE_PROXY: "cannot find the proxy for {host}; check its address",
    pycurl.E_COULDNT_CONNECT: "cannot connect to {host}{via}; check the address and the network",
    pycurl.E_PARTIAL_FILE: "the response from {host} was cut short",
    pycurl.E_GOT_NOTHING: "{host} hung up without an answer",
    pycurl.E_RECV_ERROR: "the connection to {host}{via} broke",
    pycurl.E_SEND_ERROR: "the connection to {host}{via} broke",
    pycurl.E_BAD_CONTENT_ENCODING: "the response from {host} cannot be decompressed",
    pycurl.E_SSL_CONNECT_ERROR: "cannot set up TLS with {host}; check that it serves https",
    pycurl.E_PEER_FAILED_VERIFICATION: "the certificate of {host} is expired, for another name or "
    "from an unknown authority; to trust your own, set SSL_CERT_FILE",
    pycurl.E_SSL_CACERT_BADFILE: "cannot read the trusted certificates; check SSL_CERT_FILE",
    pycurl.E_FILESIZE_EXCEEDED: f"{{host}} sent more than {MAX_BODY >> 20} MB, the limit",
    100: "{host} sent headers that are too large",  # E_TOO_LARGE, which pycurl does not name
}


class Answer(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes
    peer: str
    """The address that answered."""


class Private(Unavailable):
    def __init__(self, host: str) -> None:
        super().__init__(
            f"{host} is a private address, and is fetched only if the config itself names it"
        )


class Transfer:
    """`request` is sent as it is, but to `target`. `allowed` has the last word on each address."""

    def __init__(
        self,
        request: Request,
        target: Target,
        allowed: Callable[[str], bool] | None,
        stopping: Callable[..., bool],
    ) -> None:
        self._request = request
        self._target = target
        self._allowed = allowed
        self._stopping = stopping
        self._lines: list[bytes] = []
        self._size = 0
        self._failure: Unavailable | None = None

    def run(self, seconds: float) -> Answer:
        curl = pycurl.Curl()
        try:
            with tempfile.SpooledTemporaryFile(_IN_MEMORY) as self._body:
                for option, value in self._options(seconds).items():
                    curl.setopt(option, value)
                curl.perform()
                self._body.seek(0)
                status, peer = curl.getinfo(pycurl.RESPONSE_CODE), curl.getinfo(pycurl.PRIMARY_IP)
                if self._request.make_room and 200 <= status < 300:
                    self._request.make_room(self._size)
                return Answer(status, _headers(self._lines), self._body.read(), peer)
        except pycurl.error as error:
            raise self._explain(int(error.args[0])) from None
        finally:
            curl.close()

    def _options(self, seconds: float) -> dict[int, Any]:
        request = self._request
        options = _certificates(os.getenv("SSL_CERT_FILE"), os.getenv("SSL_CERT_DIR")) | {
            pycurl.URL: self._target.url,
            pycurl.HTTPHEADER: _header_lines({**request.private_headers, **request.headers}),
            pycurl.USERAGENT: _encoded(request.user_agent or USER_AGENT),
            pycurl.ACCEPT_ENCODING: "",  # all that libcurl can undo
            pycurl.PROXY: _encoded(request.proxy or ""),
            pycurl.NOPROXY: "",
            pycurl.NOSIGNAL: True,
            pycurl.TIMEOUT_MS: max(int(seconds * 1000), 1),
            pycurl.CONNECTTIMEOUT: CONNECT_TIMEOUT,
            pycurl.MAXFILESIZE: MAX_BODY,
            pycurl.HEADERFUNCTION: self._lines.append,
            pycurl.WRITEFUNCTION: self._write,
            pycurl.NOPROGRESS: False,
            pycurl.XFERINFOFUNCTION: self._stopping,
        }
        if request.body is not None:
            options[pycurl.POSTFIELDS] = request.body
        if request.login:
            options[pycurl.USERNAME], options[pycurl.PASSWORD] = map(_encoded, request.login)
        if self._allowed:
            options[pycurl.OPENSOCKETFUNCTION] = self._open_socket
        return options

    def _open_socket(self, purpose: int, address: Any) -> socket.socket | int:
        # Checking the very address that is dialled leaves DNS no chance to change its answer.
        if self._allowed and self._allowed(address.addr[0]):
            return socket.socket(address.family, address.socktype, address.protocol)
        self._failure = Private(self._target.host)
        return pycurl.SOCKET_BAD

    def _write(self, data: bytes) -> int:
        self._size += len(data)
        if self._size > MAX_BODY:
            self._failure = self._explain(pycurl.E_FILESIZE_EXCEEDED)
            return 0
        try:
            return self._body.write(data)
        except OSError as error:
            self._failure = Unavailable(f"cannot write to the temporary folder: {error.strerror}")
            return 0

    def _explain(self, code: int) -> Unavailable:
        host = self._target.host
        if self._failure and code in (pycurl.E_COULDNT_CONNECT, pycurl.E_WRITE_ERROR):
            return self._failure
        if code == pycurl.E_ABORTED_BY_CALLBACK:
            return Unavailable(f"the request to {host} was called off")
        if code == pycurl.E_OPERATION_TIMEDOUT:
            if self._lines:
                return Unavailable(f"{host} timed out: no end after {self._request.timeout:g} s")
            return Silent(f"{host} timed out without an answer")
        problem = _PROBLEMS.get(code, f"the request to {{host}}{{via}} failed (curl error {code})")
        via = " through the proxy" if self._request.proxy else ""
        return Unavailable(problem.format(host=host, via=via))


def _encoded(text: str) -> bytes:
    """Bytes that a server sent, such as an ETag, go back as they came."""
    if any(character in text for character in "\0\r\n"):
        raise Unavailable("a header, login or proxy holds a line break; correct it in the config")
    return text.encode(errors="surrogateescape")


def _header_lines(headers: Mapping[str, str]) -> list[bytes]:
    # An empty Expect keeps libcurl from waiting for a go-ahead that few servers give.
    return [b"Expect:", *(_encoded(f"{name}: {value}") for name, value in headers.items())]


def _headers(lines: list[bytes]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for line in lines:
        name, colon, value = line.decode(errors="surrogateescape").partition(":")
        if line.startswith(b"HTTP/"):  # what came before was an interim response
            headers.clear()
        elif colon:
            name, value = name.strip().lower(), value.strip()
            is_list = name in headers and name in ("cache-control", "link")
            headers[name] = f"{headers[name]}, {value}" if is_list else value
    return headers


@functools.cache
def _certificates(file: str | None, folder: str | None) -> dict[int, Any]:
    """Point libcurl, which may have been built for another system, at this one's authorities."""
    if not file and not folder:
        import ssl

        paths = ssl.get_default_verify_paths()
        # A folder is read a certificate at a time, but a bundle in full for every connection.
        if paths.capath and any(name.endswith(".0") for name in os.listdir(paths.capath)):
            folder = paths.capath
        elif not (file := paths.cafile):
            return {}
    return {
        pycurl.CAINFO: file and os.fsencode(file),
        pycurl.CAPATH: folder and os.fsencode(folder),
    }
