"""The printed form of a symbol: how a name is spelled, and how a text comes apart."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

MAX_LENGTH = 16_384
MAX_DEPTH = 200
MAX_DIGITS = 500

BARE = r"[A-Za-z_][A-Za-z0-9_]*+"
QUOTED = r'"(?:[^"\\]|\\.)*+"'

_is_bare = re.compile(BARE).fullmatch
_quoted = re.compile(QUOTED)
_call_start = re.compile(rf"(?<!\w)(?=(-?\w+|{QUOTED})\()")
_parenthesis = re.compile(rf"{QUOTED}|[()]")
_surrogate = re.compile("[\ud800-\udfff]")


class SymbolError(ValueError):
    """A text or value that is no symbol. `column` counts from 1, and is None where no text was read."""

    def __init__(self, message: str, column: int | None = None) -> None:
        super().__init__(message)
        self.column = column


def print_name(name: str) -> str:
    if not isinstance(name, str):
        raise SymbolError(f"a name is text, not {type(name).__name__}")
    if _is_bare(name):
        return within_limits(str.__str__(name))
    if _surrogate.search(name):
        raise SymbolError(f"the name {name[:40]!r} holds half a character (a lone surrogate)")
    return within_limits(json.dumps(name, ensure_ascii=False))


def print_number(number: int) -> str:
    if not isinstance(number, int) or isinstance(number, bool):
        raise SymbolError(f"a symbol's number is a whole number, not {type(number).__name__} {number!r}")
    if number.bit_length() > MAX_DIGITS * 3 and abs(number) >= 10**MAX_DIGITS:
        raise SymbolError(f"a symbol's number has at most {MAX_DIGITS} digits")
    return int.__repr__(number)


def read_name(printed: str) -> str:
    return json.loads(printed) if printed[0] == '"' else printed


def within_limits(printed: str, checked: int = 0) -> str:
    """The text, unless it is too long or too deep. Its first `checked` characters are a sound symbol already."""
    if len(printed) > MAX_LENGTH:
        raise SymbolError(f"a symbol is at most {MAX_LENGTH:,} characters long, not {len(printed):,}")
    if len(printed) - checked > 2 * MAX_DEPTH:
        depths = accumulate((c == "(") - (c == ")") for c in _masked(printed[checked:]))
        if max(depths) > MAX_DEPTH:
            raise SymbolError(f"a symbol's parentheses nest at most {MAX_DEPTH} deep")
    return printed


def split_call(printed: str) -> tuple[str, str]:
    """The head and the argument of a printed call."""
    masked = _masked(printed)
    start = masked.rfind("(")
    unopened = masked.count(")", start) - 1
    while unopened:
        start, end = masked.rfind("(", 0, start), start
        unopened += masked.count(")", start, end) - 1
    return printed[:start], printed[start + 1 : -1]


def heads(printed: str) -> list[str]:
    """A printed symbol and each of its heads, longest first: `a(b)(c)`, `a(b)`, `a`."""
    found = [printed]
    while printed[-1] == ")":
        printed = split_call(printed)[0]
        found.append(printed)
    return found


cached_heads = lru_cache(maxsize=1024)(heads)


def extends(printed: str, head: str) -> bool:
    """Whether one printed symbol is the other, or has it among its heads."""
    return printed.startswith(head) and (len(printed) == len(head) or printed[len(head)] == "(")


def calls_in(text: str) -> Iterator[str]:
    """Each printed call that a sentence may hold, those inside others too.

    >>> list(calls_in('Take(hall(lamp(1))) fails (twice).'))
    ['Take(hall(lamp(1)))', 'hall(lamp(1))', 'lamp(1)']
    """
    for start in _call_start.finditer(text):
        depth = 0
        for mark in _parenthesis.finditer(text, start.end(1), start.end(1) + MAX_LENGTH):
            depth += (mark[0] == "(") - (mark[0] == ")")
            if not depth and not text.startswith("(", mark.end()):
                yield text[start.start() : mark.end()]
                break


def _masked(printed: str) -> str:
    """The text with quoted names blanked out, so that every parenthesis left is structure."""
    return _quoted.sub(lambda name: "_" * len(name[0]), printed) if '"' in printed else printed
