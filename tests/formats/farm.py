"""The game that wrote the farm samples. Format 2 stored no further base of a class, and had no `Ref`."""

import gamestate as gs
from gamestate import Template


class Livestock(Template):
    hunger: int = 1


class Woolly(Template):
    wool: int = 1


class Horned(Template):
    horns: int = 2


class Ewe(Livestock, Woolly): ...


class Ram(Ewe, template="tup"): ...


class Ibex(Livestock, Horned):
    """Declared in play."""


class Collie(Template):
    chases: gs.Symbol | None = None
    guards: list[gs.Symbol] = []


class Buy(gs.Event):
    what: str


class Breed(gs.Event):
    what: str


KINDS = {kind.__name__: kind for kind in (Ewe, Ram, Ibex, Woolly, Horned, Livestock)}
rules = gs.Rules()


def new_world():
    b = gs.WorldBuilder(seed=1)
    field = b.place("field", "room")
    ewe, ram = b.make(Ewe(), at=field, id="ewe"), b.make(Ram(), at=field, id="ram")
    lost = b.make(Ewe(), at=field, id="lost")
    b.make(Collie(chases=lost, guards=[ewe, ram]), at=field, id="rex")
    return b.build().apply(gs.Remove(lost))


@rules.on(Buy)
def buy(world, g, e):
    g.get("ewe", Ewe).hunger += 1
    g.make(KINDS[e.what](), at="field")
    return []


@rules.on(Breed)
def breed(world, g, e):
    return [gs.Define(KINDS[e.what], {"hunger": 5})]


PLAYED = [*map(Buy, KINDS), *map(Breed, ("Ewe", "Ibex", "Livestock"))]
