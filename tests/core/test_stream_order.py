from newsfilterd.api import Item
from newsfilterd.store import Store


def test_recent_items_include_those_stored_before_a_slow_sources(tmp_path):
    store = Store(tmp_path / "newsfilterd.db")
    seen = {"old": 10.0, "quick": 102.0, "slow": 101.0}
    items = [Item(id=name, keys=(name,), title=name, seen=at) for name, at in seen.items()]
    with store.transaction():
        _, quick, slow = store.items.add(items, None, private=False)
    assert store.items.first_since(100) == quick
    assert store.items.first_since(200) == slow + 1
    store.close()
