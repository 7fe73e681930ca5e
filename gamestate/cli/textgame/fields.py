"""Reads words as the value of one field of an event, where that is not an address."""

import re
from contextlib import suppress
from enum import Enum
from typing import Any, Literal, get_args, get_origin

import msgspec

from gamestate.cli.textgame.names import labels_meant
from gamestate.model.annotations import alternatives

_BOOLS = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}


def read_values(annotation: Any, text: str) -> list[Any]:
    """The values of a type that a text may mean.

    >>> [read_values(tuple[int, int], text) for text in ("3 -4", "(3, -4)", "3")]
    [[(3, -4)], [(3, -4)], []]
    """
    if values := choice_values(annotation, text):
        return values
    items = re.sub(r"^\((.*)\)$|^\[(.*)\]$", r"\1\2", text).replace(",", " ").split()
    for data in (text, items):
        with suppress(msgspec.ValidationError, TypeError):
            return [msgspec.convert(data, annotation, strict=False)]
    return []


def choice_values(annotation: Any, text: str) -> list[Any]:
    """The same among the members of an enum, a `Literal` or bool."""
    named = choices_of(annotation)
    return [named[label] for label in labels_meant(text, list(named))]


def choices_of(annotation: Any) -> dict[str, Any]:
    choices: dict[str, Any] = {}
    for option in alternatives(annotation):
        if get_origin(option) is Literal:
            choices |= {str(value): value for value in get_args(option)}
        elif isinstance(option, type) and issubclass(option, Enum):
            # The list of actions shows names, so a name beats another member's value.
            names = {member.name.lower(): member for member in option}
            values = {str(member.value): member for member in option}
            choices |= {
                value: member for value, member in values.items() if value.lower() not in names
            } | names
        elif option is bool:
            choices |= _BOOLS
    return choices
