"""Read votes from the folders of a folder sink.

A scan sees states, not moves. So the cursor keeps where each message was, and only a change votes.
"""

import logging
from collections.abc import Iterator, Mapping
from functools import partial

import msgspec

from newsfilterd.api import Context, Cursor, Item, NewsfilterdError, Vote, Votes
from newsfilterd_plugins.feedback.moves import Opinion, State, opinions, settle
from newsfilterd_plugins.feedback.sightings import (
    Halfway,
    Sighting,
    Sightings,
    differences,
    digest,
    pack,
)
from newsfilterd_plugins.feedback.survey import Disturbed, Survey
from newsfilterd_plugins.mail import own
from newsfilterd_plugins.mail.connect import source_folders, territory
from newsfilterd_plugins.mail.mailbox import Folder, MissingFolder, Ref
from newsfilterd_plugins.mail.marks import Headers, Origin, origin_of
from newsfilterd_plugins.mail.tree import Home, Tree

log = logging.getLogger(__name__)

MOVE_TIME = 30 * 60
"""How long after a copy the removal of the original still makes it a move. mutt removes it only
when the folder is next saved. The reading that follows the copy's always counts."""
REMEMBERED = 2000
"""How many messages are known again when they return to the tree."""
_DELIVERED = "delivered"


def expect(tree: Tree, context: Context, folder: Folder, tokens: Mapping[Ref, str]) -> None:
    """Tell the next reading of mail that was just delivered, so that it need not ask what it is.

    This only saves work: without the note, the mail's headers tell the same.
    """
    delivered, name = context.memory.get(_DELIVERED) or {}, tree.name(folder)
    packed = pack((digest(ref), digest(token), False) for ref, token in tokens.items())
    context.memory.put(_DELIVERED, delivered | {name: delivered.get(name, "") + packed})


def read(tree: Tree, context: Context, cursor: Cursor) -> Votes:
    old = msgspec.convert(cursor or {}, Sightings)
    delivered = context.memory.get(_DELIVERED)
    reading = _Reading(tree, context, old.including(delivered) if delivered else old)
    try:
        votes = list(reading.votes())
    except (Disturbed, MissingFolder):
        return Votes((), cursor)  # the user is at work; the next reading sees all of it
    if delivered:
        context.memory.put(_DELIVERED, None)
    if reading.new == old:
        return Votes(votes, cursor)
    return Votes(votes, msgspec.json.decode(msgspec.json.encode(reading.new)))


