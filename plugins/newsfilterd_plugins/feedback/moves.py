"""What a change in a message's folders and star says. Nothing here touches a mailbox."""

from collections import Counter
from typing import Literal, NamedTuple

from newsfilterd_plugins.mail.tree import Home, Place


class State(NamedTuple):
    places: tuple[Place, ...] = ()
    """One for each copy."""
    starred: bool = False


class Opinion(NamedTuple):
    kind: Literal["more", "less", "undo", "topic"]
    profile: str | None
    topic: str | None = None


def settle(home: Home | None, state: State) -> Home | None:
    """Return the folder that a message belongs to: the same as before, until it lies in another."""
    if home in state.places:
        return home
    homes = [place for place in state.places if isinstance(place, Home)]
    near = [place for place in homes if home and place.profile == home.profile]
    return next(iter(near or homes), home)


def opinions(
    before: State, now: State, home: Home | None, *, delivered: bool, returned: bool = False
) -> list[Opinion]:
    """Return what the user said, given the folder that the message belonged to.

    `delivered` is false for mail of the user's own. `returned` says that the message has been
    outside the tree since `before`: it was archived or deleted, so leaving meant nothing.
    """
    arrived = [place for place in now.places if place not in before.places]
    left = [] if returned else [place for place in before.places if place not in now.places]
    owner = home.profile if home else None
    said: dict[str | None, Literal["more", "less", "undo"]] = {}

    joined = _profiles(now) - _profiles(before) - {owner}
    if joined:
        if not returned:
            said |= dict.fromkeys(sorted(_profiles(before) - _profiles(now)), "less")
        said |= dict.fromkeys(sorted(joined), "more")
        if owner is None and len(joined) == 1:
            [owner] = joined

    if "Less" in arrived:
        said[owner] = "less"
    elif "Less" not in now.places:
        gained = Counter(now.places) - Counter(before.places)
        came_back = any(isinstance(place, Home) and place.profile == owner for place in gained)
        liked = now.starred or "More" in now.places
        if "More" in arrived:
            said[owner] = "more"
        elif now.starred and not before.starred:
            new_home = settle(home, now)
            said[new_home.profile if new_home else None] = "more"
        elif came_back and "Less" in left:
            said[owner] = "more" if liked or not delivered else "undo"
        elif came_back and "More" in left and delivered and not liked:
            said[owner] = "undo"

    return [Opinion(kind, profile) for profile, kind in said.items()] + [
        Opinion("topic", *place)
        for place in dict.fromkeys(arrived)
        if isinstance(place, Home) and place.topic and place != home
    ]


def _profiles(state: State) -> set[str]:
    return {place.profile for place in state.places if isinstance(place, Home)}
