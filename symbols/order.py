"""The order of symbols: numbers by value and before names, and an owner just before what it owns."""

import re
from functools import lru_cache

from symbols.syntax import QUOTED, read_name

_needs_recoding = re.compile(rf"{QUOTED}|(?<![^(])-?[0-9]+").sub
_COMPLEMENT = str.maketrans("0123456789", "9876543210")
# These would sort among the parentheses and the marks of numbers, so they move up behind a "+".
_ESCAPES = {code: "+" + chr(0x40 + code) for code in range(ord("+") + 1)}


def sort_key(printed: str) -> str:
    """A text that sorts as the symbol does. No two symbols share one."""
    return _needs_recoding(lambda atom: _atom_key(atom[0]), printed).replace(")", "\0")


@lru_cache(maxsize=1024)
def _atom_key(atom: str) -> str:
    if atom[0] == '"':
        return read_name(atom).translate(_ESCAPES) or "*"
    if atom[0] == "-":
        return f"\1{999 - len(atom):03}{atom[1:].translate(_COMPLEMENT)}"
    return f"\2{len(atom):03}{atom}"
