"""The default world's squares and things, as the game's makers laid them out."""

from collections.abc import Iterator
from typing import Any

from gamestate.dressup.templates import ANY_THING, THINGS
from gamestate.dressup.vocabulary import ROCK_TONES

COLS, ROWS, START = 6, 7, "D4"

SQUARES = {
    "A1": ("deepsea", "E S"),
    "B1": ("sea", "E SE SW W"),
    "C1": ("sea", "E S W"),
    "D1": ("sea", "E SW W"),
    "E1": ("sea", "W"),
    "A2": ("deepsea", "N NE S"),
    "B2": ("witch", "E SE S"),
    "C2": ("beach", "N NE E SE S SW W NW"),
    "D2": ("mountains", "E SE S SW W"),
    "E2": ("treehouse", "S SW W"),
    "A3": ("deepsea", "N S"),
    "B3": ("forest", "N NE E SE S"),
    "C3": ("crossing", "N NE E SE S SW W NW"),
    "D3": ("woodpath", "N NE E S W NW"),
    "E3": ("fairyforest", "N SW W NW"),
    "A4": ("deepsea", "N"),
    "B4": ("crossing", "N NE E SE S SW NW"),
    "C4": ("lake", "N E SE S SW W NW"),
    "D4": ("clearing", "N NE E SE S SW W NW"),
    "E4": ("castle", "S SW W"),
    "A5": ("waterfall", "NE E SE S"),
    "B5": ("campsite", "N NE E SE S SW W"),
    "C5": ("crossing", "N NE E SE S SW W NW"),
    "D5": ("house", "N NE E SE S SW W NW"),
    "E5": ("treehouse", "N E SW W NW"),
    "F5": ("forest", "W"),
    "A6": ("forest", "N NE E"),
    "B6": ("crossing", "N NE E S W NW"),
    "C6": ("cemetery", "N NE E W NW"),
    "D6": ("lake", "N NE E W NW"),
    "E6": ("castle", "W NW"),
}
"""The kind of each square, and its ways."""

CROSSINGS = {
    "C3": {"crossFloor": "#76843a", "crossBack": "sky"},
    "B4": {"crossFloor": "#76843a", "crossBack": "mountains"},
    "C5": {"crossFloor": "#76843a", "crossBack": "sky"},
    "B6": {"crossFloor": "#76843a", "crossBack": "woods"},
}

# Each thing is its kind, x, z and seed, then what sets it apart from others of its kind.
_THINGS: dict[str, list[tuple[Any, ...]]] = {
    "A1": [
        ("shell", -282, 325, 1334, {"shape": "clam", "color": "#ffffff"}),
        ("shell", 308, 327, 7663, {"shape": "conch", "color": "#fdba74"}),
        ("shell", 125, 388, 2019),
        ("shell", -203, 347, 2932),
        ("shell", -10, 376, 2653),
        ("shell", 182, 335, 9180),
        ("shell", -146, 364, 3121),
        ("shell", -51, 400, 2749),
        ("shell", 239, 352, 8125),
    ],
    "A2": [
        ("seagrass", -260, 330, 8167),
        ("seafan", 245, 340, 3582),
        ("sealettuce", 138, 368, 5171),
        ("coral", -235, 370, 38069, {"mirror": True}),
    ],
    "A4": [
        ("chest", -260, 330, 71399),
        ("chest", 309, 392, 20207, {"size": 145, "mirror": True}),
        ("chest", 192, 372, 7656),
        ("chest", -286, 402, 8337),
        ("kelp", -10, 376, 8207),
        ("kelp", 182, 335, 8954),
        ("kelp", -146, 364, 6851),
        ("kelp", 47, 393, 2290),
        ("kelp", 239, 352, 8251),
        ("kelp", -338, 406, 7807),
        ("starfish", 104, 340, 6691),
        ("seafish", -224, 369, 6711),
    ],
    "C4": [
        ("pine", -260, 330, 7989),
        ("pine", 213, 329, 6198, {"size": 205}),
    ],
    "A5": [
        ("rock", -312, 254, 8049, {"size": 300}),
        ("rock", -303, 246, 3981, {"size": 295}),
        ("rock", 125, 388, 1374),
        ("rock", -329, 275, 5615),
        ("rock", -10, 376, 9571),
        ("rock", 182, 335, 4613),
        ("tree", 332, 268, 8644, {"size": 300}),
        ("pine", -302, 406, 8567),
        ("pine", -384, 246, 9890),
        ("pine", -292, 279, 6334),
        ("pine", -360, 342, 3961),
    ],
    "F5": [
        ("rock", -106, 293, 9349),
        ("rock", 93, 293, 3760),
        ("rock", 357, 406, 4428),
        ("rock", -259, 387, 3435),
        ("rock", -3, 406, 1717),
        ("rock", 381, 379, 1648),
        ("rock", -223, 406, 2525),
        ("rock", 233, 406, 4636),
        ("rock", 364, 349, 5501),
        ("rock", 87, 406, 8667),
        ("rock", 297, 314, 9413),
        ("rock", -348, 406, 6844),
        ("rock", -142, 398, 5444),
        ("rock", 375, 321, 1488),
        ("rock", -83, 406, 3132),
    ],
    "A6": [
        ("rock", -260, 330, 3479),
        ("rock", -307, 319, 4293, {"size": 200}),
        ("rock", 125, 388, 2572),
        ("rock", -284, 358, 1255),
        ("rock", -204, 310, 7266),
        ("rock", -164, 331, 1209),
        ("rock", -146, 364, 5332),
        ("rock", -230, 386, 2212),
        ("rock", -88, 385, 1993),
    ],
    "B6": [
        ("rock", -260, 330, 7542),
        ("rock", -68, 359, 8222),
        ("rock", 125, 388, 4640),
        ("rock", -203, 347, 7742),
        ("tree", -130, 369, 6975),
        ("tree", 222, 380, 5384),
    ],
}


def things() -> Iterator[tuple[str, str, dict[str, Any]]]:
    """The square, kind and settings of each thing. A square's rocks take the tones in turn."""
    for square, placed in _THINGS.items():
        for index, (kind, x, z, seed, *apart) in enumerate(placed):
            tone = {"tone": ROCK_TONES[index % len(ROCK_TONES)]} if kind == "rock" else {}
            yield square, kind, ANY_THING | THINGS[kind] | tone | dict(*apart, x=x, z=z, seed=seed)
