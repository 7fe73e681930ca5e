"""The three cases of a symbol. Each holds only its printed text, and derives its parts on demand."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, total_ordering
from typing import Literal, NoReturn

from symbols.fumola import with_backticks
from symbols.order import sort_key
from symbols.parser import normalize
from symbols.syntax import (
    SymbolError,
    extends,
    print_name,
    print_number,
    read_name,
    split_call,
    within_limits,
)


@total_ordering
class Symbol:
    """A `Text`, a `Num` or a `Call`. `Symbol(text)` is `parse_sym(text)`."""

    __slots__ = ("printed",)
    printed: str

    def __new__(cls, text: Symbol | str) -> Symbol:
        return parse_sym(text)

    def child(self, kind: str, name: str | int | Symbol | None = None) -> Symbol:
        """The address of something that this one owns.

        >>> parse_sym("castle(N)").child("room", 3).child("hatch")
        Symbol('castle(N)(room(3))(hatch)')
        """
        step = _cached_step if type(kind) is str and type(name) in (int, str) else _step
        return unchecked(within_limits(self.printed + step(kind, name), len(self.printed)))

    @property
    def owner(self) -> Symbol | None:
        """The address without its last step. A root such as `world(start)` has none."""
        owner = self._last_step()[0]
        return unchecked(owner) if owner else None

    @property
    def kind(self) -> str:
        """The first half of the last step: `"room"` for `castle(N)(room(3))`."""
        step = self._last_step()[1]
        while step[-1] == ")":
            step = split_call(step)[0]
        return read_name(step)

    @property
    def name(self) -> str | int | Symbol | None:
        """The second half of the last step: 3 for `castle(N)(room(3))`, None for `house(1)(hatch)`."""
        step = self._last_step()[1]
        if step[-1] != ")":
            return None
        name = unchecked(split_call(step)[1])
        return name.value if isinstance(name, Text | Num) else name

    def is_within(self, other: Symbol | str) -> bool:
        """Whether this address is `other`, or lies anywhere under it."""
        return extends(self.printed, printed_form(other))

    def _last_step(self) -> tuple[str, str]:
        if self.printed[-1] == ")":
            head, step = split_call(self.printed)
            if head[-1] == ")" or step[-1] == ")":
                return head, step
        return "", self.printed

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a symbol cannot be changed")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("a symbol cannot be changed")

    def __eq__(self, other: object) -> bool:
        return self.printed == other.printed if isinstance(other, Symbol) else NotImplemented

    def __lt__(self, other: Symbol) -> bool:
        if not isinstance(other, Symbol):
            return NotImplemented
        return sort_key(self.printed) < sort_key(other.printed)

    def __hash__(self) -> int:
        return hash(self.printed)

    def __str__(self) -> str:
        return self.printed

    def __repr__(self) -> str:
        return f"Symbol({self.printed!r})"

    def __format__(self, spec: str) -> str:
        return format(self.printed, spec)

    def __reduce__(self) -> tuple[Callable[[str], Symbol], tuple[str]]:
        return parse_sym, (self.printed,)


class Text(Symbol):
    """A name: any text."""

    __slots__ = ()
    __match_args__ = ("value",)

    def __new__(cls, value: str) -> Text:
        return unchecked(print_name(value))  # type: ignore[return-value]

    @property
    def value(self) -> str:
        return read_name(self.printed)


class Num(Symbol):
    """A whole number."""

    __slots__ = ()
    __match_args__ = ("value",)

    def __new__(cls, value: int) -> Num:
        return unchecked(print_number(value))  # type: ignore[return-value]

    @property
    def value(self) -> int:
        return int(self.printed)


class Call(Symbol):
    """One symbol applied to another: an owner to what it owns, or a kind to a name."""

    __slots__ = ()
    __match_args__ = ("head", "arg")

    def __new__(cls, head: Symbol, arg: Symbol) -> Call:
        if not (isinstance(head, Symbol) and isinstance(arg, Symbol)):
            raise SymbolError(f"Call takes two symbols, not {type(head).__name__} and {type(arg).__name__}")
        printed = within_limits(f"{head.printed}({arg.printed})", len(head.printed))
        return unchecked(printed)  # type: ignore[return-value]

    @property
    def head(self) -> Symbol:
        return unchecked(split_call(self.printed)[0])

    @property
    def arg(self) -> Symbol:
        return unchecked(split_call(self.printed)[1])


def parse_sym(text: Symbol | str) -> Symbol:
    """Read a symbol. Spaces, backticks, dots and bare non-ASCII names are all understood.

    >>> parse_sym("a(b)(c)") == Call(Call(Text("a"), Text("b")), Text("c"))
    True
    >>> parse_sym("room(3")
    Traceback (most recent call last):
    symbols.syntax.SymbolError: column 7 of 'room(3': expected ')', found the end
    """
    return as_symbol(text)


def print_sym(symbol: Symbol | str, style: Literal["plain", "fumola"] = "plain") -> str:
    """Write a symbol, so that `parse_sym` reads it back.

    >>> print_sym(parse_sym("room(3).lever(L)"), style="fumola")
    '`room(3)(`lever(`L))'
    """
    if style not in ("plain", "fumola"):
        raise SymbolError(f"the style is 'plain' or 'fumola', not {style!r}")
    printed = printed_form(symbol)
    return printed if style == "plain" else with_backticks(printed)


def printed_form(address: Symbol | str) -> str:
    """The printed text of a symbol, given as itself or as any spelling of it."""
    return address.printed if isinstance(address, Symbol) else normalize(address)


def as_symbol(address: Symbol | str) -> Symbol:
    return address if isinstance(address, Symbol) else unchecked(normalize(address))


_allocate = object.__new__
_set_printed = vars(Symbol)["printed"].__set__


@lru_cache(maxsize=2048)  # play reads the same few addresses again and again
def unchecked(printed: str) -> Symbol:
    """The symbol for a text that is known to be in printed form."""
    symbol = _allocate(Call if printed[-1] == ")" else Num if printed[0] in "-0123456789" else Text)
    _set_printed(symbol, printed)
    return symbol


def print_part(name: str | int | Symbol) -> str:
    if isinstance(name, str):
        return print_name(name)
    return name.printed if isinstance(name, Symbol) else print_number(name)


def _step(kind: str, name: str | int | Symbol | None) -> str:
    return f"({print_name(kind)})" if name is None else f"({print_name(kind)}({print_part(name)}))"


_cached_step = lru_cache(maxsize=1024)(_step)
