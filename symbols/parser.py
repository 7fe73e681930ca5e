"""Turns what people type into the one printed form."""

import json
import re

from symbols.syntax import (
    BARE,
    MAX_DEPTH,
    MAX_DIGITS,
    MAX_LENGTH,
    QUOTED,
    SymbolError,
    print_name,
    print_number,
    within_limits,
)

_ATOM = rf"(?:{BARE}|0|-?[1-9][0-9]{{0,18}}+)"
# Nearly every address has this shape, and is in printed form already.
PLAIN = rf"{_ATOM}(?:\({_ATOM}(?:\({_ATOM}\))?+\))*+"
_is_plain = re.compile(PLAIN).fullmatch

_SPACE = re.compile(r"\s*")
_NUMBER = re.compile(r"-?[0-9]+")
_QUOTED = re.compile(QUOTED)
_WORD = re.compile(r"(?:[A-Za-z0-9_]|[^\x00-\x7f\s])+")


def normalize(text: str) -> str:
    """The printed form of the symbol that `text` spells."""
    if type(text) is str and len(text) <= MAX_LENGTH and _is_plain(text):
        return text
    if not isinstance(text, str):
        hint = ": pass its .id" if hasattr(text, "id") else ""
        raise SymbolError(f"expected a symbol or its text, not {type(text).__name__}{hint}")
    # Backticks and spaces make a typed text longer than its printed form.
    if len(text) > 2 * MAX_LENGTH:
        raise SymbolError(
            f"column {MAX_LENGTH + 1}: a symbol is at most {MAX_LENGTH:,} characters long", MAX_LENGTH + 1
        )
    reader = _Reader(text)
    printed = reader.symbol(0)
    if reader.peek():
        raise reader.error("'(', '.' or the end")
    try:
        return within_limits(printed)
    except SymbolError as error:
        column = min(len(text), MAX_LENGTH + 1)
        raise SymbolError(f"column {column}: {error}", column) from None


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def symbol(self, depth: int) -> str:
        if depth > MAX_DEPTH:
            raise self.error(f"parentheses that nest at most {MAX_DEPTH} deep")
        parts = [self.atom()]
        while self.peek() in ("(", "."):
            parts.append(self.argument(depth) if self.peek() == "(" else self.dotted(depth))
        return "".join(parts)

    def argument(self, depth: int) -> str:
        self.at += 1
        inner = self.symbol(depth + 1)
        if self.peek() != ")":
            raise self.error("')'")
        self.at += 1
        return f"({inner})"

    def dotted(self, depth: int) -> str:
        """One step after a dot: a kind, with the name that follows it if there is one."""
        self.at += 1
        if self.peek() and _NUMBER.match(self.text, self.at):
            raise self.error("a name after '.' (numbers are whole)")
        kind = self.atom()
        return f"({kind}{self.argument(depth + 1) if self.peek() == '(' else ''})"

    def atom(self) -> str:
        if self.peek() == "`":
            self.at += 1
        if found := _NUMBER.match(self.text, self.at):
            if len(found[0].lstrip("-")) > MAX_DIGITS:
                raise self.error(f"a number of at most {MAX_DIGITS} digits")
            printed = print_number(int(found[0]))
        elif found := _QUOTED.match(self.text, self.at):
            try:
                printed = print_name(json.loads(found[0]))
            except ValueError as error:
                raise self.error(f"a quoted name, spelled as in JSON ({error})") from None
        elif (found := _WORD.match(self.text, self.at)) and found[0].isidentifier():
            printed = found[0] if found[0].isascii() else f'"{found[0]}"'  # an identifier needs no escapes
        elif self.text.startswith('"', self.at):
            raise self.error("a quoted name with its closing '\"'")
        else:
            raise self.error("a name or a whole number")
        self.at = found.end()
        return printed

    def peek(self) -> str:
        """The next character that is no space, or nothing at the end."""
        self.at = _SPACE.match(self.text, self.at).end()  # type: ignore[union-attr]
        return self.text[self.at : self.at + 1]

    def error(self, expected: str) -> SymbolError:
        found = repr(self.text[self.at]) if self.at < len(self.text) else "the end"
        shown = self.text if len(self.text) <= 120 else f"…{self.text[max(0, self.at - 40) : self.at + 40]}…"
        column = self.at + 1
        return SymbolError(f"column {column} of {shown!r}: expected {expected}, found {found}", column)
