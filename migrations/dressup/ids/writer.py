"""Writing addresses into a save, and telling whether positions alone would give them."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from gamestate import Symbol, World
from gamestate.dressup.layout.insides import Insides
from gamestate.dressup.legacy import Json
from gamestate.dressup.legacy.things import digest
from gamestate.dressup.vocabulary import KINDS
from migrations.dressup.ids import ADDRESS, NOT_THINGS, bookkeeping, fingerprint, id_in, series_at, series_of

Copy = list[tuple[Symbol, Json]]
"""The things that one holder has, each as its id and its old members."""


class _List(NamedTuple):
    things: list[Json]
    kinds: list[str]
    ids: dict[Symbol, list[Symbol | None]]  # for each holder that shows the list


class IdWriter:
    """Is told every list of an export, and can then mark their things."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._lists: list[_List] = []
        self._others: dict[str, int] = {}  # the highest number of each series of places, fixtures or people
        self._exported: set[Symbol] = set()  # with those that another copy of their list replaces

    def add(self, things: list[Json], copies: Mapping[Symbol, Copy], kinds: list[str] | None = None) -> None:
        """`things` is what is written. A copy that differs from it gives its ids to the things that it shares."""
        ids = {holder: _paired(things, copy) for holder, copy in copies.items()}
        self._exported.update(id for copy in copies.values() for id, _ in copy)
        self._lists.append(_List(things, kinds or [thing["kind"] for thing in things], ids))

    def register(self, always: bool) -> Json | None:
        """Mark every thing, and give the register. None, and no marks, if an import would give the same ids."""
        counters, retired = self._used()
        if not (always or retired) and self._follow_positions(counters):
            return None
        self._name_the_rest(counters)
        things: Json = {}
        for listed in self._lists:
            for index, thing in enumerate(listed.things):
                named = {str(at): str(ids[index]) for at, ids in listed.ids.items()}
                things |= {id: [at, fingerprint(thing)] for at, id in named.items()}
                thing[ADDRESS] = named if len(listed.ids) > 1 else next(iter(named.values()))
        retired += [id for id in map(str, self._exported) if id not in things and not series_of(id)]
        return {
            "things": dict(sorted(things.items())),
            "counters": dict(sorted(counters.items())),
            "retired": sorted(retired),
        }

    def _used(self) -> tuple[dict[str, int], list[str]]:
        """The highest number of each series of things, and the names that were removed."""
        world = self._world
        others = (series_of(id.printed) for id in world if id not in self._exported)
        self._others = dict(sorted(filter(None, others)))
        of_places = {*NOT_THINGS, *KINDS, *Insides.of(world).rows, "top", "room", "pit", "hatch"}
        counters, retired = dict[str, int](), []
        for id in self._exported:
            if numbered := series_of(id.printed):
                counters[numbered[0]] = max(counters.get(numbered[0], 0), numbered[1])
        for change in bookkeeping(world):
            is_counter = change.part == "counter"
            kind = Symbol(id_in(change.name, 1) if is_counter else change.name).kind
            if kind in of_places and change.name not in counters:
                continue
            if not is_counter:
                retired.append(change.name)
            elif change.name not in self._others:
                counters[change.name] = change.new[0]
        return counters, retired

    def _name_the_rest(self, counters: dict[str, int]) -> None:
        """What one copy of a list has gained is in every copy after an import, and needs an id in each."""
        for listed in self._lists:
            for holder, ids in listed.ids.items():
                for index, kind in enumerate(listed.kinds):
                    if ids[index] is None:
                        series = series_at(holder, kind)
                        counters[series] = max(counters.get(series, 0), self._others.get(series, 0)) + 1
                        ids[index] = Symbol(id_in(series, counters[series]))

    def _follow_positions(self, counters: dict[str, int]) -> bool:
        minted = Counter(self._others)
        for listed in self._lists:
            for holder, ids in listed.ids.items():
                for kind, id in zip(listed.kinds, ids, strict=True):
                    minted[series := series_at(holder, kind)] += 1
                    is_new = id is None and minted[series] > counters.get(series, 0)
                    if not is_new and str(id) != id_in(series, minted[series]):
                        return False
        return all(minted[series] >= last for series, last in counters.items())


def _paired(things: list[Json], copy: Copy) -> list[Symbol | None]:
    if things == [thing for _, thing in copy]:
        return [id for id, _ in copy]
    ids: list[Symbol | None] = [None] * len(things)
    left = dict(copy)
    for likeness in (lambda thing: digest([thing]), _origin):
        alike: dict[Any, list[Symbol]] = {}
        for id, thing in reversed(left.items()):
            alike.setdefault(likeness(thing), []).append(id)
        for index, thing in enumerate(things):
            if ids[index] is None and (found := alike.get(likeness(thing))):
                ids[index] = id = found.pop()
                del left[id]
    return ids


def _origin(thing: Json) -> str:
    """What stays the same while a thing is played with."""
    return repr([thing.get(name) for name in ("kind", "seed", "uid")])
