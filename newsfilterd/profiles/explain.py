"""Puts a classifier's reasons into plain words."""

from collections.abc import Sequence
from dataclasses import dataclass

from newsfilterd.api import Item, Reasons
from newsfilterd.profiles.models import ABOUT_ID, FILE_ID
from newsfilterd.store import Store
from newsfilterd.text.analysis import vocabulary

_TITLE_LENGTH = 70


@dataclass(frozen=True)
class Neighbour:
    phrase: str
    discreet_phrase: str
    """Without the subject of a mail or the name of a file, as a one-liner may reach a webhook."""
    liked: bool
    similarity: float


@dataclass(frozen=True)
class Explanation:
    terms_for: Sequence[str]
    terms_against: Sequence[str]
    neighbours: Sequence[Neighbour]
    note: str

    def line(self) -> str:
        """Why an item was accepted."""
        parts = [f"matches {', '.join(self.terms_for[:4])}"] if self.terms_for else []
        parts += [f"like {n.discreet_phrase}" for n in self.neighbours if n.liked][:1]
        line = "; ".join(parts) or self.note or "chosen by the filter"
        return line[0].upper() + line[1:]


def explain(
    store: Store, profile: str, items: Sequence[Item], reasons: Sequence[Reasons]
) -> list[Explanation]:
    phrases = _phrases(store, profile, {id for r in reasons for id, _ in r.examples})
    explanations = []
    for item, reason in zip(items, reasons, strict=True):
        words = vocabulary(item, dict(reason.terms)) if reason.terms else {}
        # A word may have several terms, and is named once, by its strongest.
        terms: dict[str, float] = {}
        for term, weight in reason.terms:
            if term in words:
                terms.setdefault(words[term], weight)
        # Likewise the descriptions of a profile and its topics, which share an id.
        nearest: dict[str, float] = {}
        for id, similarity in reason.examples:
            if id in phrases:
                nearest.setdefault(id, similarity)
        explanations.append(
            Explanation(
                terms_for=[word for word, weight in terms.items() if weight > 0],
                terms_against=[word for word, weight in terms.items() if weight < 0],
                neighbours=[Neighbour(*phrases[id], s) for id, s in nearest.items()],
                note=" ".join(reason.note.split()),
            )
        )
    return explanations


def _phrases(store: Store, profile: str, ids: set[str]) -> dict[str, tuple[str, str, bool]]:
    phrases = {ABOUT_ID: ("your description", "your description", True)}
    for id in ids:
        if id.startswith(FILE_ID):
            phrases[id] = (f"your example {id.removeprefix(FILE_ID)}", "an example of yours", True)
    seqs = store.items.find(ids).values()
    private = store.items.private(seqs)
    for seq, item in store.items.load(seqs, "brief").items():
        if vote := store.judgements.standing(seq, profile)[0]:
            verb = "liked" if vote == "more" else "disliked"
            short = len(item.title) <= _TITLE_LENGTH
            title = item.title if short else item.title[: _TITLE_LENGTH - 1] + "…"
            phrase = f"“{title}”, which you {verb}"
            discreet = f"something you {verb}" if seq in private else phrase
            phrases[item.id] = (phrase, discreet, vote == "more")
    return phrases
