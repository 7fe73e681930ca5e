"""What happens to a game: the input of a rule."""

from typing import Any, ClassVar, Self, TypeVar

from msgspec import StructMeta
from msgspec.structs import replace

from gamestate.model.errors import MessageError
from gamestate.model.message import Address, Message


class _EventType(StructMeta):
    def __setattr__(cls, name: str, value: object) -> None:
        if name == "__dataclass_params__":
            raise MessageError(f"{cls.__name__} is an event, which needs no @dataclass: take that away")
        super().__setattr__(name, value)


class Event(Message, dict=True, metaclass=_EventType):
    """Subclass this to declare an event. Its subject is its first `Symbol` field, if it has one.

    >>> from gamestate import Symbol
    >>> class Take(Event):
    ...     thing: Symbol
    >>> Take("house(hall).lamp(1)")
    Take(thing=Symbol('house(hall)(lamp(1))'))

    Set `reach = False` in the class to let it name what is out of the actor's reach. Set `chosen = False`
    for an event that only the game raises: `rules.available` and `rules.read_event` then leave it out.
    """

    reach: ClassVar[bool] = True
    chosen: ClassVar[bool] = True
    _is_from_player: ClassVar[bool] = False  # true of one that was read from JSON, and of its copies

    def __reduce__(self) -> tuple[Any, ...]:
        plain: Any = super().__reduce__()
        return (from_player, (replace(self),)) if self._is_from_player else plain

    def __copy__(self) -> Self:
        return self


E = TypeVar("E", bound=Event)


def from_player(event: E) -> E:
    """Mark an event as a player's data. In a step, it can then name only what its actor sees."""
    vars(event)["_is_from_player"] = True
    return event


class Notice(Event):
    """Subclass this for an event that says what happened. It needs no rule, and may name what has been removed."""

    chosen = False


class Pull(Event):
    """A lever, a hatch or anything else is pulled."""

    thing: Address


class Fall(Event):
    """The actor falls into a pit."""

    pit: Address


class Leave(Event):
    """The actor leaves a place by one of its ways."""

    place: Address
    dir: str


class Arrive(Event):
    """Raised by `Go`. It needs no rule."""

    chosen = False
    place: Address


class Tick(Event):
    """Time passes: the clock moves on, and waiting commands that are due run. It needs no rule."""

    chosen = False
    ms: int


BUILT_IN_EVENTS: tuple[type[Event], ...] = (Pull, Fall, Leave, Arrive, Tick)
