"""The place shown. Its things exist twice: in `background`, and in its home, a cell or an entry of `off`."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple, TypeVar

from gamestate import same
from gamestate.dressup.layout.castles import room_styles
from gamestate.dressup.layout.plan import Choices, Plan, Role
from gamestate.dressup.layout.squares import castle_name
from gamestate.dressup.layout.tree_houses import TREE
from gamestate.dressup.vocabulary import MAX_ROOMS
from migrations.dressup.legacy import Json
from migrations.dressup.legacy.cells import CROSS_KEYS, CROSSINGS, around, position, read_ways
from migrations.dressup.legacy.own import applied_own, global_settings
from migrations.dressup.legacy.spellings import Chosen, whole

T = TypeVar("T")

NUMBERED_BY = {"castleroom": "castleRoom", "treeroom": "inside", "tent": "tent"}
HOSTS = {"castleroom": "castle", "treeroom": "treehouse", "treetop": "treehouse", "tent": "campsite"}


class Home(NamedTuple):
    """The square that is the shown place's home, if there is one, and the shown place's key in `off`."""

    square: str | None
    key: str


@lru_cache(maxsize=256)
def place_key(role: Role) -> str:
    """
    >>> place_key(Role("castleroom", "N", 3)), place_key(Role("tent", number=2)), place_key(Role("cave"))
    ('castleroom:N:3', 'tent:2', 'cave')
    """
    return ":".join([role.part, *(str(part) for part in (role.castle, role.number) if part)])


def number_of(kind: str, holder: Json) -> int | None:
    """Which one of a numbered kind a background, a cell or a passage's `dest` means."""
    return (whole(holder.get(NUMBERED_BY[kind]), 1, MAX_ROOMS) or 1) if kind in NUMBERED_BY else None


def role_of(kind: str, number: int | None, choices: Choices) -> Role:
    """The place that a kind and a number show. A number past the last room means the last."""
    if number is None:
        return Role(kind)
    if kind == "castleroom":
        castle = castle_name(Plan(choices))
        return Role(kind, castle, min(number, len(room_styles(Plan(choices), castle))))
    count = choices(Role(HOSTS[kind])).get(*(("tents", 2) if kind == "tent" else ("houses", TREE["houses"])))
    return Role(kind, number=max(1, min(number, count)))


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
    near = (by_square[key] for key in around(square) if key in by_square) if square else iter(())
    return next(near, next(iter(by_square.values()), None))


def square_of(world: Json) -> str | None:
    """The player's square, if it is on the map."""
    return str(world["at"]) if world.get("at") in world["cells"] else None


def home_of(background: Json, world: Json) -> Home:
    kind, cells, at = background.get("kind", "none"), world["cells"], square_of(world)
    number = number_of(kind, background)
    keys = row_by_row(key for key, cell in cells.items() if cell["kind"] == kind)
    matching = squares_by_kind({key: cells[key] for key in keys})
    choices = Chosen(background)
    if at and at != world.get("applied") and cells[at]["kind"] == HOSTS.get(kind):
        choices = Chosen(global_settings(background, world, applied_own(world)), cells[at].get("own"))
    return Home(nearest(matching.get((kind, number), {}), at), place_key(role_of(kind, number, choices)))


def reconcile(background: Json, world: Json) -> str | None:
    """Make the two copies equal, as loading the page does. Says which won, if they differed."""
    home = home_of(background, world)
    overwrote = not world.get("at") and _copy_to_home(background, world, home)
    if not copy_from_home(background, world, home) and not overwrote:
        return None
    winner = "background" if overwrote else "its home"
    return f"the two copies of the shown place ({home.square or home.key}) differed, and {winner} won"


def copy_from_home(background: Json, world: Json, home: Home, arriving: bool = False) -> bool:
    """Make `background` show its home. Gives whether that changed it."""
    cell = world["cells"][home.square] if home.square else {}
    things = cell.get("things", []) if home.square else world.get("off", {}).get(home.key, [])
    changed = _lay(background, {"things": things} if things or "things" in background else {})
    if cell.get("kind") in CROSSINGS:
        shut = {key: False for key in CROSS_KEYS if background.get(key)}
        reshaped = _lay(background, shut | {key: cell[key] for key in _cross_keys(cell)})
        if arriving or (reshaped and "crossLive" in background):
            background["crossLive"] = ",".join(read_ways(cell["kind"], cell))
        changed |= reshaped
    return changed


def _copy_to_home(background: Json, world: Json, home: Home) -> bool:
    things = background.get("things")
    if home.square:
        cell = world["cells"][home.square]
        live = {key: background[key] for key in _cross_keys(cell) if key in background}
        return _lay(
            cell, live | ({"things": things} if things or (things == [] and "things" in cell) else {})
        )
    if things:
        return _lay(world.setdefault("off", {}), {home.key: things})
    return things == [] and bool(world.get("off", {}).get(home.key) and world["off"].pop(home.key))


def _cross_keys(cell: Json) -> list[str]:
    return [key for key in cell if key.startswith("cross") and key != "crossThings"] * (
        cell["kind"] in CROSSINGS
    )


def _lay(holder: Json, members: Json) -> bool:
    changed = {
        key: value for key, value in members.items() if key not in holder or not same(holder[key], value)
    }
    holder |= changed
    return bool(changed)
