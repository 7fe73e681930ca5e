"""Before 0.3.0, each place that showed a shared list got a copy of it. The old game is shown each thing once."""

from collections.abc import Mapping

from gamestate import Symbol, World
from gamestate.dressup.legacy import Json, kept_by
from gamestate.dressup.legacy.things import digest

COPIED = "shared"
"""Where such a place keeps the digest of the list that it was given."""


def copied_digest(world: World, place: Symbol) -> str | None:
    found = kept_by(world, place).get(COPIED)
    return found if isinstance(found, str) else None


def spare_copies(world: World, lists: Mapping[Symbol, Mapping[Symbol, Json]]) -> set[Symbol]:
    """Of the things in the places that show one list, those that another copy of the list stands for.

    A copy that has changed stands for one that has not.
    """
    copied = {place: was for place in lists if (was := copied_digest(world, place))}
    changed = [place for place, was in copied.items() if digest(list(lists[place].values())) != was]
    written = changed or list(copied)[:1]
    spare = {id for place in copied if place not in written for id in lists[place]}
    seen = set()
    for place in written:
        for id, thing in lists[place].items():
            origin = repr([id.printed.removeprefix(place.printed), thing.get("seed"), thing.get("uid")])
            if origin in seen:
                spare.add(id)
            seen.add(origin)
    return spare
