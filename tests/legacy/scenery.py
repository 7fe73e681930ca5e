"""The random parts of a played save: things, cells, settings and looks."""

import random
import string

from . import saves
from .places import INSIDES, NUMBERED_BY
from .settings import CASTLES, DEFAULTS, EXITS, ROCK_TONES, hatch_key

OUTDOORS = (
    *("forest", "deepsea", "beach", "sea", "cemetery", "farmyard", "fairyforest", "mountains", "woodpath"),
    *("pasture", "desert", "crossing", "crossing", *INSIDES, "castle", "castle", "castle", "treehouse"),
)
LOOSE_PLACES = ("imagination", "emptyroom", "bubblespace", "bubbleroom")
LOOK_KEYS = (
    *("face", "hair", "body", "shirt", "hands", "pants", "undies", "shoes"),
    *("costume", "rightHand", "rightShoe", "visible"),
)
TEXTS = ("moon", "Zoë's", "my house", 'say "hi"', "a(b).c", "42", "🏰 keep", "<b>&", "back\\slash", "城")
# Cutting a name to length can split an emoji's two UTF-16 units.
HALF_EMOJI = ("pony \ud83d", "\udc0e pony")
THINGS = {
    "rock": {"tone": "#b4afa4"},
    "tree": {"h": 380, "leaves": "autumn"},
    "pine": {"tiers": 5},
    "shell": {"shape": "conch", "color": "#fde68a"},
    "chest": {"open": False},
    "seafish": {"color": "#38bdf8", "bubbles": True},
    "fencepiece": {"tileW": 62.5},
    **{
        kind: {"color": "#15803d"}
        for kind in ("kelp", "coral", "starfish", "seagrass", "seafan", "sealettuce")
    },
}
LATER_THINGS = (
    {
        "kind": "plate",
        "uid": "s1x",
        "switch": True,
        "wants": "gem",
        "opens": [],
        "shows": None,
        "works": ["dz"],
    },
    {"kind": "item", "item": {"id": "gem", "count": 2}},
    {"kind": "bee", "on": 1},
    {"kind": "chest", "open": True, "treasure": True, "gives": ["gem", "key"]},
    {"kind": "passage", "style": "ladder", "to": "cavecross", "hidden": True},
)
NUMBERED_PARTS = {
    ("Cat", 8): ("Fur", "White", "Eyes", "Pose", "Spot", "Size", "Lfo", "Offset"),
    ("Throne", 6): ("Size", "Theme", "Cat", "Fur", "White", "Eyes", "Pose", "CatSize", "Lfo", "Offset"),
    ("Horse", 4): ("Coat", "Mane", "Mark", "Lfo", "Offset"),
}
CASTLE_LOOK = {
    **dict.fromkeys(("Levels", "Trees", "Moat", "Cats", "Thrones", "Horses"), 3),
    **dict.fromkeys(
        ("Stone", "Roof", "Carpet", "Carpet_B", "FlagA", "FlagB", "FlagA_B", "FlagB_B"), "#aa7744"
    ),
    **dict.fromkeys(("FlagStyle", "FlagStyle_B"), "stripes"),
    **dict.fromkeys(("PitShape1", "PitShape2"), "circle"),
}


def full_background():
    """Every castle key that a real save has and the other known defaults, with made-up looks."""
    found = DEFAULTS | {"figSize": 100, "figUnit": "scene", "seat": None, "objectsOff": {}, "skyLat": 51.5}
    found |= {"cauldronFumes": "simple", "toys": 10, "pic1": "lake", "r2pic1": "sea", "north_forest": 40}
    for castle in CASTLES:
        found |= {f"castle{name}{castle}": value for name, value in CASTLE_LOOK.items()}
        for (part, most), fields in NUMBERED_PARTS.items():
            for n in range(1, most + 1):
                found |= {f"castle{part}{n}{field}{castle}": f"{field.lower()} {n}" for field in fields}
    return found


