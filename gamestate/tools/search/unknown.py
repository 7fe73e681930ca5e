"""A value that stands for all others of its type, and notes how a rule could tell them apart."""

import ast
import linecache
import sys
from collections.abc import Iterable, Iterator
from dis import opmap
from enum import Enum
from functools import lru_cache
from itertools import islice
from types import CodeType, FrameType, SimpleNamespace
from typing import Any

from gamestate.state.world import World
from symbols import Symbol


class Unknown:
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
        if type(other) is Unknown:
            self._read()
        else:
            self.others.append(other)
        return other is self

    def __hash__(self) -> int:
        if (frame := sys._getframe(1)).f_code is not World.leads.__code__:  # which finds only ways
            try:
                table = eval(_table_at(frame.f_code, frame.f_lasti), frame.f_globals, frame.f_locals)
                self.others += _parts(table)
            except Exception:
                self._read()
        return id(self)

    def __bool__(self) -> bool:
        self.others.append(self._kind())
        return True

    def __repr__(self) -> str:
        return "..."

    def __str__(self) -> str:
        return str(self._read())

    def __format__(self, spec: str) -> str:
        return format(self._read(), spec)

    def __add__(self, other: Any) -> Any:
        return self._read() + other

    def __radd__(self, other: Any) -> Any:
        return other + self._read()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._read(), name)

    def _read(self) -> Any:
        frame = sys._getframe(2)
        self._reads.append((frame, frame.f_lasti))
        return self._kind()


def _parts(keys: Iterable[Any]) -> Iterator[Any]:
    for key in keys:
        if isinstance(key, tuple):
            yield from _parts(key)
        elif isinstance(key, str | int | float | Enum | Symbol | None):
            yield key
        else:
            raise TypeError("a key may have other values inside it")


@lru_cache(maxsize=256)
def _table_at(code: CodeType, offset: int) -> CodeType:
    """The expression for the dict or set in which an instruction looks a key up."""
    source = "".join(linecache.getlines(code.co_filename))
    match ast.parse(f"({ast.get_source_segment(source, _span(code, offset))})", mode="eval").body:
        case ast.Subscript(table) | ast.Compare(_, _, [table]) | ast.Call(ast.Attribute(table, "get")):
            return compile(ast.Expression(table), code.co_filename, "eval")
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
