"""An entry of the old game's backpack as a thing that is carried."""

from gamestate.dressup.legacy import KEPT, Json, is_name
from gamestate.dressup.legacy.things import thing_settings
from gamestate.dressup.templates import CARRIABLE

UNREAD = "unread_entries"
"""Where `GAME` keeps the entries that are no things, each with its index."""

_NEVER_CARRIED = ("lever", "trapdoor", "passage", "plate", "chest")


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
    return str(entry.get("t", {}).get("kind", entry["id"] if entry["id"] in CARRIABLE else "item"))


def carried_settings(entry: Json) -> Json:
    """Its setting `pack_entry` is the entry itself, with only the names of the members of `t`."""
    kind, looks = kind_of(entry), entry.get("t", {})
    settings = thing_settings({**looks, "kind": kind} | ({"id": entry["id"]} if kind == "item" else {}))
    # Once it is put down, it has the defaults of its kind.
    if rest := settings.pop(KEPT, {}).get("rest"):
        settings[KEPT] = {"rest": rest}
    return settings | {"pack_entry": entry | ({"t": list(looks)} if "t" in entry else {})}


def _is_thing(entry: object) -> bool:
    if not (
        isinstance(entry, dict) and is_name(entry.get("id")) and isinstance(looks := entry.get("t", {}), dict)
    ):
        return False
    if not is_name(looks.get("kind", "")) or (kind := kind_of(entry)) in _NEVER_CARRIED:
        return False
    return kind != "item" or looks.get("id", entry["id"]) == entry["id"]
