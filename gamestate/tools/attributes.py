"""Reads the fields of the records that a rule's view may be made of."""

import dataclasses
from typing import Any

import msgspec


def attributes_of(value: Any) -> dict[str, Any] | None:
    """The fields of a `Struct`, a `NamedTuple` or a dataclass, without copying them. None for anything else."""
    if isinstance(value, msgspec.Struct):
        return msgspec.structs.asdict(value)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    return None
