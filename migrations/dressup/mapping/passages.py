"""A cave passage: its twin becomes a symbol, and where it leads becomes a way."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count

from gamestate import Door, Shut, Symbol, Way, World
from gamestate.dressup.layout.homes import nearest
from gamestate.dressup.layout.land import Land
from gamestate.dressup.layout.plan import Part
from gamestate.dressup.legacy import KEPT, Json, is_name, kept_by
from gamestate.dressup.legacy.cells import SQUARE_KEY
from gamestate.dressup.passages import passage_of, way_through
from migrations.dressup.mapping.squares import Lands, square_part
from migrations.dressup.report import Report, note

Twins = Callable[[Part, str], Symbol | None]
"""Finds the passage with a `uid` in a place."""


def read_passage(
    passage: Json, id: Symbol, place: Part, land: Land, lands: Lands, twins: Twins, report: Report
) -> Json:
    """Add the way through a passage to its place, and return the settings that this changes in the passage."""
    dest, uid = passage.get("dest") or {}, passage.get("twin")
    is_valid, places = _far_end(dest, land, lands) if dest else (False, [])
    found = ((there, twin) for there in places if isinstance(uid, str) and (twin := twins(there, uid)))
    there, twin = next(found, (None, None))
    if twin is None:
        if dest or uid:
            report.dangling.append(note("a passage's other end is gone, so it leads to a kind of place", id))
        kind = dest.get("kind", "none") if is_valid else passage.get("to", "cave")
        there = land.find(kind, land.host(place)) if is_name(kind) and kind != "none" else None
    kept = dict(passage.get(KEPT, {}))
    if there and (twin or there is not place):
        # One that came from another place keeps its id, and may share its number with one that was made here.
        labels = (
            f"passage {name}" for name in chain([id.name] if isinstance(id.name, int) else (), count(1))
        )
        label = next(label for label in labels if label not in place.ways)
        place.way(label, there.id, Shut(id) if passage.get("hidden") else Door(id))
        kept["way"] = [place.id, there.id]
    if twin:
        return {"twin": twin, KEPT: kept | {"twin": uid}}
    return {KEPT: kept} if kept else {}


def entered_from(lists: Iterable[list[Json]]) -> dict[tuple[str, str], str]:
    """By world and key of `off`, the square whose inside a linked passage leads to."""
    dests = (thing.get("dest") or {} for things in lists for thing in things if thing["kind"] == "passage")
    named = ([str(dest.get(name)) for name in ("world", "off", "from")] for dest in dests)
    return {(id, key): square for id, key, square in named if SQUARE_KEY.fullmatch(square)}


def is_passage_way(world: World, place: Symbol, way: Way) -> bool:
    """Whether a way is one that the importer gave to a passage. With the passage removed, it is shut."""
    id = passage_of(way)
    return id is not None and (id not in world or kept_by(world, id).get("way") == [place, way.to])


def stray_passages(world: World) -> Iterator[tuple[Symbol, str]]:
    """In the old game a passage is always open, and its way goes wherever it does."""
    for id in world.find("passage"):
        kept = kept_by(world, id)
        if world.setting(id, "open") is not True:
            yield id, "is shut, and the old game's passages never are"
        if "way" in kept and (place := kept["way"][0]) in world:
            if "twin" in kept and world.place_of(id) != place:
                yield id, f"has left {place}, where its way is linked"
            elif world.place_of(id) == place and not way_through(world, place, id):
                yield id, "has lost its way"


def _far_end(dest: Json, land: Land, lands: Lands) -> tuple[bool, list[Part]]:
    """Whether a `dest` still names a world and a square, and the places that show it, the nearest first."""
    if "off" not in dest:
        square = square_part(lands, dest, land)
        return square is not None, [square] if square else []
    id, key, square_key = dest.get("world") or land.id, dest["off"], dest.get("from")
    far = lands.get(id) if isinstance(id, str) else None
    if far is None or not isinstance(key, str):
        return False, []
    near = square_key if isinstance(square_key, str) and square_key in far.cells else None
    showing = far.showing.get(key, {})
    first = nearest(showing, near)
    return True, [first, *showing.values()] if first else []
