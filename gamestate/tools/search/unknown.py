"""A value that stands for all others of its type, and notes how a rule could tell them apart."""

import ast
import linecache
import sys
from collections.abc import Iterator, Mapping, Set
from dis import opmap
from enum import Enum
from functools import lru_cache
from inspect import getattr_static
from itertools import islice
from types import CodeType, FrameType, SimpleNamespace
from typing import Any

from gamestate.model.template import Template
from gamestate.state.world import World
from symbols import Symbol


class UnknownValue:
    """It equals nothing. Unless it `was_read`, a rule treats every value outside `others` as it treated this one."""

    def __init__(self, kind: type) -> None:
        self.others: list[Any] = []  # what it was compared with, or looked up among
        self._kind = kind
        self._reads: list[tuple[FrameType, int]] = []

    def was_read(self) -> bool:
        """The words of a refusal do not count, since they lead nowhere."""
        return not all(_is_in_raise(frame, offset) for frame, offset in self._reads)

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # for `isinstance`
        return self._kind

    def __eq__(self, other: object) -> bool:
        if type(other) is UnknownValue:
            self._read()
        else:
            self.others.append(other)
        return other is self

    def __hash__(self) -> int:
        if (frame := sys._getframe(1)).f_code is not World.leads.__code__:  # which finds only ways
            try:
                self.others += _parts(_value(_table_at(frame.f_code, frame.f_lasti), frame), Mapping | Set)
            except Exception:
                self._read()
        return id(self)

    def __bool__(self) -> bool:
        self.others.append(self._kind())
        return True

    def __repr__(self) -> str:
        return "..."

    def _operate(self, *other: object) -> Any:
        self._read()
        return ""

    __str__ = __format__ = __add__ = __radd__ = _operate
    # These would fail anyway, but a rule may catch that.
    __int__ = __float__ = __len__ = __getitem__ = __iter__ = __lt__ = __gt__ = __le__ = __ge__ = _operate

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._read(), name)

    def _read(self) -> Any:
        frame = sys._getframe(2)
        self._reads.append((frame, frame.f_lasti))
        return self._kind()


def _parts(keys: Any, kind: Any) -> Iterator[Any]:
    if not isinstance(keys, kind):
        raise TypeError("it may have any values inside it")
    for key in keys:
        yield from [key] if isinstance(key, str | int | float | Enum | Symbol | None) else _parts(key, tuple)


def _value(node: Any, frame: FrameType) -> Any:
    """That of a name, a stored attribute or a literal, or the keys of a display. None of the game's code is run."""
    match node:
        case ast.Name(name):
            return (frame.f_locals if name in frame.f_locals else frame.f_globals)[name]
        case ast.Attribute(value, name):
            is_field = isinstance(owner := _value(value, frame), Template) and name in owner._fields
            return getattr(owner, name) if is_field else getattr_static(owner, name)
        case ast.Set(keys) | ast.Dict(keys):
            return {_value(key, frame) for key in keys}
    return ast.literal_eval(node)


@lru_cache(maxsize=256)
def _table_at(code: CodeType, offset: int) -> ast.expr:
    """The expression for the dict or set in which an instruction looks a key up."""
    source = "".join(linecache.getlines(code.co_filename))
    match ast.parse(f"({ast.get_source_segment(source, _span(code, offset))})", mode="eval").body:
        case ast.Subscript(table) | ast.Compare(_, _, [table]) | ast.Call(ast.Attribute(table, "get")):
            return table
    raise TypeError("it is no lookup")


def _is_in_raise(frame: FrameType, offset: int) -> bool:
    """Whether an instruction was part of the `raise` statement that ended its function."""
    code, end = frame.f_code, frame.f_lasti
    read, last = _span(code, offset), _span(code, end)
    is_inside = offset < end and (read.lineno, read.col_offset) >= (last.lineno, last.col_offset)
    return is_inside and code.co_code[end] == opmap["RAISE_VARARGS"]


def _span(code: CodeType, offset: int) -> Any:
    line, end_line, column, end_column = next(islice(code.co_positions(), offset // 2, None))
    return SimpleNamespace(lineno=line, end_lineno=end_line, col_offset=column, end_col_offset=end_column)
