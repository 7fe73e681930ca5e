"""How each part of the old format maps to records, with both directions side by side."""

from typing import Any

from gamestate import Symbol, thaw
from gamestate.dressup.legacy import KEPT, Json
from gamestate.model.values import symbols_in

Faults = list[tuple[Symbol, str]]


def as_members(id: Symbol, settings: Any, faults: Faults, skip: Any = ()) -> Json:
    """Settings as JSON members. The old format has no addresses, so one that holds an address is a fault."""
    members = {}
    for name, value in settings.items():
        if name == KEPT or name in skip:
            continue
        if not isinstance(value, str | int | float) and any(True for _ in symbols_in(value)):
            faults.append((id, f"has an address in its setting {name!r}"))
        else:
            members[name] = thaw(value)
    return members
