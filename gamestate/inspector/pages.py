"""Paging through a list by position."""


def next_start(start: int, size: int, end: int) -> int | None:
    """Where the next page starts, if there is one."""
    return start + size if start + size < end else None
