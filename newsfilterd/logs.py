"""One line for each event on standard error, with no secret in it."""

import logging
import os
import sys

from newsfilterd.api import redact

_SYSLOG_LEVELS = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4}


class _Formatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__()
        # Children inherit the variable, so systemd asks that it be compared with the stream.
        stream = os.fstat(2)
        self._journal = os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"

    def format(self, record: logging.LogRecord) -> str:
        text = "".join(c if c.isprintable() else " " for c in record.getMessage())
        if record.exc_info:
            text += "\n" + self.formatException(record.exc_info)
        if self._journal:
            return f"<{_SYSLOG_LEVELS.get(record.levelno, 3)}>{redact(text)}"
        level = "" if record.levelno == logging.INFO else f"{record.levelname.lower()}: "
        wipe_progress_bar = "\r\x1b[K" if os.isatty(2) else ""
        return wipe_progress_bar + level + redact(text)


def set_up(verbose: bool) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter())
    # Libraries stay at this level even when verbose: their debug output quotes the wire.
    logging.basicConfig(handlers=[handler], level=logging.ERROR, force=True)
    for package in ("newsfilterd", "newsfilterd_plugins"):
        logging.getLogger(package).setLevel(logging.DEBUG if verbose else logging.INFO)
