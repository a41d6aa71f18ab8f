"""The database. All SQL is in this package."""

from pathlib import Path

from newsfilterd.store.cache import Cache
from newsfilterd.store.channels import Channels
from newsfilterd.store.connection import Connection, StoreError
from newsfilterd.store.decisions import Arrivals, Decisions
from newsfilterd.store.items import Items
from newsfilterd.store.judgements import Judgements
from newsfilterd.store.listing import Listing
from newsfilterd.store.outbox import Outbox
from newsfilterd.store.stories import Stories

__all__ = ["Store", "StoreError"]


class Store:
    def __init__(self, path: Path) -> None:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            advice = "set daemon.data_dir to a folder that you may write to"
            raise StoreError(f"cannot create {path.parent}: {error.strerror}; {advice}") from None
        self.db = Connection(path)
        self.db.prepare()
        self.transaction = self.db.transaction
        self.arrivals = Arrivals(self.db)
        self.cache = Cache(self.db)
        self.channels = Channels(self.db)
        self.decisions = Decisions(self.db)
        self.items = Items(self.db)
        self.judgements = Judgements(self.db)
        self.listing = Listing(self.db)
        self.outbox = Outbox(self.db)
        self.stories = Stories(self.db)

    def close(self) -> None:
        self.db.close()
