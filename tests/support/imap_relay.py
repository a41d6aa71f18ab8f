"""A TLS front for a test IMAP server, which records the traffic and can spoil it."""

import asyncio
import re
import ssl
import threading
import time
from contextlib import suppress

from tests.support.imap_servers import HOST


class Relay:
    def __init__(self, server, round_trip=0.0):
        self.sent = bytearray()
        """All that clients sent."""
        self.received = bytearray()
        self.connections = 0
        self.rewrite = lambda data: data
        """Applied to what clients send."""
        self.rewrite_answer = lambda data: data
        self._server = server
        self._delay = round_trip / 2
        self._cut = None
        self._silent_up_to = 0

    def cut(self, pattern, *, answered=True):
        """Drop the connection that next sends `pattern`: before the server sees it, or else when
        the server has carried the command out, but before the client hears of that."""
        self._cut = (re.compile(pattern), answered)

    def go_silent(self):
        """Pass nothing more on the connections that are open now, and keep them open."""
        self._silent_up_to = self.connections

    def __enter__(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._server.certificate.configure_cert(context)
        listening = threading.Event()

        async def listen():
            self._loop, self._done = asyncio.get_running_loop(), asyncio.Event()
            listener = await asyncio.start_server(self._serve, HOST, 0, ssl=context)
            self.port = listener.sockets[0].getsockname()[1]
            listening.set()
            await self._done.wait()
            listener.close()

        self._thread = threading.Thread(target=asyncio.run, args=[listen()], daemon=True)
        self._thread.start()
        listening.wait()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._done.set)
        self._thread.join()

    async def _serve(self, from_client, to_client):
        self.connections += 1
        number = self.connections
        from_server, to_server = await asyncio.open_connection(HOST, self._server.port)
        doomed = False

        def upward(data):
            nonlocal doomed
            self.sent += data
            if self._cut and self._cut[0].search(data):
                doomed, self._cut = self._cut[1], None
                if not doomed:
                    raise ConnectionError
            return self.rewrite(data)

        def downward(data):
            self.received += data
            if doomed and re.search(rb"(?m)^\w+ (?:OK|NO|BAD) ", data):
                raise ConnectionError
            return self.rewrite_answer(data)

        async def read(reader, queue):
            with suppress(OSError):
                while data := await reader.read(1 << 20):
                    queue.put_nowait((time.monotonic() + self._delay, data))
            queue.put_nowait(None)

        async def write(queue, writer, inspect):
            with suppress(OSError):
                while waiting := await queue.get():
                    await asyncio.sleep(waiting[0] - time.monotonic())
                    if number > self._silent_up_to:
                        writer.write(inspect(waiting[1]))

        up, down = asyncio.Queue(), asyncio.Queue()
        jobs = (write(up, to_server, upward), write(down, to_client, downward))
        writers = [asyncio.create_task(job) for job in jobs]
        readers = [
            asyncio.create_task(read(*end)) for end in ((from_client, up), (from_server, down))
        ]
        with suppress(asyncio.CancelledError):
            await asyncio.wait(writers, return_when=asyncio.FIRST_COMPLETED)
        for task in writers + readers:
            task.cancel()
        to_client.transport.abort()
        to_server.transport.abort()
