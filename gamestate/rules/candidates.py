"""The events worth trying for an actor, before asking the rules which they would accept."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from itertools import islice, product
from typing import Any, Literal, get_args, get_origin

from gamestate.model.annotations import is_subclass
from gamestate.model.events import Event, Leave
from gamestate.model.message import fields_of
from gamestate.rules.choosing import Chooser, Choosers
from gamestate.state import browse
from gamestate.state.world import World
from symbols import Symbol
from symbols.symbol import trusted


def candidates(
    world: World, actor: str | None, events: Iterable[type[Event]], choosers: Choosers
) -> Iterator[Event]:
    """Each way out, then each event with every filling of its fields that can be listed."""
    if actor:
        near = browse.in_reach(world, actor)
        for place in islice(near, 1):
            yield from (Leave(trusted(place), direction) for direction in browse.links(world, place))
    else:  # nothing is out of reach, and there is nobody to leave
        near = browse.templates_by_id(world)
    for event in events:
        chooser = choosers[event]
        if chooser.rules and event.chosen:
            fields = [field for field in fields_of(event) if field.required]
            if not all(field.name in chooser.addresses or _choices(field.type) for field in fields):
                continue
            options = [_choices(field.type) or _addresses(near, chooser, field.name) for field in fields]
            for values in product(*options):
                yield event(**{field.name: value for field, value in zip(fields, values, strict=True)})


def distinct(events: Iterable[Event]) -> Iterator[Event]:
    seen: dict[str, list[Event]] = {}  # by text, since an event with a list in it has no hash
    for event in events:
        alike = seen.setdefault(str(event), [])
        if event not in alike:
            alike.append(event)
            yield event


def _addresses(near: dict[str, str], chooser: Chooser, field: str) -> list[Symbol]:
    templates = set(near.values())
    if field == chooser.addresses[0]:
        templates = {template for template in templates if _has_rules(chooser, template)}
    return [trusted(key) for key, template in near.items() if template in templates]


def _choices(annotation: Any) -> Sequence[Any]:
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    if is_subclass(annotation, Enum):
        return list(annotation)
    return (False, True) if annotation is bool else ()


def _has_rules(chooser: Chooser, template: str) -> bool:
    chain = chooser.chains.get(template) or chooser.learn(template)
    return bool(chain.anywhere or chain.located)
