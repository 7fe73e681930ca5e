"""A passage gives its place a way. That goes through the passage as a door, or is shut while it is hidden."""

from gamestate import Cmd, Door, SetWay, Shut, Symbol, Way, World


def passage_of(way: Way) -> Symbol | None:
    """The passage that a way goes through, if any."""
    return way.via.id if isinstance(way.via, Door | Shut) and way.dir.startswith("passage ") else None


def way_through(world: World, place: Symbol, passage: Symbol) -> Way | None:
    return next((way for way in world.places[place].ways if passage_of(way) == passage), None)


def unblock(world: World, thing: Symbol) -> list[Cmd]:
    """What opens the way of a passage that is no longer hidden. Nothing, for any other thing."""
    place = world.place_of(thing)
    way = way_through(world, place, thing) if place else None
    return [SetWay(place, way.dir, way.to, Door(thing))] if place and way else []
