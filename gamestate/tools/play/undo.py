"""Undo and redo by single steps. Unlike in `Store.undo`, a tick is a step like any other."""

from gamestate.history import Store


def has_idle_ticks(store: Store) -> bool:
    """Whether time has passed since an undo. Those ticks are no step yet, so that redo still works."""
    return store.world.clock != store.at(store.position).clock


def move_by(store: Store, steps: int) -> bool:
    """Go forward or back, as far as play can. Idle ticks take one undo. Gives whether anything changed."""
    revision = store.revision
    if steps < 0 and has_idle_ticks(store):
        store.goto(store.position)  # which keeps them if they are final
    elif (end := min(max(store.position + steps, store.earliest), store.length)) != store.position:
        store.goto(end)
    return store.revision != revision
