"""The events that rules answer though nothing lists them: `Leave` with any word, and subclasses with no rule.

There are too many to search with. So a search that has ended checks that none of them leads anywhere new.
"""

from collections.abc import Callable, Collection, Iterator
from enum import Flag
from itertools import product
from types import NoneType
from typing import Any, get_origin

from msgspec.structs import astuple, force_setattr

from gamestate.model.annotations import alternatives, is_subclass
from gamestate.model.errors import GameStateError
from gamestate.model.events import Event, Leave
from gamestate.model.message import fields_of
from gamestate.model.message_codec import event_subclasses
from gamestate.rules.candidates import choices
from gamestate.rules.rulebook import Rules
from gamestate.rules.step import Step
from gamestate.state import browse
from gamestate.state.world import World
from gamestate.tools.event_compat import as_known
from gamestate.tools.search.unknown import UnknownValue
from symbols.symbol import Symbol, unchecked


def unlisted_classes(rulebooks: Collection[Rules], offered: Collection[str]) -> list[type[Event]]:
    """A game that offers `Leave` has said which words count, also for its subclasses."""
    answered = dict.fromkeys(rule.event for rules in rulebooks for rule in rules if not rule.is_listener)
    listed = {event.__name__ for event in answered if event is not Leave}.union(offered)
    found = dict.fromkeys([*answered, *event_subclasses([*answered, Leave])])  # `Leave` has a built-in rule
    # A rule for `Event` also answers the entries of a history, which nobody plays.
    played = (
        event for event in found if event.chosen and not event.__module__.startswith("gamestate.history")
    )
    unlisted = (event for event in played if event.__name__ not in listed)
    return [event for event in unlisted if not (issubclass(event, Leave) and "Leave" in offered)]


def doubt(world: World, kind: type[Event], is_new: Callable[[Event], bool]) -> str | None:
    """Why an event of this class may lead somewhere new, if one may."""
    actor = browse.actor(world, None)
    ids = browse.in_reach(world, actor) if actor and kind.reach else browse.templates_by_id(world)
    here = world.place_of(actor) if actor else None
    ways = list(browse.links(world, here.printed)) if here else []
    fields = {field.name: list(_options(field.type, ids)) for field in fields_of(kind)}
    cases = [dict(zip(fields, values, strict=True)) for values in product(*fields.values())]
    for case in cases:
        unknown = {name: UnknownValue(value) for name, value in case.items() if isinstance(value, type)}
        try:
            event = _event(kind, case, unknown)
            if event and is_new(event):
                return f"{event} was not tried, and a rule accepts it"
            read = [name for name, value in unknown.items() if value.was_read()]
        except Exception:
            read = list(unknown or case)
        if read:
            return f"Not every value of {kind.__name__}.{read[0]} was tried, and a rule reads it"
        for name, value in unknown.items():
            tried = ways if kind is Leave and case["place"] == here else []
            others = (case | {name: other} for other in value.others if other not in tried)
            cases += [new for new in others if new not in cases]
    return None


def accepted(rules: Rules, world: World, event: Event, actor: Symbol | None = None) -> Step | None:
    """A rule need not expect these events, so its failure leads nowhere, unless an `UnknownValue` may be why."""
    try:
        return rules.step(world, as_known(event, rules.events), actor)
    except GameStateError as error:
        has_unknown = UnknownValue in map(type, astuple(event))
        if has_unknown and (isinstance(error.__cause__, TypeError) or UnknownValue.__name__ in str(error)):
            raise
        return None


def _options(annotation: Any, ids: Collection[str]) -> Iterator[Any]:
    """A type stands for its values, where those cannot be listed."""
    for kind in alternatives(annotation):
        if kind is Symbol or kind is NoneType:
            yield from map(unchecked, ids) if kind is Symbol else [None]
        else:
            yield from (not is_subclass(kind, Flag) and choices(kind)) or [get_origin(kind) or kind]


def _event(kind: type[Event], case: dict[str, Any], unknown: dict[str, UnknownValue]) -> Event | None:
    """None if the class rejects these values."""
    try:
        event = kind(**case | {name: case[name]() for name in unknown})
    except Exception:
        if unknown:
            raise
        return None
    for name, value in unknown.items():
        force_setattr(event, name, value)
    vars(event)["_may_hold_lists"] = False  # so that no step copies it, which would check its fields
    return event
