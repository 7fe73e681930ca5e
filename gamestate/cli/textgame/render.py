"""Tells the player where they are, what they can do, and what happened."""

from collections.abc import Iterable, Sequence

from gamestate import Carried, Change, Event, Leave, Placed, Symbol, Way, World
from gamestate.cli.display.boards import board_at, board_lines, fitting_size
from gamestate.cli.display.values import change_line
from gamestate.cli.terminal import say, say_all
from gamestate.cli.textgame.names import last_step
from gamestate.cli.textgame.scene import Scene
from gamestate.tools.display.phrases import noun_of
from gamestate.tools.display.tiles import grids_of, position_of

_MAX_THINGS = 24
_ROWS_OF_TEXT = 16  # that follow a board on the screen
_DESCRIPTIONS = ("description", "text")
_STATES = {"on": ("off", "on"), "open": ("shut", "open"), "lit": ("unlit", "lit")}


def tell_place(scene: Scene) -> None:
    if scene.place is None:
        say("Nobody is in any place here. Choose whom to play with --as ADDRESS.")
        return
    world = scene.world
    say(f"{scene.place}  {world[scene.place].template}", "title")
    say_all(text for name in _DESCRIPTIONS if isinstance(text := world.setting(scene.place, name, None), str))
    carried = set(world.contents(scene.actor or scene.place))
    things = [id for id in scene.names.near if id not in carried and id not in (scene.place, scene.actor)]
    _tell_things(scene, "Here", things)
    if carried:
        tell_carried(scene)
    say_all(board(scene))


def board(scene: Scene, spare_rows: int = _ROWS_OF_TEXT) -> list[str]:
    """The tiles around the actor, in a game that has any."""
    tiles = scene.place and board_at(scene.world, scene.place, scene.actor, fitting_size(spare_rows))
    return list(board_lines(scene.world, tiles, scene.actor)) if tiles else []


def tell_carried(scene: Scene) -> None:
    if things := scene.world.contents(scene.actor) if scene.actor else []:
        _tell_things(scene, "Carrying", things)
    else:
        say("You are carrying nothing.")


def tell_actions(scene: Scene) -> None:
    actions = scene.actions
    say("You can:" if actions.events else "There is nothing to do here.")
    tell_choices(scene, actions.events)
    if actions.is_sample:
        say("  There may be more than is listed: name what you want to do.", "faint")
    ways = scene.world.places[scene.place].ways if scene.place else ()
    open_dirs = {event.dir for event in actions.events if isinstance(event, Leave)}
    if closed := [way.dir for way in ways if way.dir not in open_dirs]:
        say(f"Not passable now: {', '.join(closed)}", "faint")
    say_all(actions.faults, "warning")


def tell_choices(scene: Scene, events: Sequence[Event]) -> None:
    phrases = list(map(scene.phrase, events))
    width = max((len(p) for p, event in zip(phrases, events, strict=True) if type(event) is Leave), default=0)
    for number, (event, phrase) in enumerate(zip(events, phrases, strict=True), start=1):
        way = scene.world.way(event.place, event.dir) if type(event) is Leave else None
        say(f"{number:4}. {phrase:{width}}  {_destination(scene.world, way) if way else ''}".rstrip())


def tell_changes(scene: Scene, changes: Iterable[Change]) -> None:
    """The changes that led to a scene, but for the steps of others on its grid, which the board shows."""
    world, place = scene.world, scene.place
    drawn = {*world.contents(place)} - {scene.actor} if place and grids_of(world, place) else ()
    told = (
        change
        for change in changes
        if not change.is_bookkeeping
        and not (change.address in drawn and change.new == position_of(world, change.address))
    )
    say_all((f"  {change_line(change)}" for change in told), "change")


def _destination(world: World, way: Way) -> str:
    if way.to not in world:
        return ""
    step, noun = last_step(way.to), noun_of(world, way.to)
    return f"to {step}" if noun == way.to.kind else f"to {step}, {noun}"


def _tell_things(scene: Scene, heading: str, things: Sequence[Symbol]) -> None:
    if things:
        say(f"{heading}:")
        say_all(f"  {_thing(scene, thing)}" for thing in things[:_MAX_THINGS])
    if len(things) > _MAX_THINGS:
        say(f"  and {len(things) - _MAX_THINGS:,} more", "faint")


def _thing(scene: Scene, address: Symbol) -> str:
    thing, label = scene.world.instances[address], scene.names.label(address)
    names = noun_of(scene.world, address), thing.settings.get("name")
    notes = [name for name in names if isinstance(name, str) and name not in label]
    if thing.settings.get("hidden") is True:
        notes.append("hidden")
    else:
        notes += [
            said[state] for key, said in _STATES.items() if type(state := thing.settings.get(key)) is bool
        ]
    match thing.where:
        case Placed(at) if (cell := position_of(scene.world, address)) and grids_of(scene.world, at):
            notes.append(f"at {cell}")
        case Placed(at) if at in scene.world.instances:
            notes.append(f"in {scene.names.label(at)}")
        case Carried(by) if by != scene.actor:
            notes.append(f"carried by {scene.names.label(by)}")
    return f"{label}  {', '.join(notes)}".rstrip()
