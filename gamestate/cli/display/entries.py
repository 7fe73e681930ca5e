"""A step of a game's history, as lines of text and as JSON data."""

from collections.abc import Iterator
from typing import Any

import msgspec

from gamestate import message_to_json
from gamestate.history import Entry, UnknownEvent


def entry_lines(entry: Entry) -> Iterator[str]:
    by = f" by {entry.actor}" if entry.actor else ""
    yield f"step {entry.step}: {entry.event}{by}{f', rule {entry.rule}' if entry.rule else ''}"
    yield from (f'  "{text}"' for text in entry.said)
    yield from (f"  {sentence}" for sentence in entry.dropped)
    yield from (f"  {change}" for change in entry.changes if not change.is_bookkeeping)


def entry_data(entry: Entry) -> dict[str, Any]:
    if isinstance(entry.event, UnknownEvent):  # the rules that declare it were not given
        event = {"type": entry.event.name} | msgspec.to_builtins(entry.event.fields, enc_hook=str)
    else:
        event = message_to_json(entry.event)
    return {
        "step": entry.step,
        "event": event,
        "actor": entry.actor and str(entry.actor),
        "rule": entry.rule,
        "said": list(entry.said),
        "dropped": list(entry.dropped),
        "changes": [change.to_json() for change in entry.changes],
    }
