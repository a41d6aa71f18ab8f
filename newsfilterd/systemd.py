"""Tells systemd how the daemon is doing. Without systemd, it does nothing."""

import logging
import os
import socket
import time

log = logging.getLogger(__name__)


class Notifier:
    def __init__(self) -> None:
        self._address = os.environ.get("NOTIFY_SOCKET", "")
        self.watchdog = int(os.environ.get("WATCHDOG_USEC") or 0) / 1e6
        """The seconds of silence after which the daemon is restarted; 0 for never."""
        self._last_sign = 0.0

    def send(self, *lines: str) -> None:
        if not self._address:
            return
        address = "\0" + self._address[1:] if self._address[0] == "@" else self._address
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as connection:
                connection.settimeout(5)
                connection.sendto("\n".join(lines).encode(), address)
        except OSError as error:
            log.warning("cannot notify systemd: %s", error)

    def alive(self) -> None:
        """Call only where work has got somewhere, so that a stuck cycle falls silent."""
        if self.watchdog and time.monotonic() - self._last_sign > self.watchdog / 10:
            self._last_sign = time.monotonic()
            self.send("WATCHDOG=1")

    def reloading(self) -> None:
        self.send("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")
