"""Reads database format 1, and what differs in trace format 1.

In a database, the current line's steps lay in chunks of 64, then in "tail" pages, then in the head. Each other line
was a "shelf", with the steps that it did not share with the line that replaced it. The world was a save, with the
values in an "anchor" set over it. A step's delta mapped each changed part to its old and its new value.
"""

import json
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import msgpack
import msgspec
from pyrsistent import pmap

from gamestate.history.game_rows import GameRows
from gamestate.history.memory import MemoryBackend
from gamestate.history.step_rows import CONVERTED, compressed, damaged, unrecorded
from gamestate.history.steps import timeline_at
from gamestate.history.timeline import Branch, Count, Head, Timeline
from gamestate.model.absent import ABSENT
from gamestate.model.changes import Change
from gamestate.model.errors import GameStateError
from gamestate.model.msgpack_codec import decode, decoder, pack, unpack
from gamestate.model.values import MAX_METADATA_DEPTH, freeze_metadata, same
from gamestate.saves import snapshots
from gamestate.saves.old import format1
from gamestate.state import browse
from gamestate.state.changes.delta import META, WHERE, Delta, shrink
from gamestate.state.replay import replayed
from gamestate.state.world import World

_CHUNK = 64
MAX_EXPANDED = 2**26  # bytes, for a step or a trace's world; the first release set no limit


class _Head(msgspec.Struct, array_like=True):
    position: Count
    length: Count
    first: Count
    floor: Count
    line: Count
    name: str
    parent: Count
    forks_at: Count
    lines: Count


class _Shelf(msgspec.Struct, array_like=True):
    line: Count
    name: str
    parent: Count
    forks_at: Count
    length: Count
    onto: Count  # the line that has its first steps
    shared: Count  # how many those are


class _Record(msgspec.Struct, array_like=True):
    event: msgspec.Raw
    actor: str | None
    rule: str | None
    log: list[tuple[str, msgspec.Raw]]
    parts: dict[str, tuple[Any, Any]]


_head_decoder, _shelf_decoder, _record_decoder = map(decoder, (tuple[_Head, list[bytes]], _Shelf, _Record))
_texts_decoder = decoder(list[bytes])
_anchor_decoder = decoder(tuple[Count, dict[str, Any]])


class _OldHistory:
    def __init__(self, data: bytes, game: GameRows) -> None:
        self.head, newest = decode(data, _head_decoder)
        self._game, self._tail = game, list[bytes]()
        self._world_size = sum(game.page_sizes("save") + game.page_sizes("anchor"))
        while len(self._tail) < self.head.length % _CHUNK - len(newest):
            self._tail += decode(self.page("tail", len(self._tail)), _texts_decoder) or [b""]
        self._tail += newest
        self.shelves: dict[int, tuple[int, _Shelf]] = {}
        for number, page in sorted(game.pages("shelf").items(), reverse=True):
            shelf = decode(page, _shelf_decoder)
            is_reached = shelf.onto == self.head.line or shelf.onto in self.shelves
            if shelf.shared >= self.head.first and is_reached and shelf.line != self.head.line:
                self.shelves.setdefault(shelf.line, (number, shelf))

    def page(self, kind: str, number: int) -> bytes:
        if (data := self._game.pages(kind, number, number).get(number)) is None:
            raise damaged(f"its {kind} {number} is missing")
        return data

    def records(self, line: int, low: int, high: int) -> Iterator[bytes]:
        """A line's steps between two positions."""
        runs: list[Iterable[bytes]] = []
        while line != self.head.line and high > low:
            number, shelf = self.shelves[line]
            if high > shelf.shared:
                chunks = decode(self.page("shelved", number), _texts_decoder)
                shelved = chain.from_iterable(map(self._records_in, chunks))
                runs.append(islice(shelved, max(0, low - shelf.shared), high - shelf.shared))
            line, high = shelf.onto, min(high, shelf.shared)
        if high > low:
            start, end = low - low % _CHUNK, self.head.length - self.head.length % _CHUNK
            sealed = (self._records_in(self.page("chunk", at)) for at in range(start, end, _CHUNK))
            runs.append(islice(chain(chain.from_iterable(sealed), self._tail), low - start, high - start))
        return chain.from_iterable(reversed(runs))

    def _records_in(self, chunk: bytes) -> Iterator[bytes]:
        """One at a time: a sound chunk can expand a thousandfold, since each step held whole settings."""
        largest = MAX_EXPANDED + 4 * (self._world_size + len(chunk))
        expander, walker, pending, start = zlib.decompressobj(), msgpack.Unpacker(), bytearray(), 0
        if not b"\xdc" < (header := expander.decompress(chunk, 3)) <= b"\xdc\0\x40":  # up to 64 of them
            raise damaged("a chunk is not an array of steps")
        left = int.from_bytes(header[1:])
        while left and (piece := expander.decompress(expander.unconsumed_tail, 2**20)):
            walker.feed(piece)
            pending += piece
            with suppress(msgpack.OutOfData):
                while left:
                    walker.skip()
                    yield bytes(pending[: walker.tell() - start])
                    del pending[: walker.tell() - start]
                    start, left = walker.tell(), left - 1
            if len(pending) > largest:
                raise damaged(f"a step expands to over {largest:,} bytes")


