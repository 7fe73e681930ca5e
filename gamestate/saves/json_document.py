"""The keys and types of the JSON form, and text parsed as them."""

import json
from collections import Counter
from typing import Annotated, Any

import msgspec

from gamestate.model.errors import SaveError
from gamestate.model.values import MAX_INT
from gamestate.saves.envelope import check_format, check_size
from gamestate.saves.old import format1
from gamestate.saves.pages import invalid

_Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_INT)]
Settings = dict[str, Any]


class _Strict(msgspec.Struct, forbid_unknown_fields=True):
    """A misspelled key is an error, never a silent loss."""


class WayEntry(_Strict):
    to: str
    door: str | None = None
    shut: str | None = None


class PlaceEntry(_Strict):
    id: str
    template: str
    ways: dict[str, str | WayEntry] = {}
    settings: Settings = {}


class InstanceEntry(_Strict):
    id: str
    template: str
    at: str | None = None
    carried_by: str | None = None
    set_aside: bool = False
    settings: Settings = {}


class SourcesEntry(_Strict):
    of_class: Settings = msgspec.field(default={}, name="class")
    row: Settings = {}
    play: list[str] = []


class CounterEntry(_Strict):
    last: str
    spent: _Count = 0


class WaitingEntry(_Strict):
    due: _Count
    commands: list[Any]
    actor: str | None = None
    name: Any = None
    meanings: Any = None
    place: str | None = None
    unanswered: bool = False
    turn: Annotated[int, msgspec.Meta(ge=0, lt=10**9)] | None = None


class Document(_Strict):
    gamestate: int
    version: _Count
    seed: _Count
    templates: dict[str, Settings]
    places: list[PlaceEntry]
    instances: list[InstanceEntry]
    summary: Settings = {}
    draws: _Count = 0
    clock: _Count = 0
    friend: str | None = None
    game: Settings = {}
    counters: tuple[CounterEntry, ...] = ()
    fields: dict[str, Settings] = {}
    bases: dict[str, list[str]] = {}
    sources: dict[str, SourcesEntry] = {}
    retired: tuple[str | tuple[str, _Count], ...] = ()
    waiting: tuple[WaitingEntry, ...] = ()


def parse(text: str | bytes) -> Document:
    if not isinstance(text, str | bytes | bytearray):
        raise SaveError(f"JSON is text, not {type(text).__name__}")
    check_size(len(text))
    try:
        # Unlike msgspec, `json` can report a repeated key, and reads UTF-16.
        data = json.loads(
            text.removeprefix("\ufeff") if isinstance(text, str) else text, object_pairs_hook=_unique_keys
        )
    except (ValueError, RecursionError) as error:
        raise SaveError(f"the text is not valid JSON: {error}") from None
    if not isinstance(data, dict) or "gamestate" not in data:
        raise SaveError(
            'this JSON is not a gamestate save: it has no key "gamestate" at `$` (does it need migrating?)'
        )
    check_format(data["gamestate"])
    try:
        document = msgspec.convert(data, Document)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise invalid(error) from None
    if document.gamestate == 1:
        records: list[PlaceEntry | InstanceEntry] = [*document.places, *document.instances]
        own = [record.settings for record in records]
        for settings in (document.summary, document.game, *document.templates.values(), *own):
            settings.update({name: format1.current_json(value) for name, value in settings.items()})
        for held in document.waiting:
            held.commands = format1.current_json(held.commands)
    return document


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        twice = next(key for key, times in Counter(key for key, _ in pairs).items() if times > 1)
        raise ValueError(
            f"the key {twice!r:.200} is there twice, in the object that starts {pairs[0]!r:.200}"
        )
    return members
