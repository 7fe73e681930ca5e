"""The events worth trying for an actor, before asking the rules which they would accept."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from itertools import product
from typing import Any, Literal, get_args, get_origin

from gamestate.model.annotations import is_subclass
from gamestate.model.events import Event, Leave
from gamestate.model.message import fields_of
from gamestate.rules.choosing import Chooser, Choosers
from gamestate.rules.reach import reachable
from gamestate.state.rows import FACTS, GAME_KEY, Row
from gamestate.state.table import Table
from symbols import Symbol
from symbols.order import sort_key
from symbols.symbol import trusted


def candidates(
    table: Table, actor: str | None, events: Iterable[type[Event]], choosers: Choosers
) -> Iterator[Event]:
    """Each way out, then each event with every filling of its fields that can be listed."""
    if actor:
        near = list(reachable(table, table.row(actor)))
        for place in near[:1]:
            yield from (Leave(trusted(place.id), direction) for direction in place.shape.dirs)
    else:  # nothing is out of reach, and there is nobody to leave
        near = [table.row(key) for key in sorted(table.keys("", FACTS), key=sort_key) if key != GAME_KEY]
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


def _addresses(near: list[Row], chooser: Chooser, field: str) -> list[Symbol]:
    templates = {row.shape.template for row in near}
    if field == chooser.addresses[0]:
        templates = {template for template in templates if _has_rules(chooser, template)}
    return [trusted(row.id) for row in near if row.shape.template in templates]


def _choices(annotation: Any) -> Sequence[Any]:
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    if is_subclass(annotation, Enum):
        return list(annotation)
    return (False, True) if annotation is bool else ()


def _has_rules(chooser: Chooser, template: str) -> bool:
    chain = chooser.chains.get(template) or chooser.learn(template)
    return bool(chain.anywhere or chain.located)
