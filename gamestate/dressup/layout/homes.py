"""How the old game finds the place that a kind and a number mean."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from gamestate.dressup.layout.castles import castle_name
from gamestate.dressup.layout.plan import RoleSettings
from gamestate.dressup.layout.settings import usual_layout
from gamestate.dressup.legacy import Json
from gamestate.dressup.legacy.cells import around, position
from gamestate.dressup.legacy.spellings import whole
from gamestate.dressup.roles import NUMBERED_BY, Role
from gamestate.dressup.vocabulary import MAX_ROOMS

T = TypeVar("T")

_COUNTED_BY = {"tent": ("campsite", "tents"), "treeroom": ("treehouse", "houses")}


def number_of(kind: str, holder: Json) -> int | None:
    """Which one of a numbered kind a background, a cell or a passage's `dest` means."""
    return (whole(holder.get(NUMBERED_BY[kind]), 1, MAX_ROOMS) or 1) if kind in NUMBERED_BY else None


def role_of(kind: str, number: int | None, choices: RoleSettings) -> Role:
    """The place that a kind and a number show. A number past the last room means the last."""
    if number is None:
        return Role(kind)
    castle = castle_name(choices) if kind == "castleroom" else ""
    part, name = _COUNTED_BY.get(kind, ("whole castle", "rooms"))
    count = choices(host := Role(part, castle)).get(name, usual_layout(host)[name])
    return Role(kind, castle, max(1, min(number, count)))


def row_by_row(keys: Iterable[str]) -> list[str]:
    return sorted(keys, key=lambda key: position(key)[::-1])


def squares_by_kind(cells: Json) -> dict[tuple[str, int | None], dict[str, str]]:
    """The keys of the squares of each kind and number, in the order given."""
    found: dict[tuple[str, int | None], dict[str, str]] = {}
    for key, cell in cells.items():
        found.setdefault((cell["kind"], number_of(cell["kind"], cell)), {})[key] = key
    return found


def nearest(by_square: Mapping[str, T], square: str | None) -> T | None:
    """What is at a square, or else beside it, or else first."""
    if square and len(by_square) > 1:
        for key in around(square):
            if key in by_square:
                return by_square[key]
    return next(iter(by_square.values()), None)
