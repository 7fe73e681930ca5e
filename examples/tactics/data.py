"""Reads the game's files: tables in TOML, and levels from the map editor Tiled."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec

from examples.tactics.board import COSTS, ROCK, Pos, Terrain

T = TypeVar("T")
Rows = dict[str, dict[str, Any]]
Size = Annotated[int, msgspec.Meta(gt=0)]

FOLDER = Path(__file__).parent
TABLE, LEVEL = FOLDER / "table.toml", FOLDER / "ford.json"
_FLIPS = 0xF0000000  # the bits in which Tiled says how a tile is turned


class DataError(Exception):
    """A file cannot be used. The message says which, and why."""


class Level(NamedTuple):
    terrain: Terrain
    pieces: list[tuple[str, Pos]]  # the template and square of each unit and item


class _Object(msgspec.Struct):
    id: int
    x: float
    y: float
    width: float = 0
    height: float = 0
    type: str = ""
    cls: str = msgspec.field(default="", name="class")  # what Tiled 1.9 calls the type
    gid: int = 0  # if it is drawn as a tile, whose y is then its lower edge


class _Layer(msgspec.Struct):
    data: list[int] | str = []
    objects: list[_Object] = []


class _Map(msgspec.Struct):
    width: Size
    height: Size
    tilewidth: Size
    tileheight: Size
    layers: list[_Layer]


def read_rows(mods: Iterable[Path] = ()) -> Rows:
    """The table with the mods laid over it, by template."""
    rows: Rows = {}
    for path in (TABLE, *mods):
        for kind, section in _read(path, msgspec.toml.decode, dict[str, Rows]).items():
            if kind not in ("unit", "item", "effect"):
                raise DataError(f"{path}: a section starts with unit, item or effect, not {kind!r}")
            for name, row in section.items():
                rows.setdefault(f"{kind}({name})", {}).update(row)
    for template, row in rows.items():
        for key, kind in (("inflicts", "effect"), ("summons", "unit")):
            if row.get(key):
                _require_row(rows, row[key], (kind,), f"the row {template}: {key}")
    return rows


def read_level(path: Path, rows: Rows) -> Level:
    """A map's tile layers give the terrain, and each object's class names its row, such as unit(orc)."""
    tiled = _read(path, msgspec.json.decode, _Map)
    width, tiles = tiled.width, [0] * (tiled.width * tiled.height)
    layers = [layer.data for layer in tiled.layers if layer.data]
    for data in layers or [[]]:
        if isinstance(data, str) or len(data) != len(tiles):
            raise DataError(f"{path}: the map needs tile layers of a fixed size, in the format CSV")
        tiles = [(gid & ~_FLIPS) - 1 if gid else below for gid, below in zip(data, tiles, strict=True)]
    if max(tiles) > ROCK:
        raise DataError(
            f"{path}: the tile at {divmod(tiles.index(max(tiles)), width)[::-1]} is not in tiles.png"
        )
    level = Level(tuple(tuple(tiles[x::width]) for x in range(width)), [])
    for piece in (piece for layer in tiled.layers for piece in layer.objects):
        label, template = f"{path}: object {piece.id}", piece.type or piece.cls
        _require_row(rows, template, ("unit", "item"), label)
        x = int((piece.x + piece.width / 2) // tiled.tilewidth)
        y = int((piece.y + piece.height / (-2 if piece.gid else 2)) // tiled.tileheight)
        is_free = all(pos != (x, y) for _, pos in level.pieces)
        if not (is_free and 0 <= x < width and 0 <= y < tiled.height and level.terrain[x][y] in COSTS):
            raise DataError(f"{label} is at {x, y}, which is not a free square of grass or forest")
        level.pieces.append((template, (x, y)))
    return level


def _require_row(rows: Rows, template: object, kinds: tuple[str, ...], label: str) -> None:
    if template not in (known := [name for name in rows if name.startswith(kinds)]):
        raise DataError(f"{label} names {template!r}, which is none of {', '.join(known)}")


def _read(path: Path, decode: Callable[..., Any], kind: type[T]) -> T:
    try:
        return decode(path.read_text(encoding="utf-8-sig"), type=kind)  # type: ignore[no-any-return]
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise DataError(f"cannot read {path}: {error}") from None
