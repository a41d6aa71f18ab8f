"""Find the replies to digests in an account's inbox and sent mail, changing neither."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import msgspec
from msgspec import Struct

from newsfilterd.api import Account, Context, Cursor, NewsfilterdError, Vote, Votes
from newsfilterd.api.messages import Message, parse_message
from newsfilterd_plugins.feedback import answers, screening
from newsfilterd_plugins.feedback.receipts import Ledger, Receipt
from newsfilterd_plugins.mail.connect import open_imap
from newsfilterd_plugins.mail.mailbox import INBOX, Folder, Ref

_DAY = 24 * 3600
LOOK_BACK = 7 * _DAY
"""A reply may turn up with an old date, as when it is moved out of the spam folder."""
_LANDMARKS = 20
_REMEMBERED_REPLIES = 2_000


class _Place(Struct, omit_defaults=True):
    """How far a folder has been read."""

    landmarks: list[Ref] = []
    """Its last messages. Whatever follows the last of them that is still there is new."""
    unread: list[Ref] = []
    """Those that the server did not hand over."""


class _Position(Struct):
    day: int = 0
    """Of the last reading, in Unix days, so that the cursor seldom changes."""
    places: dict[str, _Place] = {}
    counted: list[str] = []


class _Found(NamedTuple):
    message: Message
    token: str
    from_user: bool


class Replies:
    def __init__(self, account: Account, recipient: str | None, context: Context) -> None:
        self._mailbox = open_imap(account, context)
        self._user = screening.User([account.address, recipient or account.address])
        self._context = context

    def folders(self) -> list[Folder]:
        # Gmail shows a mail to oneself only among the sent ones.
        return [INBOX, *self._mailbox.marked("sent")]

    def read(self, cursor: Cursor) -> Votes:
        ledger = Ledger(self._context.memory)
        sent_at = ledger.digests()
        if not sent_at:
            return Votes((), cursor)
        position = msgspec.convert(cursor or {}, _Position)
        now = self._context.now()
        since = max(min(position.day * _DAY, now) - LOOK_BACK, min(now, *sent_at.values()))
        places = {}
        found: list[_Found] = []
        for folder in self.folders():
            name = "/".join(folder)
            places[name] = place = position.places.get(name, _Place())
            found += self._look_through(folder, since, place, sent_at)

        votes: list[Vote] = []
        receipts: list[Receipt] = []
        counted = dict.fromkeys(position.counted)
        for message, token, from_user in sorted(found, key=lambda f: f.message.date or now):
            reading = answers.understand(message, token)
            reply = answers.identify(message, token, reading)
            if reply in counted:
                continue
            if from_user:
                counted[reply] = None
                cast, receipt = answers.count(reply, reading, ledger.numbering(token))
                votes += cast
                receipts.append(receipt)
            elif reading.commands:  # it may be the user, writing from an alias
                receipts.append(answers.turn_away(f"{reply}?", message.sender))
        if receipts:
            ledger.add_receipts(receipts)
        position = _Position(int(now // _DAY), places, list(counted)[-_REMEMBERED_REPLIES:])
        return Votes(votes, msgspec.to_builtins(position))

    def _look_through(
        self, folder: Folder, since: float, place: _Place, tokens: Collection[str]
    ) -> Iterator[_Found]:
        """Yield the replies that are new in a folder, and move `place` past them."""
        refs = list(self._mailbox.since(folder, since))
        landmarks, unread = set(place.landmarks), set(place.unread)
        start = max((n + 1 for n, ref in enumerate(refs) if ref in landmarks), default=0)
        new = [ref for ref in refs[:start] if ref in unread] + refs[start:]
        headers = self._mailbox.headers(folder, new, screening.FIELDS) if new else {}
        wanted = [ref for ref in headers if self._may_answer(headers[ref], folder, tokens)]
        unread = set(new).difference(headers).union(wanted)
        for ref, raw in self._mailbox.fetch(folder, wanted) if wanted else ():
            unread.discard(ref)
            try:
                message = parse_message(raw or b"")
            except NewsfilterdError:  # too large or too broken to be a line of votes
                continue
            token = screening.token_in_headers(headers[ref], tokens)
            if token := token or screening.token_in_body(message.plain + message.html, tokens):
                yield _Found(message, token, self._user.wrote(headers[ref]))
        place.landmarks, place.unread = refs[-_LANDMARKS:], sorted(unread)

    def _may_answer(
        self, headers: Mapping[str, str], folder: Folder, tokens: Collection[str]
    ) -> bool:
        if folder != INBOX and not self._user.is_addressed(headers):
            return False
        # Without a token in its headers, only a note to oneself is worth downloading.
        return bool(
            screening.token_in_headers(headers, tokens)
            or (self._user.wrote(headers) and self._user.is_addressed(headers))
        ) and screening.is_written_by_hand(headers)
