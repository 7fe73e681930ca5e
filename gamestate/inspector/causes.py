"""The step that last changed each setting of the record that is being watched."""

from gamestate import ABSENT, World, same
from gamestate.history import Entry, Store


class Causes:
    """`Store.why` may read the whole history, so its answers are kept while play goes on one step at a time."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._asked = "", store.line, store.position
        self._world: World = store.world
        self._entries: dict[str, Entry | None] = {}

    def of(self, key: str, names: list[str]) -> dict[str, Entry | None]:
        store, world = self._store, self._store.world
        is_next = self._asked in ((key, store.line, store.position), (key, store.line, store.position - 1))

        def entry(name: str) -> Entry | None:
            if key not in world:
                return None
            is_kept = is_next and name in self._entries and key in self._world
            if is_kept and same(self._world.setting(key, name, ABSENT), world.setting(key, name, ABSENT)):
                return self._entries[name]
            return store.why(key, name)

        self._entries = {name: entry(name) for name in names}
        self._asked, self._world = (key, store.line, store.position), world
        return self._entries
