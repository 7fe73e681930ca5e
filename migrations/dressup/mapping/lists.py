"""The old lists of things, and the place that each of their things lies in here."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gamestate import Symbol
from gamestate.dressup.layout.land import Land
from gamestate.dressup.layout.plan import Part
from gamestate.dressup.legacy import KEPT, Json
from migrations.dressup.ids.reader import IdReader
from migrations.dressup.legacy.shown import players_square
from migrations.dressup.mapping.copies import COPIED
from migrations.dressup.report import Report, note

INDEXES = "indexes"
"""Where a place keeps the indexes that its things had in a list that is spread over several places."""


class Held(NamedTuple):
    """A place, and those things of an old list that lie in it. `ids` is filled as they are made."""

    land: Land
    place: Part
    things: list[Json]
    keys: list[tuple[str, int] | None]  # each thing's old place and index, if the old game shows it
    ids: list[Symbol]


def whole_list(land: Land, name: str, things: list[Json], place: Part) -> list[Held]:
    return [Held(land, place, things, [(name, i) for i in range(len(things))], [])] if things else []


def shared_lists(
    land: Land,
    prefix: str,
    player: Part,
    entered: Mapping[tuple[str, str], str],
    ids: IdReader,
    report: Report,
) -> Iterator[Held]:
    """The lists of `off`. A thing lies in only one of the places that show its list.

    That is the place of its mark, or else the player's, or that of a marked thing of its list, or the one that
    a passage has `entered`, or the nearest.
    """
    held: dict[Symbol, Held] = {}

    def put(thing: Json, place: Part, key: tuple[str, int] | None) -> None:
        each = held.get(place.id) or held.setdefault(place.id, Held(land, place, [], [], []))
        each.things.append(thing)
        each.keys.append(key)

    for key, things in sorted(land.data.get("off", {}).items()):
        if not things:
            continue
        places = {place.id.printed: place for place in land.places_showing(key).values()}
        marked = [places.get(ids.holder_of(thing)) for thing in things]
        near = entered.get((land.id, key)) or players_square(land.data)
        usual = places.get(player.id.printed) or next(filter(None, marked), None) or land.off_map(key, near)
        homes = [place or usual for place in marked]
        is_spread = any(place is not homes[0] for place in homes)
        for index, (thing, place) in enumerate(zip(things, homes, strict=True)):
            put(thing, place, (prefix + key, index))
            if is_spread:
                place.settings.setdefault(KEPT, {}).setdefault(INDEXES, []).append(index)
        if len(places) > 1 and not all(marked):
            what = f"the things of {key}, which lie in one of the {len(places):,} places that showed them"
            report.copied.append(note(what, usual.id))
    for place in land.parts() if ids.extras.copies else ():
        if (
            (copy := ids.extras.copies.get(place.id.printed))
            and place.at is None
            and not land.is_square(place)
        ):
            place.settings.setdefault(KEPT, {})[COPIED] = copy.digest
            for thing in copy.things:
                put(thing, place, None)
    yield from held.values()
