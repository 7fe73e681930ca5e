"""The steps so far, as the player may know them."""

from collections.abc import Sequence

from gamestate import ABSENT, Symbol, World, same
from gamestate.cli.display.entries import entry_lines
from gamestate.cli.textgame.scene import Scene
from gamestate.history import Store
from gamestate.tools.play.view import HiddenMove

MAX_SEARCHED = 500  # steps, where each needs a view of its own


def step_phrase(store: Store, scene: Scene, step: int) -> str:
    if isinstance(event := scene.heading(store, step).event, HiddenMove):
        return str(event)
    return f'"{Scene(store.at(step - 1), scene.rules, scene.viewer).phrase(event)}"'


def why_lines(store: Store, scene: Scene, address: Symbol, settings: Sequence[str]) -> list[str]:
    lines = []
    for name in settings:
        if scene.has_secrets:
            entry = (
                scene.entry(store, step) if (step := _last_seen_change(store, scene, address, name)) else None
            )
        else:
            entry = store.why(address, name)
        lines += [f"{address}: {name} was last changed by", *entry_lines(entry)] if entry else []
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
    return next((step for step in steps if not same(now, value(scene.seen(store.at(step - 1))))), None)
