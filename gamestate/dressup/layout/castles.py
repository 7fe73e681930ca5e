"""A castle: its rooms, the doors between them, and a trap room's levers and pits."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gamestate import Symbol
from gamestate.dressup.dice import draw
from gamestate.dressup.layout.plan import Part, Plan, RoleSettings
from gamestate.dressup.layout.settings import ROOM, usual_layout
from gamestate.dressup.roles import Role
from gamestate.dressup.templates import FIXTURES, room_template
from gamestate.dressup.vocabulary import (
    CASTLES,
    EXITS,
    MAX_ROOMS,
    PITS,
    ROCK_TONES,
    SIDES,
    Auto,
    Nowhere,
    Out,
    OutOfCastle,
    ToRoom,
    Wiring,
)

_TRAP_ROOM = {"wiring": "normal", "lever_seed": 1, "boulders": True, "boulder_tone": ROCK_TONES[0]}
_SIDE_DOORS = {"side": 4, "spiral": 4, "long": 6, "hall": 8}


def castle_name(choices: RoleSettings) -> str:
    """Which castle a square shows: N, M or D."""
    return str(choices(Role("castle")).get("castle_name", "N"))


def room_styles(plan: Plan, castle: Symbol) -> list[str]:
    """The style of each room of a castle, from room 1 on."""
    name = str(castle.name)
    return [
        _style(plan, name, n + 1) for n in range(plan.layout(castle, Role("whole castle", name))["rooms"])
    ]


def add_castle(plan: Plan, square: Symbol, name: str) -> Symbol:
    """Put castle N, M or D on a square, and give its address."""
    castle, role = square.child("castle", name), Role("whole castle", name)
    styles = room_styles(plan, castle)
    plan.add(castle, "castle", role, {**usual_layout(role), "outside": square})
    for number in range(1, MAX_ROOMS + 1):
        room = castle.child("room", number)
        if number > len(styles) and not plan.has(room):
            break
        add_room(plan, room, castle, styles, number)
    return castle


def add_room(plan: Plan, id: Symbol, castle: Symbol, styles: Sequence[str], number: int) -> Part:
    """Put one of a castle's rooms at an address, which may be a square of its own."""
    style = _style(plan, str(castle.name), number)
    defaults = {"castle": castle, "number": number, **ROOM, **(_TRAP_ROOM if style == "trap" else {})}
    room = plan.add(id, room_template(style), Role("castleroom", str(castle.name), number), defaults)
    room.settings.pop("style", None)  # the template says it
    for dir, target in _exits(room.layout, styles, number) if number <= len(styles) else [("out", 0)]:
        if target in (0, "out"):
            room.way(dir, castle.owner or castle)
        elif isinstance(target, int) and 1 <= target <= len(styles) and target != number:
            room.way(dir, castle.child("room", target))
    if style == "trap":
        _add_trap(plan, room)
    return room


def read_out(setting: object) -> Out:
    """A room's `out` setting: "auto", "out", "none" or a room number."""
    if isinstance(setting, int):
        return ToRoom(setting)
    return OutOfCastle() if setting == "out" else Nowhere() if setting == "none" else Auto()


def way_out(styles: Sequence[str], number: int, out: Out) -> int | None:
    """The room that a room's way out leads to: 0 for outside the castle, and None for nowhere.

    >>> way_out(["king", "trap", "dungeon1"], 3, Auto())
    2
    """
    exits = EXITS[styles[number - 1]] if 1 <= number <= len(styles) else "hall"
    if exits == "hall":
        return None
    match out:
        case OutOfCastle():
            return 0
        case ToRoom(room):
            return room if 1 <= room <= len(styles) else None
        case Nowhere() if exits in ("side", "long", "spiral"):
            return None
    if exits == "ladder" and "trap" in styles:
        return styles.index("trap") + 1
    return 0 if number == 1 else 1


def wire(wiring: str, seed: float) -> tuple[str, ...]:
    """The side of the levers that work each pit.

    >>> wire(Wiring.Reversed, 1), wire(Wiring.Random, 7)
    (('R', 'L'), ('L', 'L'))
    """
    if wiring == Wiring.Random:
        return tuple("L" if draw(seed, index) < 0.5 else "R" for index in (0, 1))
    return SIDES[::-1] if wiring == Wiring.Reversed else SIDES


def _style(plan: Plan, castle: str, number: int) -> str:
    usual = CASTLES[castle][number - 1] if number <= len(CASTLES[castle]) else "king"
    return str(plan.choices(Role("castleroom", castle, number)).get("style", usual))


def _exits(room: Mapping[str, Any], styles: Sequence[str], number: int) -> Iterator[tuple[str, object]]:
    exits = EXITS[styles[number - 1]]
    out = way_out(styles, number, read_out(room["out"]))
    yield "out", out
    for door in range(1, min(room["doors"], _SIDE_DOORS.get(exits, 0)) + 1):
        target = room[f"door_{door}"]
        if (0 if target == "out" else target) != out:
            yield f"door {door}", target
    if exits == "long":
        yield "far", room["far"]
    if exits in ("trap", "all", "hall"):
        yield "back", room["back"]
    if exits == "hall":
        spiral = styles.index("spiral") + 1 if "spiral" in styles else None
        yield "stairs", spiral if room["stairs"] == "auto" else room["stairs"]
    if exits == "all":
        for other, style in enumerate(styles, start=1):
            if EXITS[style] != "ladder" and other != out:
                yield f"arch {other}", other


def _add_trap(plan: Plan, room: Part) -> None:
    def add(template: str, kind: str, side: int | str, **defaults: object) -> Part:
        role = room.role._replace(part=template, side=side)
        return plan.add(room.id.child(kind, side), template, role, FIXTURES[template] | defaults, at=room.id)

    up = {side: add("red_lever", "lever", side).settings["on"] for side in SIDES}
    for side in SIDES:
        add("blue_lever", "boulder_lever", side)
    for number, side in zip(PITS, wire(room.settings["wiring"], room.settings["lever_seed"]), strict=True):
        add("pit", "pit", number, open=up[side], boulder_seed=4 + number)
