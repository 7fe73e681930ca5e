"""A dense table of bools, ints or floats."""

from __future__ import annotations

import struct
from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress, count
from math import isfinite
from operator import index, is_not
from typing import Any, SupportsIndex

from gamestate.model.errors import SettingError
from gamestate.model.frozen import refuse_change

MAX_CELLS = 2**24
_CHUNK = 1024  # bytes; the first write to a chunk copies it, and the tuple of them all
_FORMATS = {"bool": "?", "int": "q", "float": "d"}
_DTYPES = {"bool": "?", "int": "<i8", "float": "<f8"}
_KINDS = {"b": "bool", "i": "int", "u": "int", "f": "float"}  # by numpy's letter
_FITS: dict[str, Callable[[Any], bool]] = {
    "bool": lambda value: type(value) is bool,
    "int": lambda value: type(value) is int and -(2**63) <= value < 2**63,
    "float": lambda value: type(value) is float and isfinite(value),
}


class Grid:
    """A table that is read and written as `grid[x, y]`. Its cells are all bools, all ints or all floats.

    >>> grid = Grid.full((3, 2), 0)
    >>> grid[2, 1] = 7
    >>> grid.shape, grid[2, 1], grid == Grid([[0, 0], [0, 0], [0, 7]])
    ((3, 2), 7, True)

    `Grid(array)` and `numpy.asarray(grid)` copy the cells, and keep the order of the axes.
    """

    __slots__ = (
        "_chunks",
        "_data",
        "_height",
        "_is_stored",
        "_kind",
        "_own",
        "_per_chunk",
        "_unchanged",
        "_width",
    )
    _kind: str
    _width: int
    _height: int
    _chunks: tuple[memoryview, ...]
    _data: bytes | None  # all of those, if they are slices of one
    _own: Any  # the numbers of those that no other grid has, so that it may write to them
    _per_chunk: int
    _is_stored: bool  # and so read-only
    _unchanged: Grid | None  # its stored form, if that is known

    def __init__(self, cells: Iterable[Iterable[bool | int | float]] | Grid) -> None:
        if isinstance(cells, Grid):
            self._kind, self._width, self._height = cells._kind, cells._width, cells._height
            self._chunks, self._data, self._per_chunk = cells._chunks, cells._data, cells._per_chunk
            self._is_stored, self._unchanged = False, cells if cells._is_stored else cells._unchanged
            self._own = cells._own = ()
        else:
            self._fill(*(_from_array(cells) if hasattr(cells, "dtype") else _from_lists(cells)))

    @staticmethod
    def full(shape: tuple[int, int], value: bool | int | float) -> Grid:
        """A grid with one value in every cell."""
        width, height = _checked_shape(shape)
        kind, _, cell = _from_lists([[value]])
        return Grid.from_bytes(kind, (width, height), cell * (width * height))

    @staticmethod
    def from_bytes(kind: str, shape: tuple[int, int], data: bytes) -> Grid:
        """The grid whose `tobytes` gives this. `kind` is "bool", "int" or "float"."""
        width, height = _checked_shape(shape)
        if kind not in _FORMATS or len(data) != width * height * struct.calcsize(_FORMATS[kind]):
            raise SettingError(f"these bytes are no grid of {width}×{height} of {kind!r:.40}")
        _check_cells(kind, data)
        grid = Grid.__new__(Grid)
        grid._fill(kind, (width, height), data)
        return grid

    @property
    def shape(self) -> tuple[int, int]:
        return self._width, self._height

    @property
    def kind(self) -> str:
        """What its cells are: "bool", "int" or "float"."""
        return self._kind

    def tobytes(self) -> bytes:
        """The cells, by x and then y: a byte for a bool, and eight, little end first, for a number."""
        return self._data or b"".join(self._chunks)

    def tolist(self) -> list[list[Any]]:
        cells, height = list(chain(*self._chunks)), self._height
        return [cells[x * height : (x + 1) * height] for x in range(self._width)]

    def copy(self) -> Grid:
        """A grid that is free to change. It shares the cells until it does."""
        return Grid(self)

    def __getitem__(self, at: tuple[SupportsIndex, SupportsIndex]) -> Any:
        try:
            x, y = at
            if type(x) is int is type(y) and 0 <= x < self._width and 0 <= y < self._height:
                cell = x * self._height + y
                return self._chunks[cell // self._per_chunk][cell % self._per_chunk]
        except (TypeError, ValueError):
            pass
        chunk, cell = self._locate(at)
        return self._chunks[chunk][cell]

    def __setitem__(self, at: tuple[SupportsIndex, SupportsIndex], value: bool | int | float) -> None:
        if self._is_stored:
            refuse_change()
        chunk, cell = self._locate(at)
        if not _FITS[self._kind](value):
            kind, _, data = _from_lists([[value]])
            if kind != self._kind and (kind, self._kind) != ("int", "float"):
                raise SettingError(f"this grid holds {self._kind}s, and {value!r} is not one")
            (value,) = struct.unpack(_FORMATS[kind], data)
        if chunk not in self._own:
            chunks = [*self._chunks]
            chunks[chunk] = self._view(bytearray(chunks[chunk]))
            self._chunks, self._data, self._unchanged = tuple(chunks), None, None
            self._own = self._own or set()
            self._own.add(chunk)
        self._chunks[chunk][cell] = value  # type: ignore[assignment]

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return map(tuple, self.tolist())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy

        if copy is False:
            raise ValueError("a grid's cells cannot be given without a copy")
        # Read-only unless a copy is asked for, since a write to it would not reach the grid.
        cells = numpy.ndarray((self._width, self._height), _DTYPES[self._kind], self.tobytes())
        return cells.astype(dtype or cells.dtype, copy=bool(copy)) if dtype or copy else cells

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Grid):
            return NotImplemented
        if (self._kind, self._width, self._height) != (other._kind, other._width, other._height):
            return False
        return self._data == other._data if self._data and other._data else not any(self._differences(other))

    def __hash__(self) -> int:
        if not self._is_stored:
            raise TypeError("a grid that can be changed has no hash")
        return hash((self.shape, self.tobytes()))

    def __repr__(self) -> str:
        is_small = self._width * self._height <= 36
        return (
            f"Grid({self.tolist()})" if is_small else f"<Grid of {self._width}×{self._height} {self._kind}s>"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._kind, self.shape, self.tobytes(), self._is_stored)

    def __copy__(self) -> Grid:
        return Grid(self)

    def __deepcopy__(self, memo: object) -> Grid:
        return Grid(self)

    def _stored(self) -> Grid:
        if self._is_stored:
            return self
        if self._unchanged is None:
            self._unchanged = Grid(self)
            self._unchanged._is_stored = True
        return self._unchanged

    def _become(self, stored: Grid) -> None:
        self._chunks, self._data, self._unchanged = stored._chunks, stored._data, stored
        self._own = ()

    def _differences(self, other: Grid) -> Iterator[tuple[int, bytes]]:
        """For a grid of the same shape and kind: runs of the exclusive or of their bytes, each with its offset."""
        if self._data and self._data == other._data:
            return
        for number in compress(count(), map(is_not, self._chunks, other._chunks)):
            old, new = self._chunks[number].tobytes(), other._chunks[number].tobytes()
            if old != new:
                run = _xor(old, new).lstrip(b"\0")
                yield number * _CHUNK + len(old) - len(run), run.rstrip(b"\0")

    def _with_differences(self, runs: Iterable[tuple[int, bytes]]) -> Grid:
        """The stored form, changed by what `_differences` gave. No run crosses the end of a chunk."""
        chunks = list(self._chunks)
        for offset, run in runs:
            number, start = divmod(offset, _CHUNK)
            old, end = chunks[number].tobytes(), start + len(run)
            if offset < 0 or len(old[start:end]) != len(run):
                raise SettingError("a change lies outside its grid")
            chunks[number] = self._view(old[:start] + _xor(old[start:end], run) + old[end:])
        stored = Grid(self)
        stored._chunks, stored._is_stored, stored._data, stored._unchanged = tuple(chunks), True, None, None
        return stored

    def _fill(self, kind: str, shape: tuple[int, int], data: bytes) -> None:
        self._kind, (self._width, self._height), self._data = kind, shape, data
        self._is_stored, self._unchanged, self._own = False, None, ()
        self._per_chunk = size = _CHUNK if kind == "bool" else _CHUNK // 8
        cells = self._view(data)
        self._chunks = tuple([cells[start : start + size] for start in range(0, len(cells), size)])

    def _view(self, data: bytes | bytearray) -> memoryview:
        return memoryview(data).cast(_FORMATS[self._kind])  # type: ignore[call-overload,no-any-return]

    def _locate(self, at: Any) -> tuple[int, int]:
        try:
            x, y = at
            x, y = index(x), index(y)
        except (TypeError, ValueError):
            raise TypeError(
                f"a grid takes two whole numbers, as in grid[x, y], not {at!r:.80}; for slices, use numpy.asarray"
            ) from None
        if not (0 <= x < self._width and 0 <= y < self._height):
            raise IndexError(f"({x}, {y}) is outside a grid of {self._width}×{self._height}")
        return divmod(x * self._height + y, self._per_chunk)


