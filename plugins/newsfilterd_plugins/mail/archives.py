"""Tell mail that was archived from mail that was moved. A folder's listing shows both as gone."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from newsfilterd.api import NewsfilterdError, Unavailable
from newsfilterd_plugins.mail.mailbox import GMAIL_NAMES, Folder, Mailbox

log = logging.getLogger(__name__)

_LATEST = 1000
"""Of each folder, only so many messages are looked at."""
_DAY = 86400


def hides_archiving(mailbox: Mailbox) -> bool:
    """Gmail archives by taking a label away, which is just how a move in two steps ends."""
    return any(part.lower() in GMAIL_NAMES for folder in mailbox.folders() for part in folder)


def lately_filed(
    mailbox: Mailbox,
    own: Collection[Folder],
    sought: Iterable[Mapping[str, str]],
    names: Sequence[str],
) -> Iterator[Mapping[str, str]]:
    """Yield the headers of the mail outside the `own` folders that may be one of the `sought`."""
    oldest = min(map(_date, sought), default=0)
    for folder in sorted({*mailbox.folders()} - {*own, *mailbox.marked("mirror")}):
        try:
            refs = mailbox.since(folder, oldest - _DAY)[-_LATEST:]
            yield from mailbox.headers(folder, refs, names).values()
        except Unavailable:
            raise
        except NewsfilterdError as error:  # another person's folder, say
            log.debug("%s is passed over: %s", "/".join(folder), error)


def _date(headers: Mapping[str, str]) -> float:
    from email.utils import parsedate_to_datetime

    try:
        return parsedate_to_datetime(headers.get("date", "")).timestamp()
    except (ValueError, OverflowError):
        return 0
