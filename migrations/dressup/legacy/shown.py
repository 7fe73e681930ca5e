"""The place shown. Its things exist twice: in `background`, and in its home, a cell or an entry of `off`."""

from typing import NamedTuple

from gamestate import same
from gamestate.dressup.layout.homes import nearest, number_of, role_of, row_by_row, squares_by_kind
from gamestate.dressup.layout.insides import INSIDES
from gamestate.dressup.legacy import Json
from gamestate.dressup.legacy.cells import CROSS_KEYS, CROSSINGS, read_ways
from gamestate.dressup.legacy.own import applied_own, global_settings
from gamestate.dressup.legacy.spellings import SavedSettings
from gamestate.dressup.roles import place_key


class Home(NamedTuple):
    """The square that is the shown place's home, if there is one, and the shown place's key in `off`."""

    square: str | None
    key: str


def players_square(world: Json) -> str | None:
    """The player's square, if it is on the map."""
    return str(world["at"]) if world.get("at") in world["cells"] else None


def home_of(background: Json, world: Json) -> Home:
    kind, cells, at = background.get("kind", "none"), world["cells"], players_square(world)
    number = number_of(kind, background)
    keys = row_by_row(key for key, cell in cells.items() if cell["kind"] == kind)
    matching = squares_by_kind({key: cells[key] for key in keys})
    choices = SavedSettings(background)
    if at and at != world.get("applied") and number and cells[at]["kind"] == INSIDES[kind].outside:
        choices = SavedSettings(global_settings(background, world, applied_own(world)), cells[at].get("own"))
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
    if things == [] and world.get("off", {}).get(home.key):
        del world["off"][home.key]
        return True
    return False


def _cross_keys(cell: Json) -> list[str]:
    if cell["kind"] not in CROSSINGS:
        return []
    return [key for key in cell if key.startswith("cross") and key != "crossThings"]


def _lay(holder: Json, members: Json) -> bool:
    changed = {
        key: value for key, value in members.items() if key not in holder or not same(holder[key], value)
    }
    holder |= changed
    return bool(changed)
