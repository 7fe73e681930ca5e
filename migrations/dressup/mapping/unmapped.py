"""What a world has beyond the old game's plans, which an export would lose."""

from collections.abc import Collection, Iterator, Mapping

from gamestate import GAME, Carried, Placed, Symbol, Way, World
from gamestate.dressup.layout.insides import SETTING
from gamestate.dressup.layout.plan import Part
from gamestate.dressup.legacy import KEPT
from gamestate.dressup.roles import place_kind
from gamestate.dressup.vocabulary import SOLVED
from gamestate.model.squares import STEPS
from migrations.dressup.mapping.passages import is_passage_way


def stray_records(
    world: World, roots: Collection[Symbol], parts: Mapping[Symbol, Part], cut: Collection[Symbol]
) -> Iterator[tuple[Symbol, str]]:
    for id in world.places:
        if id not in parts and id not in roots:
            yield id, "is no place of the old game"
    yield from ((id, "is no longer a world") for id in roots if world.places[id].template != "world")
    yield from ((id, "has ways of its own") for id in roots if world.places[id].ways)
    yield from (
        (GAME, f"has the setting {name!r}")
        for name in world.own_settings(GAME)
        if name not in (KEPT, SETTING, SOLVED)
    )
    if world.waiting:
        yield GAME, "has commands that are still waiting"
    friend = world.friend.id
    for id, instance in world.instances.items():
        at = instance.where.at if isinstance(instance.where, Placed) else None
        if id in parts:
            if at != parts[id].at or at is None:
                yield id, "is a fixture that has left its room"
        elif id == friend or not world.is_a(id, "person"):
            if id in cut or (id != friend and isinstance(instance.where, Carried)):
                continue
            if at is None or at not in world.places:
                yield id, "is set aside or inside something, and the old game has only places and a backpack"
            elif at in roots or (at in parts and parts[at].template == "castle"):
                yield id, "is in no square or room"


def stray_ways(world: World, place: Part, is_square: bool) -> Iterator[tuple[Symbol, str]]:
    """A square's compass ways are its cell's to hold. Any other way follows from the old game's layout."""

    def kind_of(id: Symbol) -> str | None:
        return place_kind(world[id].template) if id in world else None

    def is_free(way: Way) -> bool:
        if (is_square and way.dir in STEPS) or is_passage_way(world, place.id, way):
            return True
        # A doorway was made for the map as it was then. It loses nothing while it leads to the same kind of place.
        if way.to not in world or way.dir == f"map {kind_of(way.to)}":
            return way.dir not in place.ways or way.dir in place.doorways
        if way.dir in place.doorways:
            return kind_of(place.ways[way.dir][0]) in (kind_of(way.to), None)
        return way.dir == "out" and place.id.kind == "elsewhere" and way.to.kind == "square"

    ways = {way.dir: way for way in world.places[place.id].ways}
    for dir in ways.keys() | place.ways.keys():
        way, planned = ways.get(dir), place.ways.get(dir)
        lost = way is None and planned is not None and planned[0] in world and dir not in place.doorways
        if lost or (way and (way.to, way.via) != planned and not is_free(way)):
            yield place.id, f"differs in its way {dir!r} from the old game's own layout"
