"""A passage gives its place a way. That goes through the passage as a door, or is shut while it is hidden."""

from gamestate import Door, Shut, Symbol, Way, World


def passage_of(way: Way) -> Symbol | None:
    """The passage that a way goes through, if any."""
    return way.via.id if isinstance(way.via, Door | Shut) and way.dir.startswith("passage ") else None


def way_through(world: World, place: Symbol, passage: Symbol) -> Way | None:
    return next((way for way in world.places[place].ways if passage_of(way) == passage), None)
