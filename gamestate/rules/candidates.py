"""The events worth trying for an actor, before asking the rules which they would accept."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from functools import lru_cache
from itertools import product
from typing import Any, Literal, get_args, get_origin

from gamestate.model.annotations import is_subclass
from gamestate.model.events import Event, Leave
from gamestate.model.message import fields_of
from gamestate.rules.dispatch import Dispatcher, Dispatchers
from gamestate.state import browse
from gamestate.state.visibility import HIDDEN, Visibility
from gamestate.state.world import World
from symbols import Symbol
from symbols.symbol import unchecked
from symbols.syntax import extends

Fields = dict[str, Sequence[Any]]


def candidates(
    world: World,
    actor: str | None,
    events: Iterable[type[Event]],
    dispatchers: Dispatchers,
    visibility: Visibility | None,
) -> Iterator[Event]:
    """Each way out, then each event with every filling of its fields that can be listed."""
    listable = [
        (event, dispatcher, fields)
        for event in events
        if event.chosen and (dispatcher := dispatchers[event]).rules
        if (fields := _required_fields(event, dispatcher.addresses)) is not None
    ]
    # With no actor, nothing is out of reach, and there is nobody to leave.
    near = browse.in_reach(world, actor, _templates(listable)) if actor else browse.templates_by_id(world)
    place = next(iter(near), None) if actor else None
    if actor and visibility:
        near = visibility.seen_in_reach(near, actor)
    if place is not None and place in near:
        for direction in browse.links(world, place):
            if visibility is None or not visibility.hides_way(place, direction):
                yield Leave(unchecked(place), direction)
    for event, dispatcher, fields in listable:
        options = [choices or _addresses(near, place, dispatcher, name) for name, choices in fields.items()]
        for values in product(*options):
            yield event(**dict(zip(fields, values, strict=True)))


def distinct(events: Iterable[Event]) -> Iterator[Event]:
    seen: dict[object, list[Event]] = {}
    for event in events:
        try:
            alike = seen.setdefault(event, [])
        except TypeError:  # an event with a list in it has no hash
            alike = seen.setdefault(str(event), [])
        if event not in alike:
            alike.append(event)
            yield event


@lru_cache(maxsize=1024)
def _required_fields(event: type[Event], addresses: tuple[str, ...]) -> Fields | None:
    """The values that each may have, with none for an address. None if some field's values cannot be listed."""
    fields = {field.name: _choices(field.type) for field in fields_of(event) if field.required}
    return fields if all(choices or name in addresses for name, choices in fields.items()) else None


def _templates(listable: list[tuple[type[Event], Dispatcher, Fields]]) -> set[str] | None:
    """The templates of all that these events may name, or None if one may name anything."""
    templates = set()
    for _, dispatcher, fields in listable:
        for name in dispatcher.addresses:
            if name in fields:
                if name != dispatcher.addresses[0] or not dispatcher.templates.isdisjoint((None, HIDDEN)):
                    return None
                templates |= dispatcher.templates
    return templates  # type: ignore[return-value]


def _addresses(near: dict[str, str], place: str | None, dispatcher: Dispatcher, field: str) -> list[Symbol]:
    templates = set(near.values())
    is_subject = field == dispatcher.addresses[0]
    if is_subject:
        templates = {template for template in templates if _has_rules(dispatcher, template)}
    # Between two addresses, the actor's place is one only where a rule or the field's name asks for a place.
    takes_place = field == "place" or len(dispatcher.addresses) == 1
    if is_subject and not takes_place and place in near:
        takes_place = any(template and extends(near[place], template) for template in dispatcher.templates)
    return [
        unchecked(key)
        for key, template in near.items()
        if template in templates and (takes_place or key != place)
    ]


def _choices(annotation: Any) -> Sequence[Any]:
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    if is_subclass(annotation, Enum):
        return list(annotation)
    return (False, True) if annotation is bool else ()


def _has_rules(dispatcher: Dispatcher, template: str) -> bool:
    rule_list = dispatcher.by_template.get(template) or dispatcher.learn(template)
    return bool(rule_list.anywhere or rule_list.located)
