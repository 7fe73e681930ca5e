"""The game that wrote the armoury samples. Format 2 stored less of each of its field types than format 3 does."""

from dataclasses import dataclass, field
from typing import Annotated

import msgspec

import gamestate as gs
from gamestate import Event, Template


@dataclass(frozen=True)
class Blade:
    edge: int
    worth: int = field(init=False)

    def __post_init__(self):
        object.__setattr__(self, "worth", 10 * self.edge)


@dataclass(frozen=True)
class Charm:
    power: int


@dataclass(frozen=True)
class Curse(Charm):
    turns: int = 1


class Knight(Template):
    hp: Annotated[int, msgspec.Meta(ge=0)] = 10
    blade: Blade = Blade(1)
    charm: Charm | None = Charm(1)
    either: Charm | Curse = Curse(1)
    rack: list[Blade] = []
    charms: dict[int, Charm] = {}


class Squire(Template):
    """Declared in play."""

    charm: Charm = Charm(2)
    age: Annotated[int, msgspec.Meta(le=20)] = 12


class Train(Event):
    n: int


class Hire(Event): ...


class Hurt(Event):
    by: int


class Bless(Event):
    charm: Charm


rules = gs.Rules()


def new_world():
    b = gs.WorldBuilder(seed=3)
    rack, charms = [Blade(n) for n in range(40)], {n: Charm(n) for n in range(40)}
    b.make(Knight(rack=rack, charms=charms), at=b.place("yard", "room"), id="kay")
    return b.build()


@rules.on(Train)
def train(world, g, e):
    kay = g.get("kay", Knight)
    kay.hp += 1
    kay.blade, kay.charm, kay.either = Blade(e.n), Charm(e.n), (Curse if e.n % 2 else Charm)(e.n)
    kay.rack[e.n % 40] = Blade(-e.n)
    kay.charms[e.n % 50] = Charm(-e.n)
    return [gs.Say(f"Worth {kay.rack[e.n % 40].worth}.")]


@rules.on(Hire)
def hire(world, g, e):
    g.make(Squire(charm=Charm(7)), at="yard")
    return [gs.Wait(100), gs.Set("kay", "blade", Blade(77)), gs.Emit(Bless(Charm(5)))]


@rules.on(Hurt)
def hurt(world, g, e):
    g.get("kay", Knight).hp -= e.by
    return []


@rules.on(Bless)
def bless(world, g, e):
    g.get("kay", Knight).charm = e.charm
    return [gs.Say(f"Blessed for {e.charm.power}.")]


def described(world):
    kay = world.get("kay", Knight)
    squires = [(squire.charm, squire.age) for squire in world.all(Squire)]
    return repr((kay.hp, kay.blade, kay.charm, kay.either, list(kay.rack), dict(kay.charms), squires))
