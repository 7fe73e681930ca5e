"""An entry of the old game's backpack as a thing that is carried."""

from gamestate.dressup.legacy import KEPT, Json, is_name
from gamestate.dressup.legacy.things import thing_settings
from gamestate.dressup.templates import CARRIABLE

UNREAD = "unread_entries"
"""Where `GAME` keeps the entries that are no things, each with its index."""


def take_entries(state: Json) -> tuple[list[tuple[int, Json]], list[list[object]]]:
    """Empty a state's backpack. Gives the entries that are things and those that are not, with their indexes."""
    entries = state.get("backpack")
    if not isinstance(entries, list):
        return [], []
    state["backpack"] = []
    things = [(index, entry) for index, entry in enumerate(entries) if _is_thing(entry)]
    return things, [[index, entry] for index, entry in enumerate(entries) if not _is_thing(entry)]


def kind_of(entry: Json) -> str:
    """The kind of thing that an entry becomes when it is put down."""
    return next(kind for kind in (entry.get("t", {}).get("kind"), entry["id"], "item") if kind in CARRIABLE)


def carried_settings(entry: Json, left_behind: Json | None = None) -> Json:
    """Its setting `pack_entry` is the entry itself, until it is put down. `left_behind` has further members."""
    kind, looks = kind_of(entry), (left_behind or {}) | entry.get("t", {})
    settings = thing_settings({**looks, "kind": kind} | ({"id": entry["id"]} if kind == "item" else {}))
    # Once it is put down, it has the defaults of its kind.
    if rest := settings.pop(KEPT, {}).get("rest"):
        settings[KEPT] = {"rest": rest}
    return settings | {"pack_entry": entry}


def _is_thing(entry: object) -> bool:
    return isinstance(entry, dict) and is_name(entry.get("id")) and isinstance(entry.get("t", {}), dict)
