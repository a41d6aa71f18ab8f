"""The folders of one folder sink, and what each of them stands for."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from newsfilterd.api import NewsfilterdError, ProfileInfo
from newsfilterd_plugins.mail.mailbox import Folder, Mailbox


class Home(NamedTuple):
    """A profile's folder, or one of its topic folders."""

    profile: str
    topic: str | None = None


Place: TypeAlias = Home | Literal["More", "Less"]


class Tree:
    def __init__(
        self, mailbox: Mailbox, name: str, sink: str, profiles: Mapping[str, ProfileInfo]
    ) -> None:
        self.mailbox = mailbox
        self.root = mailbox.locate(name)
        self.served = [profile.name for profile in profiles.values() if sink in profile.sinks]
        self._names = {p.renamed_from: p.name for p in profiles.values() if p.renamed_from}
        self._names |= {name: name for name in profiles}

        self.places: dict[Folder, Place] = {}
        """Every folder that has a meaning, whether or not it exists."""
        self._claim("More")
        self._claim("Less")
        for name in self.served:
            for topic in (None, *profiles[name].topics):
                self._claim(Home(name, topic))
        self._required = [self.root, *self.places]
        # Old names, and profiles that deliver elsewhere by now, may have left folders behind.
        for old, name in self._names.items():
            for topic in (None, *profiles[name].topics):
                self.places.setdefault(self.folder(Home(old, topic)), Home(name, topic))

    def folder(self, place: Place) -> Folder:
        folder = self.root
        for name in place if isinstance(place, Home) else (place,):
            if name:
                folder = self.mailbox.child(folder, name)
        return folder

    def name(self, folder: Folder) -> str:
        """Return a folder's path within the tree."""
        return "/".join(folder[len(self.root) :])

    def current_name(self, profile: str) -> str | None:
        """Follow `renamed_from`. None means that the profile has been removed."""
        return self._names.get(profile)

    def missing(self) -> Sequence[Folder]:
        return self._missing(self.mailbox.folders(self.root))

    def grow(self) -> Sequence[Folder]:
        """Create what is missing, and return every folder of the tree, the user's own too."""
        existing = self.mailbox.folders(self.root)
        missing = self._missing(existing)
        for folder in missing:
            self.mailbox.create(folder)
        return [*existing, *missing]

    def _missing(self, existing: Sequence[Folder]) -> list[Folder]:
        return [folder for folder in self._required if folder not in existing]

    def _claim(self, place: Place) -> None:
        folder = self.folder(place)
        if folder in self.places:
            raise NewsfilterdError(
                f"{_describe(self.places[folder])} and {_describe(place)} would share the folder "
                f"{'/'.join(folder)}; rename one of them"
            )
        self.places[folder] = place


def _describe(place: Place) -> str:
    if not isinstance(place, Home):
        return f"the votes for {place.lower()}"
    return f"topic {place.topic!r}" if place.topic else f"profile {place.profile!r}"
