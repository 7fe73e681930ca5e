"""Every template of the game, with its default settings."""

from functools import cache, lru_cache
from typing import Any

from gamestate import Call, Symbol, Template, Text, WorldBuilder
from gamestate.dressup.vocabulary import EXITS, KINDS, ROCK_TONES, VERSION

COSTUMES = (
    *("tiger", "cat", "lion", "bear", "falcon", "raccoon", "bobcat", "leopard", "eagle", "cheetah", "jaguar"),
    *("moth", "falconsuit", "eaglesuit", "wolf", "deer", "dragon", "sasquatch", "witch", "fairy", "ghost"),
    *("gnome", "wizard", "monk", "robin", "knight", "queen", "king", "robot", "cowgirl", "cowboy", "ninja"),
    *("giraffe", "scuba", "diver"),
)
FRIEND = "person(friend)"

ANY_THING = {"x": 0, "z": 350, "seed": 1, "size": 100, "mirror": False}
THINGS: dict[str, dict[str, Any]] = {
    "rock": {"tone": ROCK_TONES[0]},
    "tree": {"h": 380, "leaves": "summer"},
    "pine": {"tiers": 6},
    "shell": {"shape": "scallop", "color": "#f8e1c7"},
    "chest": {"open": False},
    "kelp": {"color": "#2f8f4e"},
    "coral": {"color": "#fde047"},
    "starfish": {"color": "#fb923c"},
    "seagrass": {"color": "#4caf50"},
    "seafan": {"color": "#c084fc"},
    "sealettuce": {"color": "#8bc34a"},
    "seafish": {"color": "#ff9f1c", "bubbles": True},
    "sign": {"text": ""},
    "fencepiece": {},
    "lever": {"on": False, "works": [], "does": "doors", "rock": ROCK_TONES[0], "knob": "auto"},
    "trapdoor": {"open": False, "boulder": False, "shape": "circle", "spikes": True},
    "passage": {"open": True, "style": "arch", "to": "cave"},  # the Door of the way that it makes
}
"""What players place, with the defaults that each has beyond `ANY_THING`.

A lever `does` "doors" or "boulder" to the trap doors whose addresses it `works`. A chest `gives` gold unless it
says otherwise. A fallen rock has the address of its `pit`, which it covers while within 0.4 `prad` of (`px`, `pz`).
"""

CARRIABLE = ("item", "rock", "potion", "toadstool", "cavemushroom", "bottle", "chocolate", "net")
"""The kinds of thing that go in the backpack."""

PLAIN_LOOKS: dict[str, dict[str, Any]] = {
    "potion": {"shape": "flask", "color": "#1e88e5"},
    "toadstool": {"cap": "#d62828", "glow": False},
    "cavemushroom": {"style": "glowcap", "color": "#7dd3fc", "glow": True},
}
"""What these are given as they are put down, unless they have looks of their own."""

FIXTURES: dict[str, dict[str, Any]] = {
    "red_lever": {"on": False},
    "blue_lever": {"on": True},
    "pit": {"there": True, "open": False, "boulder_seed": 5},
    "hatch": {"open": True},
}
"""What rooms are built with. A lever's `on` is true while it is up, and a red one's pits are then open.

A trap room has `lever(L)` and `lever(R)`, which are red, `boulder_lever(L)` and `boulder_lever(R)`, which are blue,
and `pit(1)` and `pit(2)`. A tree room has a `hatch`. The rooms' own settings are in layout/settings.py and
layout/castles.py.
"""

CONTAINERS = ("world", "castle")
"""Places that only hold others. Nobody stands in one."""


class Plate(Template):
    """A switch in the floor. `lit` is true while it is down, and `held` while a thing lies on one for "any".

    The default world has no plates or items, so add the first with `g.make` or a builder, which declare them.
    """

    x: int | float = 0
    z: int | float = 350
    seed: int = 1
    size: int | float = 100
    mirror: bool = False
    uid: str = ""
    hidden: bool = False
    switch: str = "hold"  # or "toggle"
    wants: str = "crown"  # or "any"
    lit: bool = False
    held: bool = False
    opens: Symbol | None = None  # the square beside this one
    shows: list[Symbol] = []
    works: list[Symbol] = []
    legacy: dict[str, Any] = {}


class Item(Template):
    """A treasure or a tool, such as gems or a sword."""

    what: str = "gold"
    x: int | float = 0
    z: int | float = 350
    seed: int = 1
    size: int | float = 100
    mirror: bool = False
    uid: str = ""
    hidden: bool = False
    pack_entry: dict[str, Any] | None = None  # how it came into the backpack
    legacy: dict[str, Any] = {}


DECLARED: dict[str, type[Template]] = {"plate": Plate, "item": Item}
"""The typed things. The default world has none, so a world declares them when it first needs to."""


@lru_cache(maxsize=256)
def place_template(kind: str) -> str:
    return str(Call(Text("place"), Text(kind)))


def room_template(style: str) -> str:
    return f"place(castleroom)(style({style}))"


def person_template(costume: str) -> str:
    return f"person(costume({costume}))"


STYLES = {room_template(style): style for style in EXITS}
"""The style of each castle room template."""


def new_builder(seed: int | None) -> WorldBuilder:
    """A builder that knows the game's templates."""
    return _templates().copy(seed)


@cache
def _templates() -> WorldBuilder:
    builder = WorldBuilder(version=VERSION)
    for template in (
        *CONTAINERS,
        *map(place_template, KINDS),
        *STYLES,
        *(kind for kind in CARRIABLE if kind not in THINGS and kind != "item"),
        FRIEND,
        *map(person_template, COSTUMES),
    ):
        builder.template(template)
    for template, settings in FIXTURES.items():
        builder.template(template, settings=settings)
    for template, settings in THINGS.items():
        builder.template(template, settings=ANY_THING | settings)
    return builder