def _unpickled(kind: str, shape: tuple[int, int], data: bytes, is_stored: bool) -> Grid:
    grid = Grid.from_bytes(kind, shape, data)
    return grid._stored() if is_stored else grid


def _xor(a: bytes, b: bytes) -> bytes:
    return (int.from_bytes(a) ^ int.from_bytes(b)).to_bytes(len(a))


def _checked_shape(shape: Any) -> tuple[int, int]:
    try:
        width, height = shape
        width, height = index(width), index(height)
    except (TypeError, ValueError):
        raise SettingError(f"a grid's shape is two whole numbers, not {shape!r:.80}") from None
    if width < 0 or height < 0 or (width or 1) * (height or 1) > MAX_CELLS:
        raise SettingError(f"a grid has from 0 to {MAX_CELLS:,} cells, not {width}×{height}")
    return width, height


def _check_cells(kind: str, data: bytes) -> None:
    if kind == "float" and not all(map(isfinite, memoryview(data).cast("d"))):
        raise SettingError("a grid holds only finite numbers")
    if kind == "bool" and data.translate(None, b"\0\1"):
        raise SettingError("a grid's bools are the bytes 0 and 1")


def _from_array(cells: Any) -> tuple[str, tuple[int, int], bytes]:
    kind = _KINDS.get(cells.dtype.kind)
    if kind is None:
        raise SettingError(f"a grid holds bools, ints or floats, not {cells.dtype}")
    if hasattr(cells, "mask") and cells.mask.any():
        raise SettingError("a grid has no masked cells: give them a value with filled()")
    shape = _checked_shape(cells.shape)
    if cells.dtype.kind == "u" and cells.size and int(cells.max()) >= 2**63:
        raise SettingError("a grid's whole numbers must fit 64 bits")
    if kind == "bool":  # numpy allows any byte for True, and the cast makes that 1
        return kind, shape, cells.astype("u1").tobytes()
    _check_cells(kind, data := cells.astype(_DTYPES[kind], copy=False).tobytes())
    return kind, shape, data


def _from_lists(columns: Any) -> tuple[str, tuple[int, int], bytes]:
    try:
        columns = list(map(list, columns))
    except TypeError:
        raise SettingError(f"a grid is made from an array or a list of lists, not {columns!r:.80}") from None
    if len(set(map(len, columns))) > 1:
        raise SettingError("the lists of a grid must all have one length")
    shape = _checked_shape((len(columns), len(columns[0]) if columns else 0))
    cells = list(chain(*columns))
    types = set(map(type, cells))
    if not types <= {bool, int, float}:
        cells = [cell.item() if hasattr(cell, "dtype") else cell for cell in cells]  # numpy's scalars
        types = {
            int if issubclass(kind, int) and kind is not bool else kind for kind in set(map(type, cells))
        }
    if types == {bool}:
        return "bool", shape, bytes(cells)
    if not types <= {int, float}:
        names = " and ".join(sorted(kind.__name__ for kind in types))
        raise SettingError(f"a grid's cells are all bools or all numbers, not {names}")
    kind = "float" if float in types else "int"
    try:
        data = array(_FORMATS[kind], cells).tobytes()
    except OverflowError:
        raise SettingError("a grid's whole numbers must fit 64 bits") from None
    _check_cells(kind, data)
    return kind, shape, data