class Scenery:
    """A seeded source of parts, which uses only the features that it is given."""

    def __init__(self, seed, features):
        self.rng = random.Random(seed)
        self.has = frozenset(features).__contains__

    def chance(self, probability):
        return self.rng.random() < probability

    def maybe(self, **members):
        return members if self.chance(0.3) else {}

    def text(self):
        return self.rng.choice(HALF_EMOJI if self.has("half an emoji") and self.chance(0.4) else TEXTS)

    def uid(self, letter):
        return letter + "".join(self.rng.choices(string.digits + string.ascii_lowercase, k=6))

    def look(self):
        return {
            key: {"color": self.rng.choice(ROCK_TONES), "size": self.rng.randint(1, 99)} for key in LOOK_KEYS
        }

    def _spot(self):
        rng = self.rng
        x = rng.choice([rng.randint(-405, 405), rng.randint(-4050, 4050) // 10 + 0.25])
        size = rng.choice([25, 100, 100, 300])
        return {"x": x, "z": rng.randint(250, 400), "seed": rng.randrange(10_000), "size": size}

    def thing(self):
        rng = self.rng
        if self.has("later versions") and self.chance(0.2):
            return saves.thing(**self._spot() | rng.choice(LATER_THINGS))
        if self.chance(0.1):
            return saves.thing("sign", text=self.text(), **self._spot())
        kind = rng.choice(list(THINGS))
        lifted = {"lifted": {"from": "0,0", "name": self.text()}} if self.chance(0.05) else {}
        return saves.thing(kind, mirror=self.chance(0.5), **self._spot() | THINGS[kind] | lifted)

    def passage(self, **fields):
        style = self.rng.choice(["arch", "wallhole", "floorhole"])
        return saves.passage(style=style, to=self.rng.choice(["cave", "beach"]), **self._spot() | fields)

    def things(self):
        rng = self.rng
        found = [self.thing() for _ in range(rng.choice([0, 0, 1, 2, 5]))]
        if self.chance(0.3):
            uids = [self.uid("d") for _ in range(rng.randint(0, 3))]
            found += [saves.trapdoor(uid, open=self.chance(0.5), **self._spot()) for uid in uids]
            for _ in range(rng.randint(1, 2)):
                works = rng.sample(uids, rng.randint(len(uids) // 2, len(uids)))
                works += [self.uid("d")] if self.has("dangling") and self.chance(0.4) else []
                does, rock = rng.choice(["doors", "boulder"]), rng.choice([*ROCK_TONES, "surprise"])
                found.append(saves.lever(*works, on=self.chance(0.5), does=does, rock=rock, **self._spot()))
        if self.has("absent keys") and self.chance(0.1):
            found.append(saves.trapdoor(**self._spot()))
        if self.has("passages") and self.chance(0.1):
            found.append(self.passage(**self.maybe(uid=self.uid("p"))))
        rng.shuffle(found)
        return found

    def cell(self, ways):
        rng, kind = self.rng, self.rng.choice(OUTDOORS)
        fields = self.maybe(name=self.text())
        if self.has("placed insides") and self.chance(0.2):
            kind = rng.choice([*NUMBERED_BY, *rng.choice(list(INSIDES.values())), rng.choice(LOOSE_PLACES)])
            fields |= {NUMBERED_BY[kind]: rng.randint(1, 3)} if kind in NUMBERED_BY else {}
        elif self.has("later versions") and self.chance(0.15):
            kind = rng.choice(["cavecross", "dungeon"])
            fields |= {"crossCave": True, "crossMossKind": "glow", "crossSeed": 88, "crossStairs": "down"}
        if self.has("later versions") and self.chance(0.15):
            fields |= {"cut": True, "cutWhen": 1793000000000, "cutThings": [self.thing()], "smoothOff": True}
        if self.has("own") and self.chance(0.5):
            fields["own"] = self._own(kind)
        return saves.cell(kind, ways, self.things(), **fields)

    def _own(self, kind):
        own = {"clouds": self.rng.randint(0, 9)} | self.maybe(birds=None) | self.maybe(mist=12.5)
        if kind == "castle":
            own["castle"] = castle = self.rng.choice(list(CASTLES))
            own |= self.maybe(**{f"castleLeverL_3{castle}": self.rng.choice([None, False, True])})
            own |= self._castle(castle) if self.has("castles") and self.chance(0.3) else {}
        if kind == "treehouse":
            own |= self.maybe(houses=self.rng.randint(1, 6)) | self.maybe(hatchShut1=True)
        if kind == "campsite":
            own |= self.maybe(tents=self.rng.randint(1, 3))
        return own

    def _castle(self, castle):
        rng, count = self.rng, self.rng.choice([1, 2, 3, 4, 5, 8, 13])
        rooms = rng.choices([*EXITS, "trap", "trap", "trap", "dungeon1"], k=count)
        found = saves.castle_settings(rooms, castle)
        del found["castle"]
        targets = ["out", "none", *map(str, range(1, min(count + 1, 13) + 1))]
        for n, kind in enumerate(rooms, 1):
            room = f"{n}{castle}"
            choices = {
                f"castleOut{room}": targets,
                f"castleBack{room}": targets,
                f"castleFar{room}": targets,
                f"castleHallEnd{room}": targets,
                f"castleHallDoors{room}": range(9),
                f"castleHallDoor{n}_{rng.randint(1, 8)}{castle}": targets,
                f"castleBones{room}dungeon{rng.randint(1, 2)}": range(5),
            }
            if kind == "trap":
                choices[f"castleLeverWire{room}"] = ["reversed", "random", "random"]
                choices[f"castlePitOn{rng.randint(1, 2)}_{room}"] = [False]
                choices[f"castlePit{rng.randint(1, 2)}_{room}"] = ["square", "triangle"]
                choices[f"castleBoulders{room}"] = [False, True, True]
                choices[f"castleBoulderTone{room}"] = ["surprise", ROCK_TONES[3]]
            found |= {key: rng.choice(values) for key, values in choices.items() if self.chance(0.4)}
        return found

    def background(self):
        rng = self.rng
        found = full_background() if self.has("full background") else {}
        found |= {"clouds": 4, "birds": 3, "tents": rng.randint(1, 3), "hutRooms": rng.randint(1, 3)}
        found |= {"hutCenter": self.chance(0.5)} | self.maybe(livingOut=rng.choice(OUTDOORS))
        if self.has("own"):
            found["instEdit"] = rng.choice(["template", "instance"])
        if self.has("castles"):
            found["castle"] = rng.choice(list(CASTLES))
            for castle in CASTLES:
                found |= self._castle(castle) if self.chance(0.7) else {}
        if self.has("tree houses"):
            found |= {"houses": rng.randint(1, 6), "bridges": rng.randint(0, 5), "ladders": rng.randint(0, 6)}
            found |= {hatch_key(house): self.chance(0.4) for house in range(7)}
            found |= {rng.choice(["treeBack1", "treeBack2", "treetopBack"]): rng.choice([*OUTDOORS, "cave"])}
        if self.has("later versions"):
            found |= {"castleMoatFish2N": 3, "hatchShutter": "oak", "snow": {"depth": [0, 0.5]}}
        return found
