"""Draws a window of a board with a character for each cell, and a key to them."""

import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from string import ascii_letters

from gamestate import Symbol, World
from gamestate.tools.display.phrases import noun_of
from gamestate.tools.display.tiles import Cell, Tiles, board_of, tiles

_PIPED_SIZE = 100, 50
_SHADES = ".:-=+*%#"
_USUAL = {"crate": "$", "box": "$", "gold": "$", "potion": "!", "up": "<", "down": ">"}
_USUAL_TILES = {"goal": ".", "target": "."}


def fitting_size(spare_rows: int = 5) -> Cell:
    if not sys.stdout.isatty():
        return _PIPED_SIZE
    width, height = shutil.get_terminal_size()
    return max(20, width), max(9, height - spare_rows)


def board_at(
    world: World, address: Symbol, you: Symbol | None, size: Cell, grid: str | None = None
) -> Tiles | None:
    """The board that a record has, is a tile of or stands on, around that record or else `you`."""
    holder, cell = board_of(world, address, you)
    board = tiles(world, holder, size, cell, grid)
    return board if board and _has_no_thin_walls(world, board) else None


def board_lines(world: World, board: Tiles, you: Symbol | None) -> Iterator[str]:
    sheet = _Sheet(world, board, you)
    window = board.window
    yield from ("".join(sheet.glyph((x, y)) for x in window.xs).rstrip() for y in window.ys)
    yield "  ".join(f"{glyph} {meaning}" for meaning, glyph in sheet.key.items())
    if not board.is_whole:
        yield f"This part is x {window.left} to {window.xs.stop - 1}, y {window.top} to {window.ys.stop - 1}."


def _has_no_thin_walls(world: World, board: Tiles) -> bool:
    """Tiles cannot show that two places side by side have a shut door between them, or no way."""
    for (x, y), place in board.places.items():
        reached = {way.to for way in world.places[place].ways if world.passable(way)}
        beside = map(board.places.get, ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)))
        if not reached.issuperset(filter(None, beside)):
            return False
    return True


class _Sheet:
    """Chooses the characters. `key` has those that were used, by what they mean."""

    def __init__(self, world: World, board: Tiles, you: Symbol | None) -> None:
        self._world, self._board, self._you = world, board, you
        self._nouns = {cell: noun_of(world, place) for cell, place in board.places.items()}
        self._plain = [noun for noun, _ in Counter(self._nouns.values()).most_common(1)]
        self._low, self._high = min(board.values.values(), default=0), max(board.values.values(), default=0)
        self.key: dict[str, str] = {}

    def glyph(self, cell: Cell) -> str:
        board, noun = self._board, self._nouns.get(cell)
        tile = None if noun in self._plain else noun
        if things := board.things.get(cell):
            if self._you in things:
                return self._keyed(f"you on {tile}", "+") if tile else self._keyed("you", "@")
            thing = noun_of(self._world, things[-1])
            return self._keyed(f"{thing} on {tile}", "*") if tile else self._named(thing, _USUAL)
        if marks := board.marks.get(cell):
            return self._named(marks[0], _USUAL)
        if tile:
            return self._named(tile, _USUAL_TILES)
        if board.grid is None:
            return "#" if cell in board.walls else " "
        return self._value(cell)

    def _value(self, cell: Cell) -> str:
        value, name, low, high = self._board.values[cell], self._board.grid, self._low, self._high
        if type(value) is bool:
            return self._keyed(f"{'' if value else 'not '}{name}", "#") if cell in self._board.walls else "."
        if type(value) is int and low >= 0 and high <= 9:
            self._keyed(f"{name} 0, and digits as they are", ".")
            return str(value or ".")
        self._keyed(f"{name} from {low:g} to {high:g}", _SHADES)
        # Halves, since the difference of two floats may be too large for one.
        return _SHADES[round((value / 2 - low / 2) / (high / 2 - low / 2 or 1) * (len(_SHADES) - 1))]

    def _keyed(self, meaning: str, glyph: str) -> str:
        return self.key.setdefault(meaning, glyph)

    def _named(self, name: str, usual: dict[str, str]) -> str:
        """Its usual character, or else the first of its letters that is free."""
        if name not in self.key:
            letters = [
                form for letter in name if letter in ascii_letters for form in (letter, letter.swapcase())
            ]
            options = [*usual.get(name, ""), *letters, *ascii_letters]
            self.key[name] = next((glyph for glyph in options if glyph not in self.key.values()), "?")
        return self.key[name]
