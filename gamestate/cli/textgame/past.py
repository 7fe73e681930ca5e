"""The steps so far, as the player may know them."""

from collections.abc import Iterator, Sequence

from gamestate import ABSENT, Say, Symbol, World, diff, same
from gamestate.cli.entries import entry_lines
from gamestate.cli.textgame.scene import Scene
from gamestate.history import Store

MAX_SEARCHED = 500  # steps, where each needs a view of its own


def step_lines(store: Store, scene: Scene, step: int) -> Iterator[str]:
    entry = store.entry(step)
    if not scene.has_secrets:
        yield from entry_lines(entry)
        return
    # Another player's event may hold a secret, and a rule's name may tell what a hidden thing is.
    what = entry.event if entry.actor == scene.viewer else "a move"
    yield f"step {step}: {what}{f' by {entry.actor}' if entry.actor else ''}"
    said = (command for command in entry.commands if type(command) is Say)
    yield from (f'  "{line.text}"' for line in said if line.to in (None, scene.viewer))
    changes = diff(scene.view(store.at(step - 1)), scene.view(store.at(step)))
    yield from (f"  {change}" for change in changes if not change.is_bookkeeping)


def step_phrase(store: Store, scene: Scene, step: int) -> str:
    heading = store.heading(step)
    if scene.has_secrets and heading.actor != scene.viewer:
        return "a move"
    return f'"{Scene(store.at(step - 1), scene.rules, scene.viewer).phrase(heading.event)}"'


def why_lines(store: Store, scene: Scene, address: Symbol, settings: Sequence[str]) -> list[str]:
    lines = []
    for name in settings:
        if scene.has_secrets:
            step = _last_seen_change(store, scene, address, name)
            told = list(step_lines(store, scene, step)) if step else []
        else:
            told = list(entry_lines(entry)) if (entry := store.why(address, name)) else []
        lines += [f"{address}: {name} was last changed by", *told] if told else []
    what = f"{settings[0]} of" if len(settings) == 1 else "a setting of"
    which = f"of the last {MAX_SEARCHED} that you saw" if scene.has_secrets else "that this game remembers"
    return lines or [f"No step {which} changed {what} {address}."]


def _last_seen_change(store: Store, scene: Scene, address: Symbol, name: str) -> int | None:
    """`store.why` would also tell of a change that was hidden when it was made."""

    def value(view: World) -> object:
        if address not in view:
            return ABSENT
        is_move = name == "where" and address in view.instances
        return view.instances[address].where if is_move else view.setting(address, name, ABSENT)

    now, steps = value(scene.world), range(store.position, store.first, -1)[:MAX_SEARCHED]
    return next((step for step in steps if not same(now, value(scene.view(store.at(step - 1))))), None)
