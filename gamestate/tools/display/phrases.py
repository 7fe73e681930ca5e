"""Events and records in a player's words, for any interface that lists them."""

import re
from collections.abc import Callable, Sequence

from gamestate.model.events import Event
from gamestate.model.message import Field, fields_of
from gamestate.state.world import World
from symbols import Symbol

LINKS = frozenset(
    {"on", "onto", "with", "to", "in", "into", "at", "from", "for", "about", "under", "and", "as"}
)
_WORD = re.compile(r"[^\W\d_]+|(?<![^\s(])-\d+|\d+")
_CAPITAL = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


def words(text: str) -> list[str]:
    """The words and numbers of a name, without case or punctuation.

    >>> words("boulder_lever(L)"), words("Pit 1")
    (['boulder', 'lever', 'l'], ['pit', '1'])
    """
    return _WORD.findall(text.casefold())


def verb_of(event: type) -> list[str]:
    """The words of an event's name: "pick" and "up" for `PickUp`."""
    return words(_CAPITAL.sub(" ", event.__name__))


def noun_of(world: World, address: Symbol) -> str:
    """A record's `what`, or else the last word of its template: "trap" for `place(castleroom)(style(trap))`."""
    what, template = world.setting(address, "what", None), Symbol(world[address].template)
    if what and isinstance(what, str):
        return what
    return str(template.kind if template.name is None else template.name)


def spoken_fields(kind: type[Event]) -> Sequence[Field]:
    """The order of a sentence that splits the event's name: "put THING on PLATE", for `PutOn(plate, thing)`."""
    fields = fields_of(kind)
    is_split = len(fields) == 2 and len(verb := verb_of(kind)) > 1 and verb[-1] in LINKS
    return fields[::-1] if is_split and fields[1].name in ("thing", "item") else fields


def phrase(event: Event, text_of: Callable[[object], str]) -> str:
    """An event as a sentence, with `text_of` each field that is not at its default.

    >>> class UseOn(Event):
    ...     tool: Symbol
    ...     target: Symbol
    >>> phrase(UseOn(Symbol("key"), Symbol("door")), str)
    'use key on door'
    """
    verb, parts = verb_of(type(event)), list[str]()
    fields = [f for f in spoken_fields(type(event)) if f.required or getattr(event, f.name) != f.default]
    link = verb.pop() if len(verb) > 1 and len(fields) > 1 and verb[-1] in LINKS else "on"
    for field in fields:
        value = getattr(event, field.name)
        if parts and isinstance(value, Symbol):
            parts.append(field.name if field.name in LINKS else link)
        text = text_of(value)
        looks_linked = parts and isinstance(value, str) and text.partition(" ")[0].casefold() in LINKS
        parts.append(f'"{text}"' if looks_linked else text)
    if len(verb) == 2 and parts and re.match(rf"{verb[1]}(\(| \d)", parts[0]):
        verb.pop()  # `OpenChest` reads as "open chest(1)"
    return " ".join(verb + parts)
