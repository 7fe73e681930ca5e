"""The events worth trying for an actor, before asking the rules which they would accept."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, Flag
from functools import lru_cache
from itertools import chain, product
from types import NoneType
from typing import Any, Literal, NamedTuple, get_args, get_origin

from gamestate.model.annotations import alternatives, is_subclass
from gamestate.model.events import Event, Leave
from gamestate.model.message import fields_of
from gamestate.model.records import GAME, HIDDEN
from gamestate.model.references import fits
from gamestate.rules.dispatch import Dispatcher, Dispatchers
from gamestate.state import browse
from gamestate.state.views.visibility import Visibility
from gamestate.state.world import World
from symbols import Symbol
from symbols.symbol import unchecked


class Field(NamedTuple):
    """The values to try in one field of an event."""

    name: str
    constants: Sequence[Any]
    takes_addresses: bool


class Listing(NamedTuple):
    fields: tuple[Field, ...]
    unlisted: tuple[str, ...] = ()  # the fields that also have other values


def candidates(
    world: World,
    actor: str | None,
    events: Iterable[type[Event]],
    dispatchers: Dispatchers,
    visibility: Visibility | None,
    unlisted: dict[str, str] | None,
) -> Iterator[Event]:
    """Each way out, then each event with the usual values of its required fields.

    A search needs every value, and passes `unlisted`. It also gets None, the values of fields with a default, the
    actor's place in any field, and GAME if nobody acts. An event with still other values goes in `unlisted`.
    """
    is_full = unlisted is not None
    listable = [
        (event, dispatcher, listing)
        for event in events
        if event.chosen and event is not Leave and (dispatcher := dispatchers[event]).rules
        if (listing := _full_listing(event) if is_full else _usual_listing(event))
    ]
    # With no actor, nothing is out of reach, and there is nobody to leave.
    templates = _templates(listable)
    if not actor:
        near = browse.templates_by_id(world)
        if not is_full:
            del near[GAME.printed]
    elif templates is None or templates or visibility:
        near = browse.in_reach(world, actor, templates)
    else:  # no event names anything
        near = {here.printed: ""} if (here := world.place_of(actor)) else {}
    place = next(iter(near), None) if actor else None
    if actor and visibility:
        near = visibility.seen_in_reach(near, actor)
    if place is not None and place in near:
        for direction in browse.links(world, place):
            if visibility is None or not visibility.hides_way(place, direction):
                yield Leave(unchecked(place), direction)
    for event, dispatcher, listing in listable:
        options = {
            name: [*constants, *(_addresses(world, near, place, dispatcher, name, is_full) if named else ())]
            for name, constants, named in listing.fields
        }
        if (
            unlisted is not None
            and listing.unlisted
            and all(options[name] for name in options.keys() - listing.unlisted)
        ):
            unlisted[event.__name__] = listing.unlisted[0]
        for values in product(*options.values()):
            try:
                made = event(**dict(zip(options, values, strict=True)))
            except Exception:
                if is_full:  # a class may reject unusual values
                    continue
                raise
            yield made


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
def _usual_listing(event: type[Event]) -> Listing | None:
    """None if a required field's values cannot be listed."""
    fields = tuple(
        Field(field.name, choices(field.type), Symbol in alternatives(field.type))
        for field in fields_of(event)
        if field.required
    )
    return Listing(fields) if all(field.constants or field.takes_addresses for field in fields) else None


@lru_cache(maxsize=1024)
def _full_listing(event: type[Event]) -> Listing:
    fields, unlisted = [], []
    for field in fields_of(event):
        kinds = alternatives(field.type)
        listed = [(None,) if kind is NoneType else choices(kind) for kind in kinds if kind is not Symbol]
        constants = list(chain(*listed))
        has_flags = any(is_subclass(kind, Flag) for kind in kinds)
        if not all(listed) or has_flags or (Symbol in kinds and not event.reach):
            unlisted.append(field.name)
            if not field.required:
                continue
        constants.sort(key=lambda value: value != field.default)
        fields.append(Field(field.name, constants, Symbol in kinds))
    return Listing(tuple(fields), tuple(unlisted))


def _templates(listable: list[tuple[type[Event], Dispatcher, Listing]]) -> set[str] | None:
    """The templates of all that these events may name, or None if one may name anything."""
    templates: set[Any] = set()
    for _, dispatcher, listing in listable:
        for name, _, takes_addresses in listing.fields:
            if (targets := dispatcher.targets.get(name)) and "" not in targets:
                templates.update(targets)
            elif takes_addresses:
                if name != dispatcher.addresses[0] or not dispatcher.templates.isdisjoint((None, HIDDEN)):
                    return None
                templates |= dispatcher.templates
    return templates


def _addresses(
    world: World, near: dict[str, str], place: str | None, dispatcher: Dispatcher, field: str, is_full: bool
) -> list[Symbol]:
    templates = set(near.values())
    is_subject = field == dispatcher.addresses[0]
    if is_subject:
        templates = {
            template for template in templates if _has_rules(dispatcher, browse.lineage(world, template))
        }
    if targets := dispatcher.targets.get(field):
        templates = {template for template in templates if fits(targets, browse.lineage(world, template))}
    # Between two addresses, the actor's place is one only where a rule, or the field's name or type, asks for a place.
    takes_place = field == "place" or len(dispatcher.addresses) == 1 or any(targets or ())
    if is_subject and not takes_place and place in near:
        takes_place = not dispatcher.templates.isdisjoint(browse.lineage(world, near[place]))
    keys = [key for key, template in near.items() if template in templates and (takes_place or key != place)]
    if is_full and not takes_place and place in near and near[place] in templates:
        keys.append(place)  # last, so that a search prefers what is available
    return list(map(unchecked, keys))


def choices(annotation: Any) -> Sequence[Any]:
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    if is_subclass(annotation, Enum):
        return list(annotation)
    return (False, True) if annotation is bool else ()


def _has_rules(dispatcher: Dispatcher, lineage: tuple[str, ...]) -> bool:
    rule_list = dispatcher.by_lineage.get(lineage) or dispatcher.learn(lineage)
    return bool(rule_list.anywhere or rule_list.located)
