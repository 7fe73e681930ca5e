"""Writing addresses into a save."""

from gamestate import Symbol, World
from gamestate.dressup.layout.insides import Insides
from gamestate.dressup.legacy import Json
from gamestate.dressup.vocabulary import KINDS
from migrations.dressup.ids import ADDRESS, NOT_THINGS, bookkeeping, fingerprint, id_in, series_of


class IdWriter:
    """Marks each thing of an export, and then gives the register. For a bare export it marks nothing."""

    def __init__(self, world: World, is_marking: bool) -> None:
        self._world, self.is_marking = world, is_marking
        self._things: dict[str, list[str]] = {}

    def mark(self, thing: Json, id: Symbol, holder: Symbol) -> Json:
        if self.is_marking:
            self._things[id.printed] = [holder.printed, fingerprint(thing)]
            thing[ADDRESS] = id.printed
        return thing

    def register(self) -> Json:
        """Each thing's holder, the highest number of each series of things, and the names that were removed."""
        world = self._world
        others = dict(filter(None, (series_of(id.printed) for id in world if id.printed not in self._things)))
        of_places = {*NOT_THINGS, *KINDS, *Insides.of(world).rows, "top", "room", "pit", "hatch"}
        counters, retired = dict(sorted(filter(None, map(series_of, self._things)))), []
        for change in bookkeeping(world):
            is_counter = change.part == "counter"
            kind = Symbol(id_in(change.name, 1) if is_counter else change.name).kind
            if kind in of_places and change.name not in counters:
                continue
            if not is_counter:
                retired.append(change.name)
            elif change.name not in others:
                counters[change.name] = change.new[0]
        return {
            "things": dict(sorted(self._things.items())),
            "counters": dict(sorted(counters.items())),
            "retired": sorted(retired),
        }
