"""Branches. The timeline holds the current line; every other line waits on a shelf.

A shelf holds only the steps that its line does not share with the line that replaced it. So it depends on
the current line or on a later shelf, and the oldest shelf can always go.
"""

import msgspec

from gamestate.history.anchor import keep_anchor
from gamestate.history.parts import Values
from gamestate.history.records import parts_of, records_in
from gamestate.history.timeline import CHUNK, Timeline
from gamestate.model.errors import StoreError
from gamestate.model.packing import pack, unpack
from gamestate.state.suggest import suggestion


class Line(msgspec.Struct, frozen=True):
    """A line of play. It shares its first `forks_at` steps with `parent`, the line that it branched from."""

    name: str
    length: int
    forks_at: int
    parent: str | None


class _Shelf(msgspec.Struct, array_like=True, gc=False):
    line: int
    name: str
    parent: int
    forks_at: int
    length: int
    onto: int  # the line that has its first steps
    shared: int  # how many those are


_read_shelf = msgspec.msgpack.Decoder(_Shelf).decode


def branch(timeline: Timeline) -> None:
    """Shelve the current line, and start a new one from where play stands."""
    head = timeline.head
    head.lines += 1
    keep_anchor(timeline, head.first, head.position)
    _shelve(timeline, head.lines, head.position)
    head.parent, head.forks_at = head.line, head.position
    head.line, head.name = head.lines, f"line {head.lines}"


def switch(timeline: Timeline, name: str) -> Values:
    """Make a line current and stand at its end. Gives what to set in the world that play stood at."""
    head, shelves = timeline.head, _shelves(timeline)
    by_name = {shelf.name: line for line, (_, shelf) in shelves.items()} | {head.name: head.line}
    if name not in by_name:
        raise StoreError(f"no line is named {name!r}{suggestion(str(name), by_name)}")
    path, line = [], by_name[name]
    while line != head.line:
        path.append(shelves[line])
        line = shelves[line][1].onto
    keep_anchor(timeline, head.first, min((shelf.shared for _, shelf in path), default=head.length))
    values: Values = {}
    for number, shelf in reversed(path):
        values |= timeline.values(head.position, shelf.shared)
        _shelve(timeline, shelf.line, shelf.shared)
        for page in unpack(timeline.page("shelved", number)):
            for record in records_in(page):
                timeline.push(record, parts_of(record))
        _drop(timeline, number)
        head.line, head.name, head.parent, head.forks_at = (
            shelf.line,
            shelf.name,
            shelf.parent,
            shelf.forks_at,
        )
        values |= timeline.values(shelf.shared, head.length)
    values |= timeline.values(head.position, head.length)
    head.position = head.length
    return values


def listed(timeline: Timeline) -> list[Line]:
    """Every line, in the order that they were started."""
    head = timeline.head
    found = {line: shelf for line, (_, shelf) in _shelves(timeline).items()} | {head.line: head}
    names = {line: kept.name for line, kept in found.items()}
    return [
        Line(kept.name, kept.length, kept.forks_at, names.get(kept.parent))
        for _, kept in sorted(found.items())
    ]


def rename(timeline: Timeline, name: str) -> None:
    if name != timeline.head.name:
        if name.removeprefix("line ").isdigit() and name.startswith("line "):
            raise StoreError(f"names like {name!r} are kept for lines that have not been named")
        if any(line.name == name for line in listed(timeline)):
            raise StoreError(f"another line is named {name!r}")
        timeline.head.name = name


def prune(timeline: Timeline, first: int) -> None:
    """Drop the steps up to a position, and the lines that fork from them."""
    keep_anchor(timeline, first, timeline.head.length)
    timeline.forget(first)
    kept = {number for number, _ in _shelves(timeline).values()}
    for number in timeline.log.scan("shelf").keys() - kept:
        _drop(timeline, number)


def forget_oldest(timeline: Timeline) -> bool:
    """Drop the oldest chunk of the current line, or else the oldest shelf. False if neither is left."""
    head = timeline.head
    edge = head.first // CHUNK * CHUNK + CHUNK
    can_forget = edge <= head.position - CHUNK
    while head.oldest_shelf < head.next_shelf:
        data = timeline.log.get("shelf", head.oldest_shelf)
        if data is not None and can_forget and _read_shelf(data).shared >= edge:
            break
        head.oldest_shelf += 1
        if data is not None:
            _drop(timeline, head.oldest_shelf - 1)
            return True
    if can_forget:
        timeline.forget(edge)
    return can_forget


def _shelve(timeline: Timeline, onto: int, shared: int) -> None:
    head = timeline.head
    shelf = _Shelf(head.line, head.name, head.parent, head.forks_at, head.length, onto, shared)
    timeline.log.put("shelf", head.next_shelf, pack(shelf))
    timeline.log.put("shelved", head.next_shelf, pack(timeline.cut(shared)))
    head.next_shelf += 1


def _drop(timeline: Timeline, number: int) -> None:
    timeline.log.put("shelf", number, None)
    timeline.log.put("shelved", number, None)


def _shelves(timeline: Timeline) -> dict[int, tuple[int, _Shelf]]:
    """The shelves that can still be reached, each with its number, by line."""
    head, found = timeline.head, {}
    for number, data in sorted(timeline.log.scan("shelf").items(), reverse=True):
        shelf = _read_shelf(data)
        if shelf.shared >= head.first and (shelf.onto == head.line or shelf.onto in found):
            found[shelf.line] = number, shelf
    return found
