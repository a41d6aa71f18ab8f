"""Stored items as documents. Each is analysed once, when it is first needed."""

from collections.abc import Mapping, Sequence

from newsfilterd.api import Document, Item
from newsfilterd.store import Store
from newsfilterd.text import analysis

_STEP = 1000


class Documents:
    blank = analysis.analyse(Item())

    def __init__(self, store: Store) -> None:
        self._store = store
        if store.db.get("analysis") != analysis.VERSION:
            self._forget()

    def _forget(self) -> None:
        """Drop all that was worked out from the items' text."""
        with self._store.transaction():
            self._store.items.forget_terms()
            self._store.cache.keep_only([])
            self._store.db.put("analysis", analysis.VERSION)

    def of(self, seqs: Sequence[int], at_hand: Mapping[int, Item] = {}) -> list[Document]:
        """Return them in the order asked for. `at_hand` saves loading items again."""
        documents: dict[int, Document] = {}
        for start in range(0, len(seqs), _STEP):
            documents |= self._load(seqs[start : start + _STEP], at_hand)
        return [documents[seq] for seq in seqs]

    def _load(self, seqs: Sequence[int], at_hand: Mapping[int, Item]) -> dict[int, Document]:
        documents, missing = {}, {}
        for seq, id, in_stream, packed in self._store.items.terms(seqs):
            position = seq if in_stream else 0
            if packed is None:
                missing[seq] = position
            else:
                documents[seq] = analysis.unpack(packed, id, position)
        if missing:
            items = {**self._store.items.load(missing.keys() - at_hand.keys()), **at_hand}
            documents |= {seq: analysis.analyse(items[seq], at) for seq, at in missing.items()}
            self._store.items.set_terms({seq: analysis.pack(documents[seq]) for seq in missing})
        return documents
