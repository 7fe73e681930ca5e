"""Saves as the game would write them after months of play: worlds are built at random, then walked."""

from hypothesis import strategies as st

from . import saves
from .backpack import backpack_events
from .events import PullBoulder
from .loading import clone
from .old_game import carry_out, offered
from .places import (
    DIRECTIONS,
    INSIDES,
    NUMBERED_BY,
    OPPOSITE,
    background_wins,
    beside,
    home_square,
    place_key,
    show,
    show_square,
    switch_world,
    worlds,
)
from .scenery import LOOK_KEYS, LOOSE_PLACES, Scenery, full_background
from .settings import DEFAULTS, castle_rooms, house_count, read, tent_count

FEATURES = (
    "worlds",
    "links",
    "templates",
    "unreachable",
    "off",
    "own",
    "people",
    "passages",
    "fallen rocks",
    "castles",
    "tree houses",
    "placed insides",
    "scripts",
    "later versions",
    "odd names",
    "half an emoji",
    "dangling",
    "absent keys",
    "full background",
)


def played_state(seed, features=FEATURES):
    """A bare state that may use any of `features`. Equal arguments give equal states."""
    return _Player(seed, features).state()


def played_states():
    """A strategy for bare states. A failure shrinks to the features that cause it."""
    chosen = st.tuples(*(st.sampled_from([(), (name,), (name,)]) for name in FEATURES))
    return st.builds(played_state, st.integers(0, 2**32), chosen.map(lambda parts: sum(parts, ())))


def played_saves():
    """A strategy for such states in any container."""
    return played_states().flatmap(lambda state: st.sampled_from(list(saves.containers(state).values())))


def large_save(side=64, things=10_000):
    """A saved file with `side` by `side` squares of many kinds, and `things` things spread over them."""
    scenery = Scenery(0, ())
    cells = {f"{col},{row}": scenery.cell(DIRECTIONS) for row in range(side) for col in range(side)}
    lists = [cell["things"] for cell in cells.values()]
    for held in lists:
        held.clear()
    while things:
        more = scenery.things()[:things]
        scenery.rng.choice(lists).extend(more)
        things -= len(more)
    return saves.containers(saves.save(saves.world(cells), settings=full_background()))["file"]


