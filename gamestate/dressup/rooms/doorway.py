"""Moves by a door, a picture or a passage, which the old game resolves from the player's square."""

from collections.abc import Iterator, Mapping

from gamestate import Cmd, Emit, Fall, Globals, Go, Leave, Refused, Set, Shut, Symbol, Unset, Way, World
from gamestate.dressup.layout.homes import nearest, row_by_row
from gamestate.dressup.layout.insides import INSIDES
from gamestate.dressup.layout.refit import needs_refit, refit
from gamestate.dressup.legacy.cells import square_key
from gamestate.dressup.passages import passage_of, unblock
from gamestate.dressup.roles import NUMBERED_BY, place_kind
from gamestate.dressup.rooms.plate import step_off_first
from gamestate.dressup.rooms.trap_room import rewire
from gamestate.dressup.templates import STYLES
from gamestate.dressup.vocabulary import EXITS, FROM_SQUARE, ON_PLATE, VERSION
from gamestate.model.squares import STEPS, square_of
from gamestate.state import browse


def doorway(world: World, g: Globals, e: Leave | Fall) -> list[Cmd] | None:
    """Before a move by any way but a compass point: step off a plate, refit the ways, and note the square left.

    After writing one of these it raises the event again. It passes when nothing is left to write.
    """
    if (isinstance(e, Leave) and e.dir in STEPS) or world.version < VERSION:
        return None
    here = e.place if isinstance(e, Leave) else e.pit.owner or e.pit
    if world.setting(g.actor, ON_PLATE, None):
        return step_off_first(e)
    if needs_refit(world, here) and (commands := refit(world)):
        return [*commands, Emit(e)]
    origin, square = world.setting(g.actor, FROM_SQUARE, None), square_of(here)
    at = origin if isinstance(origin, Symbol) and here != square else square
    if isinstance(e, Fall):
        castle = world.setting(here, "castle", None)
        noted = _note_origin(g, at, castle) if isinstance(castle, Symbol) else []
        return [*noted, Emit(e)] if noted else None
    if e.dir in ("out", "back") and here == square and _has_way_south_instead(world, here):
        raise Refused(f"There is no way {e.dir} from here.")
    if origin is None and square and not e.dir.startswith("passage "):
        to = world.leads(here, e.dir)
        if to is None or square_of(to) == square:  # most moves: from room to room of one square
            return None
    way = world.way(here, e.dir)
    return _go_through(world, g, e, way, at) if way else None


def _go_through(world: World, g: Globals, e: Leave, way: Way, at: Symbol | None) -> list[Cmd] | None:
    """`at` is the square that the old game would have the actor at."""
    here, to, passage = e.place, way.to, passage_of(way)
    if passage and passage in world:
        if world.setting(passage, "hidden", False):
            raise Refused(f"There is no way {e.dir} from here.")
        if isinstance(way.via, Shut) and (commands := unblock(world, passage)):
            return [*commands, Emit(e)]
    if not world.passable(way):
        return None
    is_linked = passage is not None and isinstance(world.setting(passage, "twin", None), Symbol)
    if passage and is_linked:
        dest = world.setting(passage, "dest", None)
        if isinstance(dest, Mapping) and dest.get("from"):  # the link names the square at its far end
            at = None
    elif at is not None and at != square_of(here) and _leads_to_a_kind(here, way):
        to = _nearest_like(world, to, at)
    noted = _note_origin(g, at, to)
    # The castle's own rule rewires for its own doors, and a linked passage never does.
    is_castle_door = passage is None and _kind(world, here) in ("castle", "castleroom")
    rewired = rewire(g, to) if _style(world, to) == "trap" and not (is_linked or is_castle_door) else []
    if rewired or to != way.to:
        return [*noted, *rewired, Go(to)]
    return [*noted, Emit(e)] if noted else None


def refitted_ways(world: World, actor: Symbol) -> Iterator[Leave]:
    """The moves that a changed setting has added, and that are no ways yet."""
    here = world.place_of(actor)
    if here is not None and needs_refit(world, here) and world.version >= VERSION:
        yield from (Leave(here, way.dir) for way in world.apply(*refit(world)).places[here].ways)


def _has_way_south_instead(world: World, here: Symbol) -> bool:
    """On the map, a way south takes the place of a room's door toward the viewer. A dungeon keeps its ladder."""
    is_inside = _kind(world, here) in INSIDES
    return is_inside and world.has_way(here, "S") and EXITS.get(_style(world, here)) != "ladder"


def _kind(world: World, place: Symbol) -> str | None:
    return place_kind(browse.template(world, place.printed))


def _style(world: World, place: Symbol) -> str:
    return STYLES.get(browse.template(world, place.printed), "")


def _note_origin(g: Globals, at: Symbol | None, to: Symbol) -> list[Cmd]:
    """What makes the actor's `from_square` right for a move to `to`, if it is not."""
    noted = g.world.setting(g.actor, FROM_SQUARE, None)
    is_away = at is not None and to.kind != "square" and square_of(to) != at and to.is_within(at.owner or at)
    if is_away:
        return [] if noted == at else [Set(g.actor, FROM_SQUARE, at)]
    return [] if noted is None else [Unset(g.actor, FROM_SQUARE)]


def _leads_to_a_kind(here: Symbol, way: Way) -> bool:
    """Whether a way leaves its square's insides. The plain way out of a place elsewhere leads to the start."""
    square = square_of(way.to)
    return square is not None and square != square_of(here) and (here.kind, way.dir) != ("elsewhere", "out")


def _nearest_like(world: World, place: Symbol, at: Symbol) -> Symbol:
    """Of the places that the old game takes for one, the one that it finds from a square."""
    root, template = at.owner or at, world[place].template
    numbered_by = NUMBERED_BY.get(place_kind(template) or "", "")

    def likeness(id: Symbol) -> object:
        return id.printed.removeprefix(str(square_of(id))), numbered_by and world.setting(id, numbered_by, 1)

    like = likeness(place)
    found = {
        key: id
        for id in world.find(template, within=root)
        if (key := square_key(square_of(id), root)) and likeness(id) == like
    }
    return nearest({key: found[key] for key in row_by_row(found)}, square_key(at, root)) or place
