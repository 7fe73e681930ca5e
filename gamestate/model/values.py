"""What a setting may hold, frozen deeply."""

from collections.abc import Callable, Iterable, Mapping, Set
from itertools import chain, compress, starmap
from math import copysign, isfinite
from operator import is_, is_not
from typing import Any

from pyrsistent import PVector

from gamestate.model.errors import SettingError
from gamestate.model.frozen import FrozenList, FrozenMap, FrozenSet
from gamestate.model.grid import Grid
from gamestate.model.read_only import ReadOnlyDict, ReadOnlyList, ReadOnlySet
from gamestate.model.sets import SortedFrozenSet, SortedSet, SortedView
from symbols import Call, Num, Symbol, Text

MAX_DEPTH = 64
MAX_METADATA_DEPTH = MAX_DEPTH + 8
MAX_ITEMS = 4_000_000
MIN_INT, MAX_INT = -(2**63), 2**63 - 1

COLLECTIONS = frozenset({FrozenList, FrozenMap, FrozenSet, Grid})
"""The stored types of which history keeps only the items that differ."""

_ALWAYS_PLAIN = {bool, type(None), bytes, Call, Num, Text}


class Invalid(Exception):
    """Why a value cannot be stored, and the path to the part at fault, innermost first."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.path: list[object] = []

    def at(self, address: object, name: object) -> SettingError:
        return SettingError(f"{address}: the setting {name!r:.200}{self.place()} {self}")

    def place(self) -> str:
        return "".join(f"[{part!r}]" for part in reversed(self.path[-8:]))[:400]


class JsonArray(list[Any]):
    """A list that was read from JSON, which has no other way to write a tuple or a set by hand."""

    __slots__ = ()


def freeze_setting(
    address: object, name: object, value: object, depth: int = MAX_DEPTH, items: int = MAX_ITEMS
) -> Any:
    """The frozen form of a value. What could not be saved is refused, by address and name."""
    try:
        return freeze(value, depth, [items])
    except Invalid as error:
        raise error.at(address, name) from None


def freeze_metadata(name: str, value: object) -> Any:
    """The frozen form of a structure that wraps settings: a template's defaults, or a waiting list."""
    return freeze_setting("the world", name, value, MAX_METADATA_DEPTH, 16 * MAX_ITEMS)


def freeze_settings(address: object, settings: Mapping[str, object]) -> dict[str, Any]:
    if type(settings) is dict and all_plain(settings.values()) and all_names(settings):
        return settings.copy()
    return {name: freeze_setting(address, name, value) for name, value in named(address, settings).items()}


def named(address: object, settings: Mapping[str, object]) -> dict[str, object]:
    """Settings with their names checked."""
    if not isinstance(settings, dict | Mapping):
        raise SettingError(
            f"{address}: settings are a mapping of names to values, not {type(settings).__name__}"
        )
    return {check_name(address, name): value for name, value in settings.items()}


def sorted_map(settings: Mapping[str, Any]) -> FrozenMap:
    """Settings in the order of their names, so that the order of writing plays no part."""
    return FrozenMap(sorted(settings.items()))


def check_name(address: object, name: object) -> str:
    """A setting's name or a way's direction, as plain text."""
    try:
        return _text(name)
    except Invalid as error:
        raise SettingError(f"{address}: the name {name!r:.200} {error}") from None


def all_names(names: Iterable[Any]) -> bool:
    try:
        return "".join(names).isascii() and {str}.issuperset(map(type, names))
    except TypeError:
        return False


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


def all_flat(values: Iterable[Any]) -> bool:
    """Likewise, but a value may also be a tuple of such scalars."""
    return all_plain([item for value in values for item in (value if type(value) is tuple else (value,))])


def has_collection(stored: Any) -> bool:
    """Whether a stored value is a collection, or a tuple with one at any depth."""
    return any(map(has_collection, stored)) if type(stored) is tuple else type(stored) in COLLECTIONS


def unboxed(value: Any) -> Any:
    """A numpy scalar as a plain one. Anything else stays as it is."""
    return value.item() if hasattr(value, "dtype") and getattr(value, "shape", None) == () else value


