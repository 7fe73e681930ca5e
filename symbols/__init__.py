"""Readable names for life, such as `world(start)(square(E4))`.

>>> lever = parse_sym("castle(N).room(3).lever(L)")
>>> print_sym(lever), lever.kind, lever.name, lever.owner
('castle(N)(room(3))(lever(L))', 'lever', 'L', Symbol('castle(N)(room(3))'))
"""

import sys
from typing import TYPE_CHECKING

from symbols.shadowing import hidden_module
from symbols.symbol import Call, Num, Symbol, Text, parse_sym, print_sym
from symbols.syntax import SymbolError

__all__ = ["Call", "Num", "Symbol", "SymbolError", "Text", "parse_sym", "print_sym"]

if not TYPE_CHECKING:  # or type checkers would accept any name

    def __getattr__(name: str) -> object:
        if not name.startswith("_") and (sentence := hidden_module(sys.path)):
            raise ImportError(sentence, name=__name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
