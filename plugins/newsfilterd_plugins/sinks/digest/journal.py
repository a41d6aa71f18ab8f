"""What a digest sink remembers, so that neither a retry nor a crash makes a second edition."""

import msgspec
from msgspec import Struct

from newsfilterd.api import Memory

PAUSE = 6 * 3600
"""After a refused login or address. Trying a wrong password often can lock an account."""


class Letter(Struct, frozen=True):
    """One mail of a digest. It is on disk before it is sent, and is sent as it was written."""

    token: str
    name: str
    """Of its files, without the suffix."""
    time: float
    subject: str
    deliveries: list[str]
    confirms: list[str] | None
    """The replies whose receipts have been shown once it is sent; None for a later part."""


class State(Struct):
    started: float | None = None
    last_turn: float | None = None
    """When a digest was last written, refused or found empty."""
    last_mail: float | None = None
    days: list[str] = []
    """The last few local days on which the schedule called for a mail and got one."""
    resume_at: float | None = None
    """When to go on with a digest that did not get out."""
    unsent: list[Letter] = []
    went: set[str] = set()
    """Deliveries that were sent, for as long as the core still offers them."""
    suspects: set[str] = set()
    """Deliveries in a mail that the server refused for its content."""
    confirmed: list[str] = []

    def resumes(self, now: float) -> bool:
        """A wait that is longer than any that is ever set means that the clock was put back."""
        return self.resume_at is not None and not now < self.resume_at <= now + PAUSE


class Journal:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.state = msgspec.convert(memory.get("state") or {}, State)

    def save(self) -> None:
        self._memory.put("state", msgspec.to_builtins(self.state))

    def add(self, letters: list[tuple[Letter, str, str]]) -> None:
        """Record the mails of a digest, each with its text and HTML, when none is waiting."""
        self._memory.put("bodies", {letter.token: bodies for letter, *bodies in letters})
        self.state.unsent = [letter for letter, _, _ in letters]
        self.save()

    def waiting(self) -> list[tuple[Letter, str, str]]:
        bodies: dict[str, tuple[str, str]] = self._memory.get("bodies")
        return [(letter, *bodies[letter.token]) for letter in self.state.unsent]

    def mark_sent(self, letter: Letter) -> None:
        state = self.state
        state.went.update(letter.deliveries)
        state.suspects.difference_update(letter.deliveries)
        if letter.confirms is not None:
            state.confirmed = letter.confirms
            state.last_mail = letter.time
        self._keep([other for other in state.unsent if other.token != letter.token])

    def discard_unsent(self) -> None:
        self._keep([])

    def _keep(self, unsent: list[Letter]) -> None:
        self.state.unsent = unsent
        if not unsent:
            self.state.resume_at = None
        self.save()
        if not unsent:
            self._memory.put("bodies", None)