def thaw(value: Any) -> Any:
    """A setting as plain lists, dicts and sets, free to change.

    >>> thaw(freeze_setting("chest(1)", "loot", {"coins": [1, 2], "at": (3, 4)}))
    {'coins': [1, 2], 'at': (3, 4)}
    """
    if isinstance(value, dict):
        return {_thawed_key(key): thaw(item) for key, item in value.items()}
    if isinstance(value, list) or type(value) is FrozenList:
        return [thaw(item) for item in value]
    if type(value) is tuple:
        return tuple([thaw(item) for item in value])
    if isinstance(value, set | frozenset) or type(value) is FrozenSet:
        return SortedSet(map(_thawed_key, value))
    return value.copy() if type(value) is Grid else unboxed(value)


def loosened(value: Any) -> Any:
    """A stored setting, with each list free to become the tuple or the set that its field takes."""
    if type(value) is FrozenList:
        return JsonArray(map(loosened, value))
    if isinstance(value, dict):
        return {key: loosened(item) for key, item in value.items()}
    return tuple(map(loosened, value)) if type(value) is tuple else value


def same(a: Any, b: Any) -> bool:
    """Whether two settings are equal and of the same types throughout. Stored maps must have one order too.

    >>> same(1, 1), same(1, 1.0), same(1, True)
    (True, False, False)
    """
    if a is b:
        return True
    kind = type(a)
    if kind is not type(b):
        return (kind in _PLAIN or type(b) in _PLAIN) and same(_plain(a), _plain(b))
    if kind not in _COMPOUND:
        return bool(a == b) and (kind is not float or copysign(1, a) == copysign(1, b))
    if kind is FrozenList:
        a, b = a._items, b._items
    elif kind in _PLAIN:
        return same(_plain(a), _plain(b))
    if a.members != b.members if kind is FrozenSet else a != b:  # which is quick
        return False
    if kind is dict:
        return all(same(item, b[key]) for key, item in a.items())
    return _same_items(a, b) and (kind is not FrozenMap or _same_items(a.values(), b.values()))


_SETS = set, frozenset, SortedSet, SortedFrozenSet, SortedView, ReadOnlySet
_PLAIN: dict[type, Any] = {ReadOnlyList: list, ReadOnlyDict: dict, **dict.fromkeys(_SETS, FrozenSet)}
_COMPOUND = frozenset({tuple, list, dict, FrozenList, FrozenMap, FrozenSet, *_PLAIN})


def _plain(value: Any) -> Any:
    return _PLAIN[type(value)](value) if type(value) in _PLAIN else value


def symbols_in(value: Any) -> Iterable[Symbol]:
    """Every symbol that a setting or an event's field holds, at any depth."""
    if isinstance(value, Symbol):
        return (value,)
    if isinstance(value, Mapping):
        value = [*value, *value.values()]
    elif fields := getattr(type(value), "__dataclass_fields__", None):
        value = [getattr(value, name, None) for name in fields]
    is_collection = isinstance(value, list | tuple | Set | FrozenList)
    return chain.from_iterable(map(symbols_in, value)) if is_collection else ()


def replace_symbols(value: Any, replace: Callable[[Symbol], Symbol], drops_keys: bool = False) -> Any:
    """A stored value with its symbols replaced, or the very same value if none was.

    With `drops_keys`, a map's entry or a set's item is left out in place of changing its key. Otherwise two keys of
    a map that would become one raise `Invalid`.
    """
    if isinstance(value, Symbol):
        return value if (new := replace(value)) == value else new
    kind = type(value)
    is_map = kind is FrozenMap
    if not (is_map or kind is FrozenList or kind is FrozenSet or kind is tuple):
        return value
    olds = list(value.items() if is_map else value)
    news = [item if type(item) in NO_SYMBOLS else replace_symbols(item, replace, drops_keys) for item in olds]
    if all(map(is_, news, olds)):
        return value
    if drops_keys and (is_map or kind is FrozenSet):
        news = [
            new for new, old in zip(news, olds, strict=True) if (new[0] is old[0] if is_map else new is old)
        ]
    replaced = FrozenMap(news) if is_map else kind(news)
    if is_map and len(replaced) < len(news):
        raise Invalid("has two keys that would become one")
    return replaced