def read_history(data: bytes, revision: int, game: GameRows) -> MemoryBackend:
    """A game's whole history, converted."""
    try:
        return _converted(_OldHistory(data, game), revision)
    except zlib.error as error:
        raise damaged(str(error)) from None


def _converted(old: _OldHistory, revision: int) -> MemoryBackend:
    head = old.head
    lines: dict[int, Any] = {line: shelf for line, (_, shelf) in old.shelves.items()} | {head.line: head}
    branches: dict[int, Branch] = {}
    upgrades: dict[int, list[int]] = {}
    rows = []
    for line, kept in sorted(lines.items()):
        base = kept.parent
        while base in branches and kept.forks_at <= branches[base].forks_at:
            base = branches[base].base
        upgrades[line] = [step for step in upgrades.get(kept.parent, ()) if step <= kept.forks_at]
        low = max(kept.forks_at, head.first)
        for step, data in zip(
            range(low + 1, kept.length + 1), old.records(line, low, kept.length), strict=True
        ):
            record = decode(data, _record_decoder)
            if "~version" in record.parts:
                upgrades[line].append(step)
            rows.append((line, step, _row(record)))
        if base >= line:
            raise damaged("a line forks from a later one")
        branches[line] = Branch(
            kept.name, kept.parent, base, kept.forks_at, kept.length, max(upgrades[line], default=0)
        )
    position, values = decode(old.page("anchor", 0), _anchor_decoder)
    world = snapshots.world_of(old.page("save", 0), ())
    world = replayed(world, [(_delta({part: (value, value) for part, value in values.items()}), True)])
    new = Head(head.line, head.position, head.length, head.floor, head.first, lines=head.lines)
    backend = MemoryBackend(Timeline(new, pmap(branches), world, world, revision), rows=rows)
    backend.timeline = timeline_at(backend, backend.timeline, (head.line, position))
    return backend


def _row(record: _Record) -> bytes:
    event, log = message_of(record.event), [(rule, message_of(raw)) for rule, raw in record.log]
    body = pack((event, record.actor, record.rule, log, shrink(_delta(record.parts)), ()))
    return compressed(CONVERTED + body)


def message_of(raw: msgspec.Raw) -> Any:
    """An event or a command as data of the current format. An array was a list, and a map kept its order."""
    try:
        return freeze_metadata("message", unpack(raw))
    except GameStateError as error:
        return unrecorded(raw, error)


def _delta(parts: dict[str, tuple[Any, Any]]) -> Delta:
    """A part was a metadata key, or an id and then, after a tab, what is now its field. With none, it was WHERE."""
    blocks: dict[str, dict[str, Any]] = {}
    for part, pair in parts.items():
        key, _, field = part.partition("\t")
        sides = [_value(key, field, value) for value in pair]
        if key.startswith("~"):
            key, field = format1.current_meta(key, None)[0], META
        blocks.setdefault(key, {})[field or WHERE] = (sides[0],), (sides[1],)
    return [((key,), fields) for key, fields in blocks.items()]


def _value(key: str, field: str, value: Any) -> Any:
    if value is None:
        return ABSENT
    if key.startswith("~"):
        return format1.current_meta(key, format1.restored(value, MAX_METADATA_DEPTH))[1]
    if field.startswith("="):
        return format1.restored(value[0])
    return (
        tuple(tuple(item) if type(item) is list else item for item in value) if type(value) is list else value
    )


def is_same_change(recorded: str, replayed: Change, before: World, after: World) -> bool:
    """Whether a change is one that a trace of format 1 recorded as `old → new`, in JSON.

    There a tuple was a list, a map was sorted, and a record lacked the settings that repeated their defaults.
    """
    data, texts = replayed.to_json(), []
    for side, world in (("old", before), ("new", after)):
        value: Any = data.get(side)
        if replayed.part == "record" and side in data:
            defaults = browse.defaults(world, value["template"])
            own = getattr(replayed, side).settings
            value["settings"] = {
                n: v for n, v in value["settings"].items() if not same(own[n], defaults.get(n, ABSENT))
            }
        texts.append(_plain_json(value) if side in data else ABSENT)
    return any(
        same(_parsed(recorded[: at.start()]), texts[0]) and same(_parsed(recorded[at.end() :]), texts[1])
        for at in re.finditer(" → ", recorded)
    )


def is_compared(what: str) -> bool:
    """Counters, retired ids and waiting lists are stored in another way now."""
    return what.partition(" ")[0] not in ("counter", "retired", "waiting")


def _parsed(text: str) -> Any:
    try:
        return ABSENT if text == "(none)" else json.loads(text)
    except (ValueError, RecursionError):
        return ...


def _plain_json(data: Any) -> Any:
    if isinstance(data, dict):
        return (
            _plain_json(data["$tuple"])
            if "$tuple" in data
            else {key: _plain_json(item) for key, item in data.items()}
        )
    return list(map(_plain_json, data)) if isinstance(data, list) else data
