"""Ids that differ only in their last number, as `hall(lamp(1))` and `hall(lamp(2))` do."""

MAX_DIGITS = 18

Series = tuple[str, str]
"""The text before an id's number, and the text after it."""


def series_of(id: str) -> tuple[Series, int] | None:
    """The series and number of an id, unless it has a name instead."""
    start, bracket, rest = id.rpartition("(")
    digits = rest.rstrip(")")
    if bracket and digits.isascii() and digits.isdigit() and digits != "0" and len(digits) <= MAX_DIGITS:
        return (start + bracket, rest[len(digits) :]), int(digits)
    return None
