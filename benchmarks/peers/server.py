"""Serves each feed from a loopback address of its own, with ETags and 100 ms of delay."""

import asyncio
import multiprocessing
import re
import resource
import socket
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

DELAY = 0.1
_FIRST_ENTRY = re.compile(rb"<(item|entry)[\s>]")
_NEW_ENTRY = {
    b"item": b"<item><guid>new-%d-%d</guid><title>News %d of feed %d</title>"
    b"<description>%s</description></item>",
    b"entry": b"<entry><id>new-%d-%d</id><title>News %d of feed %d</title>"
    b"<summary>%s</summary></entry>",
}


class Feeds:
    def __init__(self, urls: list[str], edition: Any) -> None:
        self.urls = urls
        self._edition = edition

    def add_entries(self) -> None:
        """Give every tenth feed a new entry."""
        self._edition.value += 1


@contextmanager
def serving(bodies: Sequence[bytes]) -> Iterator[Feeds]:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 16384), most))
    sockets = [
        socket.create_server((f"127.0.{1 + n // 250}.{1 + n % 250}", 0)) for n in range(len(bodies))
    ]
    fork = multiprocessing.get_context("fork")
    edition = fork.RawValue("i", 0)
    server = fork.Process(target=lambda: asyncio.run(_serve(sockets, bodies, edition)), daemon=True)
    server.start()
    urls = ["http://{}:{}/feed".format(*listener.getsockname()) for listener in sockets]
    for listener in sockets:
        listener.close()
    try:
        yield Feeds(urls, edition)
    finally:
        server.kill()


async def _serve(sockets: list[socket.socket], bodies: Sequence[bytes], edition: Any) -> None:
    async def answer(number: int, reader: Any, writer: Any) -> None:
        request = await reader.readuntil(b"\r\n\r\n")
        await asyncio.sleep(DELAY)
        current = edition.value if number % 10 == 0 else 0
        tag = b'"%d-%d"' % (number, current)
        fresh = tag not in request
        body = _with_entry(bodies[number], number, current) if fresh else b""
        status = b"200 OK" if fresh else b"304 Not Modified"
        writer.write(
            b"HTTP/1.1 %s\r\nETag: %s\r\nContent-Type: application/xml\r\n"
            b"Content-Length: %d\r\nConnection: close\r\n\r\n%s" % (status, tag, len(body), body)
        )
        await writer.drain()
        writer.close()

    for number, listener in enumerate(sockets):
        await asyncio.start_server(partial(answer, number), sock=listener)
    await asyncio.Event().wait()


def _with_entry(body: bytes, number: int, edition: int) -> bytes:
    first = _FIRST_ENTRY.search(body)
    if not (edition and first):
        return body
    text = b" ".join(b"w%d" % zlib.crc32(b"%d %d %d" % (number, edition, n)) for n in range(60))
    entry = _NEW_ENTRY[first[1]] % (edition, number, edition, number, text)
    return body[: first.start()] + entry + body[first.start() :]
