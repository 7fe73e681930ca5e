"""The annotations `Ref[T]` and `Cascade[T]`."""

from typing import TYPE_CHECKING, Annotated, Final, Generic, Self, TypeAlias, TypeVar

from symbols import Symbol

T_co = TypeVar("T_co", covariant=True)
T = TypeVar("T")

CASCADES: Final = object()


class _RefType(type):
    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, Symbol)


class Ref(Symbol, Generic[T_co], metaclass=_RefType):
    """The id of a record of `T`. A field of this type never names anything else, or what has been removed.

    Its values are plain symbols. `Ref[Unit](text)` gives one that a type checker takes for a unit's.
    """

    __slots__ = ()

    if TYPE_CHECKING:

        def __new__(cls, text: Symbol | str) -> Self: ...


Cascade: TypeAlias = Annotated[Ref[T], CASCADES]
"""A `Ref[T]` whose record is removed when its target is."""
