"""The default map in the old game's form, and the earlier ones that it replaces while they are untouched."""

from gamestate.dressup import default_map
from gamestate.dressup.legacy import Json
from gamestate.dressup.legacy.cells import CROSSINGS, read_ways, spell_ways
from gamestate.model.squares import square_position

_Map = dict[str, tuple[str, list[str]]]

_FIRST = """
    C1 mountains
    A2 witch, B2 cemetery, C2 woodpath, D2 fairyforest
    A3 forest, B3 crossing, C3 clearing, D3 castle
    A4 lake, B4 crossing, C4 crossing, D4 house, E4 treehouse
    A5 beach, C5 waterfall, D5 campsite
"""
_WITH_SEA = """
    A1 sea E, B1 sea E W, C1 sea E S W, D1 sea E W, E1 sea W
    B2 witch E S, C2 beach N E S W, D2 mountains S W
    A3 cemetery E S, B3 forest N E S W, C3 crossing N E S W, D3 woodpath N S W, E3 fairyforest SW
    A4 crossing N E, B4 crossing N E S W, C4 lake N E S W, D4 clearing N NE E S W, E4 castle S W
    B5 campsite N E, C5 crossing N E SW W, D5 house N E W, E5 treehouse N W
    B6 waterfall NE
"""


def default_cells() -> Json:
    """The default map's cells, as yet without their things."""
    return {
        _key(name): {
            "kind": kind,
            **spell_ways(kind, ways.split()),
            **default_map.CROSSINGS.get(name, {}),
            "things": [],
        }
        for name, (kind, ways) in default_map.SQUARES.items()
    }


def default_members() -> Json:
    return {"cols": default_map.COLS, "rows": default_map.ROWS, "start": _key(default_map.START)}


def old_default_world() -> Json:
    cells = default_cells()
    for name, kind, settings in default_map.things():
        cells[_key(name)]["things"].append({"kind": kind, **settings})
    return default_members() | {"cells": cells}


def is_early_default(cells: Json) -> bool:
    """Whether these cells are one of the four earlier default maps, with nothing placed or changed."""
    if len(cells) not in (17, 18, 23) or any(cell.get("things") for cell in cells.values()):
        return False
    found = {key: (cell["kind"], _ways(cell)) for key, cell in cells.items()}
    if {key: (kind, []) for key, (kind, _) in found.items()} == _read(_FIRST):
        return True
    without_sea = _read(_WITH_SEA, skip=1) | _read("C1 beach E S W")
    earlier = without_sea | _read("B5 waterfall N, B4 campsite N E S, C4 crossing N E W")
    has_names = any(cell.get("name") for cell in cells.values())
    return found in (_read(_WITH_SEA), without_sea, earlier) and not has_names


def _ways(cell: Json) -> list[str]:
    return read_ways(cell["kind"], cell) if cell["kind"] in CROSSINGS else list(cell.get("ways", ()))


def _read(text: str, skip: int = 0) -> _Map:
    """Squares, each as its name, kind and ways. `skip` leaves out the top rows, and moves the others up."""
    squares = (square.split() for line in text.strip().splitlines()[skip:] for square in line.split(","))
    return {_key(name, skip): (kind, ways) for name, kind, *ways in squares}


def _key(name: str, up: int = 0) -> str:
    col, row = square_position(name)
    return f"{col},{row - up}"
