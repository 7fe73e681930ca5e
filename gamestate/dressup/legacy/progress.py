"""What the old game remembers of play: the rooms that have had their things, and the plate puzzle's prize."""

from collections.abc import Mapping
from typing import Any

from gamestate import GAME, Symbol, World
from gamestate.dressup.legacy import KEPT, Json
from gamestate.dressup.legacy.own import global_settings
from gamestate.dressup.vocabulary import SOLVED, VISITED
from gamestate.model.squares import square_of

MARKS = "carrySeeded"
"""A world's member that marks each place that has had its things. In `background`, the older mark for all."""


def read_visits(id: str, members: Mapping[str, Any], state: Mapping[str, Any]) -> list[str] | None:
    """The old keys of a world's marked places. None if the save is from before rooms had things of their own."""
    if not (MARKS in members or "dungeon" in state or MARKS in _within(state, "background")):
        return None
    marks = _within(members, MARKS)
    names = (mark.split(":", 2)[-1] for mark in marks)
    return sorted({name for name in names if marks.get(visit_mark(id, name))})


def visit_mark(id: str, name: str) -> str:
    """
    >>> visit_mark("w1", "3,3"), visit_mark("w2", "treeroom:1")
    ('sq:w1:3,3', 'off:w2:treeroom:1')
    """
    return f"{'sq' if ',' in name else 'off'}:{id}:{name}"


def visits(world: World, root: Symbol) -> list[str] | None:
    """The `visited` of a `world(…)`. One that was stored before 0.3.0 has only the marks that it kept."""
    if (names := world.setting(root, VISITED, None)) is not None:
        return list(names)
    kept = _kept(world, root)
    return read_visits(kept.get("id", ""), _within(kept, "members"), _within(_kept(world, GAME), "state"))


def has_prize(world: World, place: Symbol) -> bool:
    """Whether the plates of a place would give the prize. A square may have its own puzzle."""
    square, shared = square_of(place), _puzzle_settings(world)
    own = _within(_kept(world, square), "rest", "own") if square else {}
    solved = world.setting(GAME, SOLVED, None) or ()
    if any(square_of(other) == square for other in solved):
        return False
    if solved and shared.get("instEdit") != "instance":
        shared["plateSolved"] = True
    reward, is_solved = (own.get(key, shared.get(key)) for key in ("plateReward", "plateSolved"))
    return bool(reward) and not is_solved


def _puzzle_settings(world: World) -> Json:
    kept = _kept(world, GAME)
    shown = _within(kept, "state", "background")
    settings = {key: shown.get(key) for key in ("plateReward", "plateSolved", "instEdit")}
    was_in = _within(_kept(world, kept.get("world", GAME)), "members")
    return global_settings(settings, dict(was_in), dict(_within(kept, "own")))


def _kept(world: World, id: Symbol) -> Mapping[str, Any]:
    """Unlike `kept_by`, it copies nothing, so a move can afford it."""
    kept = world.setting(id, KEPT, None) if id == GAME or id in world else None
    return kept if isinstance(kept, Mapping) else {}


def _within(value: Any, *path: str) -> Mapping[str, Any]:
    for key in path:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value if isinstance(value, Mapping) else {}