class _Player(Scenery):
    def state(self):
        rng = self.rng
        made = [self._world(n) for n in (1, 2, 4, 7)[: rng.randint(2, 4) if self.has("worlds") else 1]]
        if self.has("links") and len(made) > 1:
            for _ in range(rng.randint(1, 4)):
                self._link(*rng.sample(made, 2))
        state = saves.save(made[0], settings=self.background(), away=made[1:])
        state |= self.look() | {"hud": {"pins": [], "min": []}, "music": {"volume": 35, "mute": False}}
        for _ in range(rng.randint(2, 6)):
            self._furnish(state)
        if self.has("dangling"):
            self._lose_a_square(state)
        for _ in range(rng.randint(1, 4)):
            self._wander(state)
            for _ in range(rng.randint(0, 6)):
                # The game had no backpack when it wrote most of these saves.
                if events := [event for event in offered(state) if event not in backpack_events(state)]:
                    carry_out(state, rng.choice(events), rng)
        self._add_records(state)
        if self.has("absent keys"):
            self._leave_out(state)
        return clone(state)

    def _world(self, number):
        rng = self.rng
        cols, rows = rng.choice([(1, 1), (2, 2), (3, 2), (3, 3), (4, 3), (12, 1), (2, 7)])
        squares = [f"{col},{row}" for col in range(cols) for row in range(rows)]
        squares = rng.sample(squares, rng.randint((len(squares) + 1) // 2, len(squares)))
        cells = {square: self.cell(rng.sample(DIRECTIONS, rng.randint(3, 8))) for square in squares}
        name = "start" if number == 1 else f"{self.text()} {number}"
        if self.has("odd names"):
            name = rng.choice(["start", "Start", "", "w2", "3", "moon", "a(b).c", self.text()])
        world = saves.world(cells, cols=cols, rows=rows, id=f"w{number}", name=name)
        if self.has("odd names") and self.chance(0.25):
            del world["name"]
        if self.has("unreachable"):
            lost = range(rng.choice([0, 1, 2, 24 if self.chance(0.1) else 3]))
            world["unreachable"] = [self.cell(["N"]) | {"from": rng.choice([*squares, "9,9"])} for _ in lost]
        if self.has("later versions") and self.chance(0.5):
            world["below"] = "w2"
        return world

    def _link(self, one, other):
        """Link two squares in a pair, on sides where neither has a neighbour."""
        direction = self.rng.choice(DIRECTIONS)
        ends = []
        for world, d in ((one, direction), (other, OPPOSITE[direction])):
            cells = world["cells"]
            square = self.rng.choice([square for square in cells if beside(square, d) not in cells])
            if d in cells[square].get("links", ()) or (cells[square]["kind"], d) == ("waterfall", "N"):
                return
            ends.append((world, square, d))
        for (world, square, d), (far, key, _) in (ends, ends[::-1]):
            cell = world["cells"][square]
            cell.setdefault("links", {})[d] = {"world": far["id"], "key": key}
            if "ways" in cell:
                cell["ways"] = [way for way in DIRECTIONS if way == d or way in cell["ways"]]
            else:
                cell[f"cross{d}"] = True

    def _wander(self, state):
        """Jump to a square of any world, then perhaps into one of its insides or to a place of no square."""
        rng = self.rng
        switch_world(state, rng.choice(list(worlds(state))))
        show_square(state, rng.choice(list(state["world"]["cells"])))
        insides = INSIDES.get(read(state, "kind"))
        if insides and self.chance(0.8):
            kind = rng.choice(insides)
            rooms = castle_rooms(state)
            traps = [n for n, room in enumerate(rooms, 1) if room == "trap"]
            numbers = {
                "castleroom": [*range(1, len(rooms) + 1), *traps * len(rooms)],
                "treeroom": range(1, house_count(state) + 1),
                "tent": range(1, tent_count(state) + 1),
            }
            show(state, kind, rng.choice(numbers[kind]) if kind in numbers else None)
        elif self.chance(0.15):
            show(state, rng.choice(LOOSE_PLACES))

    def _put(self, state, things):
        state["background"]["things"] += things
        background_wins(state)

    def _furnish(self, state):
        self._wander(state)
        if self.has("off"):
            self._put(state, self.things())
            # Things stay behind in rooms that a smaller castle, tree or camp no longer shows.
            key = self.rng.choice(
                ["castleroom:D:13", "castleroom:M:2", "treeroom:6", "tent:3", "hutbed", "desert"]
            )
            if self.chance(0.4) and key != place_key(state):
                state["world"].setdefault("off", {}).setdefault(key, []).append(self.thing())
        if self.has("fallen rocks") and PullBoulder("L") in offered(state):
            for side in self.rng.choices("LR", k=3):
                carry_out(state, PullBoulder(side), self.rng)
                for rock in state["background"]["things"]:
                    if "pit" in rock and self.chance(0.4):
                        rock["x"] += self.rng.choice([-12.5, 30, 95])
                background_wins(state)
        if self.has("passages") and self.chance(0.7):
            self._dig(state)

    def _dig(self, state):
        near, far = self.uid("p"), self.uid("p")
        here = _dest(state)
        self._wander(state)
        there = _dest(state)
        self._put(state, [self.passage(uid=far, twin=near, dest=here)])
        if self.has("dangling") and self.chance(0.3):
            return
        switch_world(state, here["world"])
        if "key" in here:
            show_square(state, here["key"])
        else:
            show(state, here["kind"], here.get(NUMBERED_BY.get(here["kind"])), here["from"])
        self._put(state, [self.passage(uid=near, twin=far, dest=there)])

    def _lose_a_square(self, state):
        """Delete a square or a whole world, and leave whatever pointed at it."""
        away = state["worldsAway"]
        if away and self.chance(0.3):
            del away[self.rng.choice(list(away))]
            return
        world = self.rng.choice(list(worlds(state).values()))
        if spare := [square for square in world["cells"] if square not in (world["start"], world.get("at"))]:
            del world["cells"][self.rng.choice(spare)]

    def _add_records(self, state):
        rng, every = self.rng, list(worlds(state).values())
        if self.has("templates"):
            for k in rng.sample(range(1, 5), rng.randint(1, 2)):
                state["worldTemplates"][f"t{k}"] = {"name": self.text(), "world": _pattern(rng.choice(every))}
        if self.has("people"):
            me, *others = (f"p{n}" for n in rng.sample(range(1, 12), rng.randint(2, 4)))
            state["person"] |= {"id": me, "name": self.text()}
            for other in others:
                state["peopleAway"][other] = self._person(other, me, rng.choice(every))
        if self.has("scripts"):
            edited = {"TrapRoom": f"let on_event = fun (g, e) -> Done # {self.text()} #\n"}
            state["scripts"] |= {"on": True, "rooms": edited, "all": "hazel", "engines": {"World": "js"}}
            state["scripts"]["fumola"] = {
                "common": None,
                "rooms": {"Castle": "func on_event(g, e) { #Done }"},
            }
        if self.has("later versions"):
            state["backpack"] = [{"id": "acorn", "got": 1793000000000, "from": {"world": "w1", "key": "0,0"}}]
            state |= {
                "pack": {"open": False},
                "dungeon": {"world": "w4"},
                "deepOcean": {},
                "regrow": {"days": 3},
            }
            state |= {
                "days": {"n": 41, "hour": 6.25},
                "weather": {"kind": "snow", "wind": [1, 1.5, True, None]},
            }

    def _person(self, person_id, me, world):
        square = "8,8" if self.has("dangling") and self.chance(0.3) else self.rng.choice(list(world["cells"]))
        place = {"world": world["id"], "key": square, "x": self.rng.randint(-400, 400), "y": 12.5}
        person = {
            "id": person_id,
            "name": self.rng.choice(["", "Bo", self.text()]),
            "template": self.chance(0.2),
        }
        person |= {"from": self.rng.choice([None, me]), "look": self.look()}
        return person | {"place": place if self.chance(0.7) else None} | self.maybe(path="N,E,E")

    def _leave_out(self, state):
        rng, world, background = self.rng, state["world"], state["background"]
        own = world["cells"].get(world.get("applied"), {}).get("own", {})
        for each in worlds(state).values():
            for cell in each["cells"].values():
                if not cell["things"] and self.chance(0.5):
                    del cell["things"]
        # A missing pit shape would be an older form, which loading fills in.
        for key in [key for key in background if key in DEFAULTS and not key.startswith("castlePit")]:
            if background[key] == DEFAULTS[key] and key not in own and self.chance(0.3):
                del background[key]
        for key in ("worldsAway", "worldTemplates", "peopleAway", rng.choice(LOOK_KEYS)):
            if (key in LOOK_KEYS or not state[key]) and self.chance(0.5):
                del state[key]
        if not own and home_square(state) is None and self.chance(0.6):
            for key in ("at", "tpl", "applied"):
                world.pop(key, None)
            world |= self.maybe(at=None)
        if not any(self.has(name) for name in ("worlds", "passages", "people")):
            world.pop("id")
            world.pop("name", None)


def _dest(state):
    """A passage's `dest` for the place shown."""
    world, kind = state["world"], read(state, "kind")
    if square := home_square(state):
        return {"world": world["id"], "key": square, "kind": kind}
    number = {NUMBERED_BY[kind]: read(state, NUMBERED_BY[kind])} if kind in NUMBERED_BY else {}
    return {
        "world": world["id"],
        "off": place_key(state),
        "kind": kind,
        "from": world.get("applied"),
    } | number


def _pattern(world):
    """A world as a template keeps it."""
    kept = clone(
        {key: value for key, value in world.items() if key not in ("id", "name", "at", "tpl", "applied")}
    )
    for cell in kept["cells"].values():
        cell.pop("links", None)
    for things in [*(cell["things"] for cell in kept["cells"].values()), *kept.get("off", {}).values()]:
        for thing in (thing for thing in things if "dest" in thing):
            if thing["dest"]["world"] == world["id"]:
                thing["dest"]["world"] = ""
            else:
                del thing["dest"], thing["twin"]
    return kept
