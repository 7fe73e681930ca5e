"""The commands that a rule returns, or runs with `g.do`."""

from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from msgspec.structs import force_setattr

from gamestate.model.annotations import is_subclass
from gamestate.model.errors import MessageError
from gamestate.model.events import Event
from gamestate.model.message import Address, Message, TemplateName
from gamestate.model.records import OPEN, Via, Where
from gamestate.model.template import Template, settings_for_making, template_of
from gamestate.model.values import MAX_INT, MAX_ITEMS, Invalid, freeze, unboxed
from symbols import Symbol

if TYPE_CHECKING:
    TimerName: TypeAlias = str | Symbol | tuple[str | int | Symbol, ...]
else:
    TimerName = Any  # a field that may be a `Symbol` would take text for an address


class Cmd(Message):
    """Any command."""

    _checks_any = False
    _class: ClassVar[type[Template] | None] = None  # the one by which it was given its template


def _take_object(command: Any) -> None:
    """An object of a template's class stands for the template and its settings."""
    record = command.template
    if is_subclass(kind := record if isinstance(record, type) else type(record), Template):
        vars(command)["_class"] = kind
    if isinstance(record, Template):
        if command.settings is not None:
            raise MessageError(f"{type(command).__name__} takes an object or settings, not both")
        force_setattr(command, "settings", settings_for_making(record))
        force_setattr(command, "template", template_of(record))


class Say(Cmd):
    """Add a line to `step.said`. With `to`, `step.said_to` gives it to that person alone."""

    text: str
    to: Symbol | str | None = None

    _optional = ("to",)


class Flip(Cmd):
    """Negate the setting `on`."""

    id: Address


class Swing(Cmd):
    """Set the setting `open`."""

    id: Address
    open: bool


class Set(Cmd):
    """Set any setting of a place, an instance or `GAME`."""

    id: Address
    name: str
    value: Any


class Unset(Cmd):
    """Drop a record's own setting, so that its template's default shows again."""

    id: Address
    name: str


class Move(Cmd):
    """Move an instance. Its id stays."""

    id: Address
    where: Where


class Go(Cmd):
    """Move the actor to a place, and raise `Arrive`."""

    place: Address


class Make(Cmd, dict=True):
    """Make an instance, at an address or any `Where`. Without `id`, it takes the next number there."""

    template: TemplateName
    at: Symbol | str | Where
    settings: Any = None
    id: Symbol | str | None = None

    _prepare = _take_object


class Remove(Cmd):
    """Remove an empty place or instance, or with `contents` all that lies in it too. Its id is never used again.

    References to it are cleared, and a record with a `Cascade` to it is removed as well.
    """

    id: Address
    contents: bool = False

    _optional = ("contents",)


class MakePlace(Cmd, dict=True):
    """Add a place."""

    id: Address
    template: TemplateName
    settings: Any = None

    _prepare = _take_object


class SetWay(Cmd):
    """Give a place its way in one direction, or take it away with `to=None`."""

    place: Address
    dir: str
    to: Symbol | str | None
    via: Via = OPEN


class Define(Cmd):
    """Define a template, or replace its default settings. In `templates=`, it is a row of a table.

    With `fields`, it declares the template as a class does, and `bases` lists the templates that it extends.
    """

    template: TemplateName
    settings: Any = None
    fields: Any = None
    bases: tuple[str, ...] | None = None

    _optional = ("fields", "bases")


class Retemplate(Cmd):
    """Give a record another template. Its id and its own settings stay."""

    id: Address
    template: TemplateName


class PlayAs(Cmd):
    """Make a person the friend."""

    person: Address


class Emit(Cmd):
    """Run another event in this step, on the world as it is by then."""

    event: Event
    actor: Symbol | str | None = None


class Reseed(Cmd):
    """Start the world's dice again from a seed."""

    seed: int

    def _prepare(self) -> None:
        if isinstance(seed := unboxed(self.seed), int) and type(seed) is not bool:
            force_setattr(self, "seed", seed & MAX_INT)  # any will do, though a field holds only 64 bits


def is_timer_name(name: object) -> bool:
    if isinstance(name, tuple):
        return all(type(part) is int or isinstance(part, str | Symbol) for part in name)
    return isinstance(name, str | Symbol)


def _check_name(command: Any) -> None:
    if not (is_timer_name(command.name) or (command.name is None and command._optional)):
        raise MessageError(
            f"{type(command).__name__}.name: Expected text, a Symbol, or a tuple of those and whole numbers, "
            f"got {command.name!r:.200}"
        )
    try:
        freeze(command.name, 1, [MAX_ITEMS])
    except Invalid as error:
        raise MessageError(f"{type(command).__name__}.name {error}") from None


class Wait(Cmd):
    """Hold the rest of this list in the world until `Tick`s pass `ms` milliseconds.

    With a `name`, it replaces any list that waits under that name. The list keeps the name through later waits.
    """

    ms: int
    name: TimerName | None = None

    _optional = ("name",)
    _prepare = _check_name


class Cancel(Cmd):
    """Drop the list that waits under this name, if there is one."""

    name: TimerName

    _prepare = _check_name


COMMANDS: tuple[type[Cmd], ...] = tuple(Cmd.__subclasses__())
