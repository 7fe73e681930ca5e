"""What a setting may hold, frozen deeply."""

from collections.abc import Iterable, Mapping
from itertools import chain
from math import copysign, isfinite
from typing import Any, NoReturn

from pyrsistent import PVector, pvector

from gamestate.model.errors import SettingError
from symbols import Call, Num, Symbol, Text

MAX_DEPTH = 64
MAX_FACT_DEPTH = MAX_DEPTH + 8
MAX_ITEMS = 4_000_000
MIN_INT, MAX_INT = -(2**63), 2**63 - 1

# With pyrsistent's C extension, PVector is only an abstract base, and slow to test for.
FrozenList: Any = type(pvector())


class FrozenMap(dict[str, Any]):
    """A read-only dict, in the order of its keys. Two of them are equal only if their types agree too."""

    __slots__ = ()

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("settings are read-only: copy them with dict(), and write with the Set command")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __eq__(self, other: object) -> bool:
        return same(self, other) if type(other) is FrozenMap else super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenMap, (dict(self),)


NO_SETTINGS = FrozenMap()


def freeze_setting(
    address: object, name: object, value: object, depth: int = MAX_DEPTH, items: int = MAX_ITEMS
) -> Any:
    """The frozen form of a value. What could not be saved is refused, by address and name."""
    try:
        return _freeze(value, depth, [items])
    except _Unsavable as fault:
        path = "".join(f"[{part!r}]" for part in reversed(fault.path[-8:]))
        raise SettingError(f"{address}: the setting {name!r:.200}{path:.400} {fault}") from None


def freeze_fact(name: str, value: object) -> Any:
    """The frozen form of a structure that wraps settings: a template's defaults, or a waiting list."""
    return freeze_setting("the world", name, value, MAX_FACT_DEPTH, 16 * MAX_ITEMS)


def freeze_settings(address: object, settings: Mapping[str, object]) -> FrozenMap:
    if not isinstance(settings, dict | Mapping):
        raise SettingError(
            f"{address}: settings are a mapping of names to values, not {type(settings).__name__}"
        )
    if all_plain(settings.values()) and all(type(name) is str and name.isascii() for name in settings):
        return FrozenMap(sorted(settings.items()))
    names = sorted(check_name(address, name) for name in settings)
    return FrozenMap({name: freeze_setting(address, name, settings[name]) for name in names})


def check_name(address: object, name: object) -> str:
    """A setting's name or a way's direction, as plain text."""
    try:
        return _text(name)
    except _Unsavable as fault:
        raise SettingError(f"{address}: the name {name!r:.200} {fault}") from None


def all_plain(values: Iterable[Any]) -> bool:
    """Whether every value is a scalar that freezing would leave as it is. Much faster than freezing each."""
    for value in values:
        kind = type(value)
        if kind is int:
            if not MIN_INT <= value <= MAX_INT:
                return False
        elif not (
            (kind is str and value.isascii()) or kind in _ALWAYS_PLAIN or (kind is float and isfinite(value))
        ):
            return False
    return True


_ALWAYS_PLAIN = {bool, type(None), Call, Num, Text}


def thaw(value: Any) -> Any:
    """A setting as plain lists and dicts, free to change.

    >>> thaw(freeze_setting("chest(1)", "loot", {"coins": (1, 2)}))
    {'coins': [1, 2]}
    """
    if isinstance(value, dict):
        return {key: thaw(item) for key, item in value.items()}
    return [thaw(item) for item in value] if type(value) is FrozenList else value


def same(a: Any, b: Any) -> bool:
    """Whether two settings are equal and of the same types throughout.

    >>> same(1, 1), same(1, 1.0), same(1, True)
    (True, False, False)
    """
    if a is b:
        return True
    kind = type(a)
    if kind is not type(b):
        return False
    if kind is FrozenList or kind is tuple or kind is list:
        return len(a) == len(b) and all(map(same, a, b))
    if kind is FrozenMap or kind is dict:
        return a.keys() == b.keys() and all(same(item, b[key]) for key, item in a.items())
    return bool(a == b) and (kind is not float or copysign(1, a) == copysign(1, b))


def symbols_in(value: Any) -> Iterable[Symbol]:
    """Every symbol that a setting or an event's field holds, at any depth."""
    if isinstance(value, Symbol):
        return (value,)
    if isinstance(value, dict):
        value = [*value, *value.values()]
    is_collection = isinstance(value, list | tuple | set | frozenset | FrozenList)
    return chain.from_iterable(map(symbols_in, value)) if is_collection else ()


class _Unsavable(Exception):
    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.path: list[object] = []


def _freeze(value: object, depth: int, room: list[int]) -> Any:
    # Subclasses, such as enums, are reduced to the plain value that a save would give back.
    if value is None or isinstance(value, bool | Symbol):
        return value
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, int):
        if not MIN_INT <= value <= MAX_INT:
            raise _Unsavable("is a whole number that does not fit 64 bits")
        return int(value)
    if isinstance(value, float):
        if not isfinite(value):
            raise _Unsavable(f"is {value}, and only finite numbers can be saved")
        return float(value)
    if not isinstance(value, list | tuple | Mapping | PVector):
        raise _Unsavable(
            f"is a {type(value).__name__}, which cannot be saved: use a bool, int, float, str, Symbol, None, "
            "or a list or map of those"
        )
    room[0] -= len(value)
    if depth == 0 or room[0] < 0:
        raise _Unsavable(f"nests over {MAX_DEPTH} deep" if depth == 0 else f"has over {MAX_ITEMS:,} items")
    key: Any = None
    frozen: Any
    try:
        if isinstance(value, Mapping):
            if all_plain(value.values()) and all(type(key) is str and key.isascii() for key in value):
                return FrozenMap(sorted(value.items()))
            frozen = {}
            for key in value:
                frozen[_text(key, "has a key that ")] = _freeze(value[key], depth - 1, room)
            return FrozenMap(sorted(frozen.items()))
        if all_plain(value):
            return pvector(value)
        frozen = []
        for key, item in enumerate(value):  # noqa: B007 - the handler reads it
            frozen.append(_freeze(item, depth - 1, room))
        return pvector(frozen)
    except _Unsavable as fault:
        fault.path.append(key)
        raise


def _text(value: object, prefix: str = "") -> str:
    if not isinstance(value, str):
        raise _Unsavable(f"{prefix}is not text")
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            raise _Unsavable(f"{prefix}holds half a character (a lone surrogate)") from None
    return str.__str__(value)
