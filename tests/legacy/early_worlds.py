"""The four earlier default worlds, which the game replaces if the player has not touched them."""

from .places import CROSSINGS, ways


def _layout(*rows):
    """Rows of cells, each a kind and then its ways, as {square: (kind, ways)}."""
    return {
        f"{col},{row}": (words[0], words[1:])
        for row, text in enumerate(rows)
        for col, words in enumerate(part.split() for part in text.split("|"))
        if words
    }


_NORTH = (
    "cemetery E S | forest N E S W | crossing N E S W | woodpath N S W | fairyforest SW",
    "crossing N E | crossing N E S W | lake N E S W | clearing N NE E S W | castle S W",
)
_SOUTH = ("| campsite N E | crossing N E SW W | house N E W | treehouse N W", "| waterfall NE")
_SHORE = "| witch E S | beach E S W | mountains S W"
LAYOUTS = {
    "A": _layout(
        "| | mountains",
        "witch | cemetery | woodpath | fairyforest",
        "forest | crossing | clearing | castle",
        "lake | crossing | crossing | house | treehouse",
        "beach | | waterfall | campsite",
    ),
    "B": _layout(
        "sea E | sea E W | sea E S W | sea E W | sea W",
        "| witch E S | beach N E S W | mountains S W",
        *_NORTH,
        *_SOUTH,
    ),
    "C": _layout(_SHORE, *_NORTH, *_SOUTH),
    "D": _layout(
        _SHORE, *_NORTH, "| campsite N E S | crossing N E W | house N E W | treehouse N W", "| waterfall N"
    ),
}
STARTS = {"A": "2,2", "B": "3,3", "C": "3,2", "D": "3,2"}


def is_early(world):
    cells = world["cells"]
    if any(cell.get("things") for cell in cells.values()):
        return False
    kinds = {square: cell["kind"] for square, cell in cells.items()}
    if kinds == {square: kind for square, (kind, _) in LAYOUTS["A"].items()}:
        return True
    # The stored list counts here, so layout D's waterfall keeps its N.
    found = {
        square: (cell["kind"], ways(cell) if cell["kind"] in CROSSINGS else cell.get("ways", []))
        for square, cell in cells.items()
    }
    return any(found == LAYOUTS[name] for name in "BCD") and not any(c.get("name") for c in cells.values())