class _Reading:
    def __init__(self, tree: Tree, context: Context, old: Sightings) -> None:
        self._tree = tree
        self._history = context.history
        self._now = context.now()
        self._old = old
        self._survey = Survey(tree)
        self._places = {tree.name(folder): place for folder, place in tree.places.items()}
        self._inboxes = {
            tree.name(folder)
            for folder, place in tree.places.items()
            if isinstance(place, Home)
            and territory(tree.mailbox, "/".join(folder)) in source_folders(context)
        }
        """Profiles' folders that a source reads: the post brings mail there, not only the user."""
        waiting = {key: move for key, move in old.halfway.items() if move.until > self._now}
        self.new = Sightings({}, dict(old.gone), dict(old.homes), waiting)

    def votes(self) -> Iterator[Vote]:
        shelves = self._survey.take(self._old.shelves)
        changes = differences(self._old.shelves, shelves)
        if any(now is None for _, now in changes.values()):
            # It may have moved from a folder that was still to be listed to one that had been.
            shelves = self._survey.take(shelves)
            changes = differences(self._old.shelves, shelves)
        self.new.shelves = shelves

        headers = self._survey.headers({key for key, (_, now) in changes.items() if now})
        for key, (last, now) in changes.items():
            self.new.halfway.pop(key, None)
            if now:
                yield from self._judge(key, headers[key], last, now)
            elif last:
                self.new.gone[key] = last
        self._forget()

    def _judge(
        self, key: str, headers: Headers, last: Sighting | None, now: Sighting
    ) -> Iterator[Vote]:
        away = self.new.gone.pop(key, None)
        origin = origin_of(headers, self._history)
        if not origin and own.is_own(headers):  # a notice, a digest, or a reply to one
            return
        state = self._state(now)
        first_home = self._first_home(origin, state)
        seen = last or away or (self._as_delivered(first_home) if origin else self._as_posted(now))
        before = self._state(seen)
        home = settle(self._current(self._old.homes.get(key)) or first_home, before)
        judge = partial(opinions, delivered=bool(origin), returned=bool(away))

        halfway = self._old.halfway.get(key)
        if origin and not home:  # its profile is gone, or has a new name that nothing links to it
            said = []
        elif (
            halfway and self._completes(halfway, before, state) and not self._survey.hides_archiving
        ):
            start, home = self._state(halfway.before), self._current(halfway.home)
            counted = judge(start, before, home)
            said = [opinion for opinion in judge(start, state, home) if opinion not in counted]
        else:
            said = judge(before, state, home)
            if len(state.places) > len(before.places) > 0 and not away:
                self.new.halfway[key] = Halfway(seen, home, self._now + MOVE_TIME)

        # Some votes rest on the message's having left a folder, which archiving must not pass for.
        # The original of the user's own mail may well lie elsewhere all along.
        unmoved = judge(before, state, home, returned=True)
        if said and said != unmoved and (origin or halfway) and key in self._survey.archived:
            said = unmoved

        self.new.homes.pop(key, None)
        if (home := settle(home, state)) and home != first_home:
            self.new.homes[key] = home
            if home.topic and Opinion("undo", home.profile) in said:
                # An undo also withdraws a topic correction, which the folder still shows.
                said = list(dict.fromkeys([*said, Opinion("topic", *home)]))
        if said:
            yield from self._cast(key, origin, said)

    def _completes(self, halfway: Halfway, last: State, now: State) -> bool:
        """Nothing has happened since the copy, but that what it was copied from has gone."""
        left = set(last.places) - set(now.places)
        nothing_new = set(now.places) <= set(last.places) and now.starred <= last.starred
        return nothing_new and bool(left) and left <= set(self._state(halfway.before).places)

    def _cast(self, key: str, origin: Origin | None, said: list[Opinion]) -> Iterator[Vote]:
        item = None
        if not origin or not self._history.knows(origin.item_id):
            item = self._item(key, origin)
            if not item:
                return
        only = self._tree.served[0] if len(self._tree.served) == 1 else None
        for kind, profile, topic in said:
            item_id = origin.item_id if origin else ""
            yield Vote(kind=kind, item_id=item_id, item=item, profile=profile or only, topic=topic)

    def _item(self, key: str, origin: Origin | None) -> Item | None:
        from newsfilterd.api.messages import read_message
        from newsfilterd_plugins.mail.items import from_mail

        folder, raw = self._survey.fetch(key)
        try:
            if raw is None:
                raise NewsfilterdError("it is too large")
            item = from_mail(raw) if origin else read_message(raw)
        except NewsfilterdError as error:
            log.warning("a mail in %s cannot be learned from: %s", folder, error)
            return None
        # Thousands may be dropped in at once, and a vote needs only their text.
        item.html = ""
        item.mail = item.mail and msgspec.structs.replace(item.mail, raw=b"")
        return item

    def _state(self, sighting: Sighting) -> State:
        found = (self._places[name] for name in sighting.folders if name in self._places)
        return State(tuple(found), sighting.starred)

    def _first_home(self, origin: Origin | None, state: State) -> Home | None:
        """Return where a message was delivered, which no scan may have seen."""
        home = origin and self._current(Home(origin.profile, origin.topic))
        if home and origin and origin.stripped:
            kin = (p for p in state.places if isinstance(p, Home) and p.profile == home.profile)
            return next(kin, home)
        return home

    def _as_delivered(self, home: Home | None) -> Sighting:
        return Sighting(tuple(name for name, place in self._places.items() if place == home)[:1])

    def _as_posted(self, now: Sighting) -> Sighting:
        return Sighting(tuple(name for name in now.folders if name in self._inboxes))

    def _current(self, home: Home | None) -> Home | None:
        name = home and self._tree.current_name(home.profile)
        return Home(name, home.topic) if home and name else None

    def _forget(self) -> None:
        gone = self.new.gone
        if len(gone) <= REMEMBERED:
            return

        def would_vote_again(key: str) -> bool:
            state = self._state(gone[key])
            voted = "More" in state.places or "Less" in state.places
            return voted or state.starred or key in self.new.homes

        for key in sorted(gone, key=would_vote_again)[:-REMEMBERED]:
            del gone[key]
            self.new.homes.pop(key, None)
