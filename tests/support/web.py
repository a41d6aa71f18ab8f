"""A real HTTP server on loopback, for feeds, pages and webhooks.

url = web.serve("/feed", RSS, headers={"ETag": '"1"'})
web.handle("/hook", lambda request: Reply(status=429, headers={"Retry-After": "5"}))
web.requests[-1].headers["If-None-Match"]
"""

import contextlib
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import ports


@dataclass
class Received:
    method: str
    path: str
    """With the query."""
    headers: Message
    body: bytes


@dataclass
class Reply:
    body: bytes | str | Iterable[bytes] = b""
    """An iterable is sent piece by piece, with no Content-Length unless `headers` has one."""
    status: int | None = 200
    """With None, `body` is all that is sent: `Reply(status=None)` hangs up."""
    headers: dict[str, str] = field(default_factory=dict)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        web = self.server.web
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Received(self.command, self.path, self.headers, body)
        web.requests.append(request)
        route = web.routes.get(self.path) or web.routes.get(self.path.partition("?")[0])
        reply = route(request) if route else Reply("Not found", 404)
        with contextlib.suppress(OSError):  # clients give up on purpose
            self._send(reply)

    do_POST = do_PUT = do_GET

    def _send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = reply.headers
        if isinstance(body, bytes):
            headers, body = {"Content-Length": str(len(body))} | headers, [body]
        if reply.status is not None:
            self.send_response_only(reply.status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
        for piece in body:
            self.wfile.write(piece)

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class Web:
    """Listens on `address`, one of 127.x.y.z, and with TLS if given an `ssl.SSLContext`."""

    def __init__(self, address="127.0.0.1", tls=None):
        self.address = address
        self._holder = ports.reserve(address)
        self.port = self._holder.getsockname()[1]
        self.routes = {}
        self.requests = []
        self._tls = tls
        self.start()

    def start(self):
        """After `stop`, listen on the same port again."""
        self.stopped = threading.Event()  # a handler that hangs waits for this
        self._server = _Server((self.address, self.port), _Handler)
        self._server.web = self
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.stopped.set()
        self._server.shutdown()
        self._server.server_close()

    def close(self):
        self.stop()
        self._holder.close()

    def url(self, path="/"):
        return f"{'https' if self._tls else 'http'}://{self.address}:{self.port}{path}"

    def handle(self, path, handler):
        """Answer `path` with `handler(received) -> Reply`, and return its URL."""
        self.routes[path] = handler
        return self.url(path)

    def serve(self, path, body=b"", status=200, headers=None):
        """Answer `path` with a fixed reply, and return its URL."""
        return self.handle(path, lambda _: Reply(body, status, headers or {}))

    def redirect(self, path, target, status=302):
        return self.serve(path, status=status, headers={"Location": target})

    def hits(self, path):
        return [request for request in self.requests if request.path.partition("?")[0] == path]


@pytest.fixture
def make_web():
    """Start further servers: `make_web("127.0.0.2")`."""
    with contextlib.ExitStack() as stack:

        def make(*arguments, **options):
            server = Web(*arguments, **options)
            stack.callback(server.close)
            return server

        yield make


@pytest.fixture
def web(make_web):
    return make_web()