NO_SYMBOLS = frozenset({bool, int, float, str, type(None)})


def freeze(value: Any, depth: int, room: list[int], is_key: bool = False) -> Any:
    """Raises `Invalid`. `room` holds how many more items there may be."""
    # Subclasses, such as enums, are reduced to the plain value that a save would give back.
    if value is None or isinstance(value, bool | Symbol):
        return value
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, int):
        if not MIN_INT <= value <= MAX_INT:
            raise Invalid("is a whole number that does not fit 64 bits")
        return int(value)
    if isinstance(value, float):
        if not isfinite(value):
            raise Invalid(f"is {value}, and only finite numbers can be saved")
        return float(value)
    if isinstance(value, bytes | bytearray):
        return bytes(value)
    if type(value) is Grid and not is_key:
        if depth <= 0:
            raise too_deep()
        return value._stored()
    if not isinstance(value, tuple | Set if is_key else list | tuple | Mapping | Set | FrozenList | PVector):
        if type(plain := unboxed(value)) is not type(value):
            return freeze(plain, depth, room, is_key)
        raise Invalid(_refusal(value, is_key))
    room[0] -= len(value)
    if depth <= 0 or room[0] < 0:
        raise too_deep() if depth <= 0 else too_long()
    return _freeze_items(value, depth - 1, room, is_key)


def too_deep() -> Invalid:
    return Invalid(f"nests over {MAX_DEPTH} deep")


def too_long() -> Invalid:
    return Invalid(f"has over {MAX_ITEMS:,} items")


def each(convert: Callable[[Any], Any], items: Iterable[Any], start: int = 0) -> list[Any]:
    """The items, converted. An `Invalid` gains the index of the one at fault."""
    converted = []
    try:
        for item in items:
            converted.append(convert(item))
    except Invalid as error:
        error.path.append(start + len(converted))
        raise
    return converted


def each_entry(
    convert_key: Callable[[Any], Any], convert: Callable[[Any], Any], entries: Mapping[Any, Any]
) -> FrozenMap:
    converted = {}
    for key, item in entries.items():
        try:
            converted[convert_key(key)] = convert(item)
        except Invalid as error:
            error.path.append(key)
            raise
    return FrozenMap(converted)


def _freeze_items(value: Any, depth: int, room: list[int], is_key: bool) -> Any:
    if isinstance(value, Mapping):
        if all_plain(value.values()) and all_plain(value):
            return FrozenMap(value)
        return each_entry(
            lambda key: freeze(key, depth, room, True), lambda item: freeze(item, depth, room), value
        )
    is_key = is_key or isinstance(value, Set)
    items = value if all_plain(value) else each(lambda item: freeze(item, depth, room, is_key), value)
    if isinstance(value, tuple):
        return tuple(items)
    if isinstance(value, Set):
        return FrozenSet(items)
    return value if items is value and type(value) is FrozenList else FrozenList(items)


def _refusal(value: object, is_key: bool) -> str:
    if is_key:
        return (
            f"has a {type(value).__name__} as a key or in a set: use a scalar, a Symbol or a tuple of those"
        )
    if hasattr(value, "dtype"):
        return f"is a {type(value).__name__}, which cannot be saved: wrap it in Grid, or call tolist()"
    return (
        f"is a {type(value).__name__}, which cannot be saved: use a bool, int, float, str, bytes, Symbol, Grid or "
        "None, or a list, tuple, set or dict of those"
    )


def _same_items(a: Iterable[Any], b: Iterable[Any]) -> bool:
    return all(map(is_, a, b)) or all(starmap(same, compress(zip(a, b, strict=True), map(is_not, a, b))))


def _thawed_key(key: Any) -> Any:
    if type(key) is FrozenSet:
        return SortedFrozenSet(map(_thawed_key, key))
    return tuple(map(_thawed_key, key)) if type(key) is tuple else unboxed(key)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise Invalid("is not text")
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            raise Invalid("holds half a character (a lone surrogate)") from None
    return str.__str__(value)
