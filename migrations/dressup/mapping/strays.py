"""What a world has beyond the old game's plans, which an export would lose."""

from collections.abc import Collection, Iterator, Mapping

from gamestate import GAME, Placed, Symbol, Way, World
from gamestate.dressup.grid import STEPS
from gamestate.dressup.layout.plan import Part
from migrations.dressup.mapping import KEPT
from migrations.dressup.mapping.passages import is_passage_way


def stray_records(
    world: World, roots: Collection[Symbol], parts: Mapping[Symbol, Part]
) -> Iterator[tuple[Symbol, str]]:
    for id in world.places:
        if id not in parts and id not in roots:
            yield id, "is no place of the old game"
    yield from ((id, "is no longer a world") for id in roots if world.places[id].template != "world")
    yield from ((id, "has ways of its own") for id in roots if world.places[id].ways)
    yield from ((GAME, f"has the setting {name!r}") for name in world.own_settings(GAME) if name != KEPT)
    if world.waiting:
        yield GAME, "has commands that are still waiting"
    friend = world.friend.id
    for id, instance in world.instances.items():
        at = instance.where.at if isinstance(instance.where, Placed) else None
        if id in parts:
            if at != parts[id].at or at is None:
                yield id, "is a fixture that has left its room"
        elif id == friend or not world.is_a(id, "person"):
            if at is None or at not in world.places:
                yield id, "is carried, set aside or inside something, and the old game has only places"
            elif at in roots or (at in parts and parts[at].template == "castle"):
                yield id, "is in no square or room"


def stray_ways(world: World, place: Part, is_square: bool) -> Iterator[tuple[Symbol, str]]:
    """A square's compass ways are its cell's to hold. Any other way follows from the old game's layout."""

    def is_free(way: Way) -> bool:
        is_plain_exit = way.dir == "out" and place.id.kind == "elsewhere" and way.to.kind == "square"
        return (is_square and way.dir in STEPS) or is_plain_exit or is_passage_way(world, place.id, way)

    ways = {way.dir: way for way in world.places[place.id].ways}
    for dir in ways.keys() | place.ways.keys():
        way, planned = ways.get(dir), place.ways.get(dir)
        lost = way is None and planned is not None and planned[0] in world
        if lost or (way and (way.to, way.via) != planned and not is_free(way)):
            yield place.id, f"differs in its way {dir!r} from the old game's own layout"
