"""Readable names for life, such as `world(start)(square(E4))`.

>>> lever = parse_sym("castle(N).room(3).lever(L)")
>>> print_sym(lever), lever.kind, lever.name, lever.owner
('castle(N)(room(3))(lever(L))', 'lever', 'L', Symbol('castle(N)(room(3))'))
"""

from symbols.symbol import Call, Num, Symbol, Text, parse_sym, print_sym
from symbols.syntax import SymbolError

__all__ = ["Call", "Num", "Symbol", "SymbolError", "Text", "parse_sym", "print_sym"]
