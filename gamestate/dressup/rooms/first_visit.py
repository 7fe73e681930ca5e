"""The things that some kinds of place are given when somebody first comes there."""

from collections.abc import Sequence

import msgspec

from gamestate import Cmd, Define, Globals, Make, Set, Symbol, World
from gamestate.dressup.events import Visit
from gamestate.dressup.legacy import Json
from gamestate.dressup.legacy.cells import square_key
from gamestate.dressup.legacy.progress import visits
from gamestate.dressup.legacy.things import thing_settings
from gamestate.dressup.roles import place_kind
from gamestate.dressup.rooms.plate import weigh_plates
from gamestate.dressup.templates import PLAIN_LOOKS, Item
from gamestate.dressup.vocabulary import VISITED

_STOCK: dict[str, list[tuple[str, int, int, Json]]] = {  # each thing's kind, x, z and looks
    "witchroom": [
        ("potion", -250, 260, {"color": "#fbc02d"}),
        ("potion", -190, 225, {"color": "#26a69a", "shape": "round"}),
        ("toadstool", 200, 250, {}),
        ("cavemushroom", 250, 215, {}),
        ("item", 130, 280, {"id": "toadstool"}),
    ],
    "healerroom": [
        ("potion", -240, 250, {"color": "#e53935"}),
        ("potion", -180, 220, {"color": "#f57c00", "shape": "round"}),
        ("bottle", 210, 260, {}),
        ("chocolate", 160, 225, {}),
        ("item", 250, 280, {"id": "glowcap"}),
    ],
    "smithy": [
        ("item", -240, 260, {"id": "hammer"}),
        ("item", -170, 225, {"id": "horseshoe"}),
        ("item", 190, 250, {"id": "sword"}),
        ("item", 250, 215, {"id": "shield"}),
        ("item", 120, 280, {"id": "helmet"}),
    ],
    "treeroom": [("net", -200, 260, {}), ("chocolate", 190, 240, {})],
    "clearing": [("bee", -150, 200, {}), ("bee", 180, 260, {})],
    "fairyforest": [("bee", 120, 220, {})],
    "forest": [("bee", -120, 230, {})],
}
_FIRST_SEED = 301


class FirstVisitState(msgspec.Struct, frozen=True):
    """A place that is due its things. `name` is its old key, which the `visited` of its `world` lacks.

    Some saves lack the mark of a place that `has_them` already.
    """

    here: Symbol
    kind: str
    name: str
    world: Symbol
    visited: Sequence[str]
    has_them: bool


def first_visit_state(world: World, e: Visit) -> FirstVisitState | None:
    """None for a place that is due nothing."""
    here = root = e.place
    kind = place_kind(world[here].template)
    if kind is None or kind not in _STOCK:
        return None
    while root.owner is not None:
        root = root.owner
    name, visited = _old_key(here, root), visits(world, root) if root.kind == "world" else None
    if visited is None or name in visited:
        return None
    has_them = any(
        id.owner and id.is_within(root) and _old_key(id.owner, root) == name
        for thing in _things(kind)
        for id in world.find(thing["kind"])
        if world.setting(id, "seed", None) == thing["seed"]
    )
    return FirstVisitState(here, kind, name, root, visited, has_them)


def first_visit(s: FirstVisitState | None, g: Globals, e: Visit) -> list[Cmd]:
    if s is None:
        return []
    for thing in () if s.has_them else _things(s.kind):
        _make(g, thing, s.here)
    return [Set(s.world, VISITED, sorted([*s.visited, s.name])), *weigh_plates(g.world, s.here)]


def _old_key(place: Symbol, root: Symbol) -> str:
    """Places that the old game shares have one key, so only the first to be visited gets the things."""
    if place.kind == "house":
        return f"treeroom:{place.name}"
    return square_key(place, root) or str(place.name if place.kind == "elsewhere" else place.kind)


def _things(place: str) -> list[Json]:
    return [
        PLAIN_LOOKS.get(kind, {}) | looks | {"kind": kind, "x": x, "z": z, "seed": seed}
        for seed, (kind, x, z, looks) in enumerate(_STOCK[place], start=_FIRST_SEED)
    ]


def _make(g: Globals, thing: Json, here: Symbol) -> None:
    kind, settings = thing["kind"], thing_settings(thing)
    if kind == "item":
        g.make(Item(**settings), here)
    else:
        g.do(*([] if kind in g.world.templates else [Define(kind)]), Make(kind, here, settings))
