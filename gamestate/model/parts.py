"""The parts of a value that a rule can change in place, and how to put back what each held."""

from typing import Any

from gamestate.model.absent import ABSENT
from gamestate.model.annotations import values_of
from gamestate.model.grid import Grid
from gamestate.model.read_only import is_read_only
from gamestate.model.readers import is_value_class
from gamestate.model.sets import SortedView
from symbols import Call, Num, Text

SCALAR_TYPES = frozenset({int, float, str, bool, bytes, type(None), Call, Num, Text})
CONTAINERS = list, dict, set, Grid


def parts_of(value: Any, is_flat: bool = False) -> list[Any]:
    """A value that has been checked, and all within it, if they can be changed or lead to what can."""
    if type(value) in SCALAR_TYPES or is_read_only(value):
        return []
    is_dataclass = hasattr(value, "__dataclass_fields__")
    if type(value) is SortedView:
        items: Any = (value.items,)
    elif is_flat or not (is_dataclass or isinstance(value, list | dict | tuple)):
        items = ()
    elif is_dataclass:
        items = values_of(value).values()
    else:
        items = value.values() if isinstance(value, dict) else value
    inner = [part for item in items if type(item) not in SCALAR_TYPES for part in parts_of(item)]
    return [value, *inner] if inner or can_change(value) else []


def can_change(part: Any) -> bool:
    is_open = isinstance(part, CONTAINERS) or (
        hasattr(part, "__dataclass_fields__") and not is_value_class(type(part))
    )
    return is_open and not is_read_only(part)


def contents_of(part: Any) -> Any:
    """What `refill` takes."""
    if isinstance(part, tuple) or type(part) is SortedView:
        return None
    return part.copy() if isinstance(part, CONTAINERS) else values_of(part)


def refill(part: Any, contents: Any) -> None:
    if contents is None:
        return
    if isinstance(part, list):
        part[:] = contents
    elif isinstance(part, dict | set):
        part.clear()
        part.update(contents)
    elif isinstance(part, Grid):
        part._become(contents._stored())
    else:
        for name, value in contents.items():
            if value is not ABSENT:
                object.__setattr__(part, name, value)
