"""Reads a player's words as a way to go."""

import re

from gamestate import Event, Leave, Refused, Symbol
from gamestate.cli.textgame.choices import choose
from gamestate.cli.textgame.fields import choice_values
from gamestate.cli.textgame.names import (
    ARTICLES,
    COMPASS,
    DIRECTIONS,
    best_matches,
    description,
    direction,
    labels_meant,
    last_step,
    without,
)
from gamestate.cli.textgame.scene import Scene
from gamestate.model.message import fields_of
from gamestate.tools.display.phrases import verb_of, words

_FILLERS = ARTICLES | {"to", "in", "into", "on", "onto", "at", "down", "through"}
_WALKING = (["go"], ["walk"], ["move"], ["step"])


def read_way(scene: Scene, phrase: str, implied: str = "") -> Event:
    """The way that a phrase means, by its direction or by where it leads.

    `implied` is the direction meant by no phrase, or by the name of this place: "in", for `enter castle`.
    """
    if scene.place is None:
        raise Refused("You are in no place, so there is nowhere to go.")
    bare = without(_FILLERS, phrase.split())
    dirs = _ways_named(scene, phrase) or _ways_named(scene, bare)
    if not dirs and direction(bare) not in DIRECTIONS:
        means_here = bool(implied) and (not bare or _names_here(scene, scene.place, bare, implied == "out"))
        if implied != "out" and not (means_here and _ways_named(scene, implied)):
            dirs = _ways_to(scene, scene.place, bare)
        if means_here and not dirs:
            return read_way(scene, implied)
    if not bare:
        raise Refused("Go where? Try: go north.")
    if not dirs and (walks := _own_walks(scene, bare)):
        return choose(scene, walks)
    # With no such way, the rules still have their say: one may answer a `Leave` that no way backs.
    events = [Leave(scene.place, dir) for dir in dirs or [_spelled(bare)]]
    # `leave kitchen` does not ask to go into the kitchen, even if the way there has that label.
    is_backwards = implied == "out" and direction(bare) not in DIRECTIONS and _leads_into(scene, events, bare)
    return choose(scene, events, is_sure=not is_backwards)


def is_direction(scene: Scene, phrase: str) -> bool:
    """Whether a line with no verb is a way to go."""
    return direction(phrase) in DIRECTIONS or bool(_ways_named(scene, phrase))


def _spelled(phrase: str) -> str:
    """A direction as a game most likely spells it."""
    if direction(phrase) in COMPASS:
        return direction(phrase).upper()
    return phrase.lower() if phrase.isalpha() else phrase


def _leads_into(scene: Scene, events: list[Leave], phrase: str) -> bool:
    """Whether a phrase names where one of these leads."""
    world = scene.world
    ends = (world.leads(event.place, event.dir) for event in events)
    return bool(best_matches(phrase, {to: world[to].template for to in ends if to}, words))


def _ways_named(scene: Scene, phrase: str) -> list[str]:
    return labels_meant(
        phrase, [way.dir for way in scene.world.places[scene.place].ways] if scene.place else []
    )


def _names_here(scene: Scene, place: Symbol, phrase: str, or_around: bool) -> bool:
    """Whether a phrase names this place or, with `or_around`, one that it is inside."""
    world, places = scene.world, [place]
    while or_around and (owner := places[-1].owner):
        places.append(owner)
    named = {id: description(world, id, world[id].template) for id in places if id in world}
    return bool(best_matches(phrase, named, words)) or ("(" in phrase and place in scene.names.find(phrase))


def _ways_to(scene: Scene, place: Symbol, phrase: str) -> list[str]:
    """The ways whose destinations or labels a phrase describes."""
    world = scene.world
    ways = [way for way in world.places[place].ways if way.to in world]
    if not re.search(r"[^\W\d_]{2}", phrase):
        # Letters and numbers describe nothing: `3` is not row 3, and `e 3` is not the square E3.
        names = {way.dir: way.to.name or last_step(way.to) for way in ways}
        return [
            dir
            for dir, name in names.items()
            if isinstance(name, str) and name.casefold() == phrase.casefold()
        ]
    targets = best_matches(phrase, {way.to: world[way.to].template for way in ways}, words)
    return [way.dir for way in ways if way.to in targets or set(words(phrase)) <= set(words(way.dir))]


def _own_walks(scene: Scene, phrase: str) -> list[Event]:
    """For a game that moves on a grid, with an event such as `Walk(direction)`."""
    return [
        kind(**{fields[0].name: value})
        for kind in scene.rules.events
        if kind.chosen and verb_of(kind) in _WALKING
        if len(fields := [field for field in fields_of(kind) if field.required]) == 1
        for value in choice_values(fields[0].type, phrase)
    ]
