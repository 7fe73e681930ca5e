"""Renaming and reshaping a game's own events, where they wait in an `Emit`."""

from collections.abc import Callable, Mapping
from typing import Any

from gamestate.model.errors import UpgradeError
from gamestate.model.meanings import Meaning, Meanings, in_order
from gamestate.model.message_codec import as_data
from gamestate.model.values import freeze_metadata, same, sorted_map
from gamestate.saves.steps.composition import Upgrade, checked_step
from gamestate.saves.steps.marks import Marks
from gamestate.saves.steps.references import metadata
from gamestate.state.editing.draft import Draft
from gamestate.state.storage.rows import WAITING
from gamestate.state.world import World

Fields = dict[str, Any]


def rename_event(old: str, new: str) -> Upgrade:
    """Give the waiting events of one class the name of another. Their fields stay.

    >>> from gamestate import Emit, Pull, Wait, WorldBuilder
    >>> world = WorldBuilder().build().apply(Wait(5), Emit(Pull("lamp")))
    >>> rename_event("Pull", "Tug")(world).waiting[0].commands[0]["event"]["type"]
    'Tug'
    """
    _require_name(new)
    return _event_step(f"rename the event {old} to {new}", old, lambda event: event | {"type": new})


def reshape_event(name: str, reshape: Callable[[Fields], Mapping[str, object] | None]) -> Upgrade:
    """Give each waiting event of a class the fields that `reshape(fields)` returns. None drops its `Emit`.

    >>> from gamestate import Emit, Pull, Wait, WorldBuilder
    >>> world = WorldBuilder().build().apply(Wait(5), Emit(Pull("lamp")))
    >>> reshape_event("Pull", lambda old: old | {"force": 1})(world).waiting[0].commands[0]["event"]["force"]
    1
    """
    if not callable(reshape):
        raise UpgradeError(f"cannot reshape the event {name}: give a function from old fields to new ones")

    def rewrite(event: Fields) -> Fields | None:
        # A field that is called "type" is stored as "type_".
        fields = reshape({"type" if key == "type_" else key: event[key] for key in event if key != "type"})
        if fields is None:
            return None
        if not isinstance(fields, Mapping):
            raise UpgradeError(f"the function gave {fields!r:.200}, not a dict of fields")
        return {"type": name} | {"type_" if key == "type" else key: fields[key] for key in fields}

    return _event_step(f"reshape the event {name}", name, rewrite)


def _event_step(action: str, name: str, rewrite: Callable[[Fields], Fields | None]) -> Upgrade:
    _require_name(name)

    def within(value: Any) -> Any:
        """An event may also lie in a field of another."""
        if type(value) in (list, tuple):
            return type(value)(map(within, value))
        if not isinstance(value, dict):
            return value
        # In place, so that it keeps its mark.
        value.update({key: within(item) for key, item in value.items()})
        if value.get("type") != name:
            return value
        event = rewrite(value)
        return event and dict(sorted(event.items()))

    def write(world: World, draft: Draft) -> None:
        for key, held in metadata(draft, WAITING).items():
            old, commands, meanings = Meanings(held.get("meanings", ())), [], list[Meaning]()
            for command in held["commands"]:
                marks = Marks(old)
                if command["type"] != "Emit":
                    commands.append(command)
                elif event := within(marks.marked(command["event"])):
                    stored = freeze_metadata("waiting", as_data(event))
                    commands.append(command | {"event": stored})
                    is_unchanged = stored["type"] == name and same(stored, command["event"])
                    meanings += marks.kept(stored, event, is_unchanged)
            entry = {**held, "commands": commands, "meanings": in_order(meanings)}
            if not meanings:
                del entry["meanings"]
            draft.put(WAITING + key, freeze_metadata("waiting", sorted_map(entry)))

    return checked_step(action, write)


def _require_name(name: object) -> None:
    if not (isinstance(name, str) and name.isidentifier()):
        raise UpgradeError(f"an event is known by the name of its class, as text, not {name!r:.200}")
