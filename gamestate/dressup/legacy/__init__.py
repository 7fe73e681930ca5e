"""How the old game's data is read. Both the importer and the upgrade of worlds that it made need this.

Whatever a record has no use for is kept in its setting `legacy`.
"""

from typing import Any, TypeAlias, TypeGuard

from gamestate import Symbol, World, thaw

Json: TypeAlias = dict[str, Any]

KEPT = "legacy"
MAX_NAME = 100


def kept_by(world: World, id: Symbol) -> Json:
    kept: Any = thaw(world.setting(id, KEPT, None))
    return kept if isinstance(kept, dict) else {}


def is_name(value: object) -> bool:
    """Whether a value can be part of an address."""
    return isinstance(value, str) and len(value) <= MAX_NAME


def is_number(value: object) -> TypeGuard[int | float]:
    return type(value) in (int, float)
