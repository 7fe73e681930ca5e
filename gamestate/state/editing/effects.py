"""What each command does to a draft."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec.structs import replace

from gamestate.model import commands as c
from gamestate.model.errors import UnknownAddress, WorldError
from gamestate.model.events import Event
from gamestate.model.frozen import FrozenList
from gamestate.model.live import Writes
from gamestate.model.meanings import event_meanings
from gamestate.model.message_codec import as_data, to_data
from gamestate.model.records import Carried, Placed, SetAside, Where
from gamestate.model.values import all_flat, freeze_metadata, has_collection, named
from gamestate.state.editing import clock, counters, invariants
from gamestate.state.editing.definitions import conform_defaults, declare, define, require_own_template
from gamestate.state.editing.draft import Draft
from gamestate.state.editing.removal import remove
from gamestate.state.storage.rows import (
    ASIDE,
    DRAWS,
    FIELDS,
    FRIEND,
    SEED,
    TEMPLATE,
    Kind,
    Row,
    barrier_of,
    holding_of,
)
from symbols import Symbol
from symbols.parser import normalize
from symbols.symbol import printed_form, unchecked


def perform(draft: Draft, command: c.Cmd, rest: Iterator[c.Cmd], actor: str | None) -> Any:
    """Carry out one command for an actor. `Wait` takes all that is left in `rest`.

    Gives the row of a `Make`, and the write to log in place of a `Set` whose value could yet change.
    """
    if type(command) is c.Go:
        if actor is None:
            raise WorldError("Go has nobody to move: choose a friend with play_as, or name an actor")
        draft.move(draft.row(actor), "placed", draft.place(command.place.printed).id)
        return None
    if type(command) is c.Wait:
        return clock.hold(draft, command.ms, waiting_list(draft, list(rest), actor, command.name))
    if effect := _EFFECTS.get(type(command)):
        return effect(draft, command)
    raise _no_command(command)


def waiting_list(draft: Draft, commands: list[c.Cmd], actor: str | None, name: object) -> dict[str, Any]:
    for command in commands:
        if not isinstance(command, c.Cmd):
            raise _no_command(command)
        if command._class:
            require_own_template(draft, command._class)
    held: dict[str, Any] = {"actor": actor and unchecked(actor), "commands": list(map(to_data, commands))}
    if meanings := event_meanings(held["commands"], commands):
        held["meanings"] = meanings
    # Rules are chosen by the actor's place, and any actor but the friend can be removed.
    if actor and actor != draft.friend() and (row := draft.get(actor)) and (place := draft.place_of(row)):
        held["place"] = unchecked(place.id)
    return held if name is None else held | {"name": name}


def destination(draft: Draft, label: str, at: Symbol | str | Where) -> tuple[Kind, str]:
    """The kind and holder of an instance that goes to `at`, if it may go there."""
    kind, holder = holding_of(at) if isinstance(at, _WHERE) else ("placed", printed_form(at))
    if holder == ASIDE:
        return kind, holder
    row = draft.row(holder)
    if kind != "placed" or row.shape.kind != "place":
        draft.require(invariants.holder_fault(draft.schema, label, kind, holder, row.shape))
    return kind, row.id  # the row's own text, so that all its contents share one


def play_as(draft: Draft, person: str) -> None:
    draft.require(invariants.friend_fault(draft, draft.row(person).id))
    draft.put(FRIEND, person)


_WHERE = (Placed, Carried, SetAside)


def _no_command(given: object) -> WorldError:
    return WorldError(
        f"{given!r:.200} is not a command" + (": wrap it in Emit" if isinstance(given, Event) else "")
    )


def _record(draft: Draft, address: Symbol) -> Row:
    row = draft.row_at(address)
    if row.shape.kind == "game":
        raise WorldError(f"{address} holds the game's own settings, and is no place or instance")
    return row


def _remove(draft: Draft, command: c.Remove) -> None:
    key = command.id.printed
    if draft.get(key) is None and key in (draft.placed or ()):
        raise UnknownAddress(f"{key} has been removed already, perhaps with its holder or by a Cascade", key)
    remove(draft, _record(draft, command.id), command.contents)


def _defined(draft: Draft, command: c.Make | c.MakePlace | c.Retemplate) -> str:
    template = normalize(command.template)
    if draft.get(TEMPLATE + template) is None:
        raise WorldError(draft.undefined(template))
    if command._class:
        require_own_template(draft, command._class)
    return template


def _optional(address: Symbol | str | None) -> str | None:
    return None if address is None else printed_form(address)


def _flip(draft: Draft, command: c.Flip) -> None:
    row = draft.row_at(command.id)
    draft.schema[row.shape.template].require_field(row.id, "on")
    on = draft.setting(row, "on")
    if not isinstance(on, bool):
        raise WorldError(f"{row.id} cannot be flipped: its setting 'on' is {on!r:.80}, not true or false")
    draft.set(row, "on", not on)


def _set(draft: Draft, command: c.Set) -> Writes | None:
    row = draft.row_at(command.id)
    draft.set(row, command.name, command.value)
    stored = draft.own_setting(row, command.name)
    return {command.name: {row.id: stored}} if has_collection(stored) else None


def as_logged(command: Any) -> c.Cmd:
    """A command with `settings` that has run, with a copy of those, since its rule may yet change them."""
    if all_flat(command.settings.values()):
        return replace(command, settings=dict(command.settings))  # type: ignore[no-any-return]
    stored = freeze_metadata("settings", as_data(dict(command.settings)))
    kept = {
        name: stored[name] if has_collection(stored[name]) else given
        for name, given in command.settings.items()
    }
    return replace(command, settings=kept)  # type: ignore[no-any-return]


def _define(draft: Draft, command: c.Define) -> None:
    template = normalize(command.template)
    if command.fields is not None:
        bases = list(map(normalize, command.bases or ()))
        declare(draft, template, as_field_types(template, command.fields), command.settings, bases)
        for member in draft.schema.family(template):
            conform_defaults(draft, member)
        draft.recheck(FIELDS + template)
    elif command.bases:
        raise WorldError(f"{template} can have bases only with fields, which may be {{}}")
    else:
        define(draft, template, command.settings)


def as_field_types(template: str, fields: object) -> dict[str, Any]:
    """Fields that may have come through JSON, which has lists for tuples."""
    found = _as_tuples(freeze_metadata(template, fields))
    if not isinstance(found, dict):
        raise WorldError(f"the fields of {template} are a map of names to types")
    return dict(named(template, found))


def _as_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_tuples(item) for key, item in value.items()}
    return tuple(map(_as_tuples, value)) if isinstance(value, tuple | FrozenList) else value


def _move(draft: Draft, command: c.Move) -> None:
    row = _record(draft, command.id)
    if not row.holder:
        raise WorldError(f"{row.id} is a place, and places do not move")
    row = draft.move(row, *destination(draft, row.id, command.where))
    if row.holder == ASIDE or draft.row(row.holder).holder:
        draft.require(invariants.cycle_fault(draft.get, row, set()) or invariants.friend_fault(draft))


def _make(draft: Draft, command: c.Make) -> Row:
    template, key = _defined(draft, command), _optional(command.id)
    kind, holder = destination(draft, f"a new {template}", command.at)
    if key is not None:
        counters.require_open_address(draft, key)
    return counters.create(draft, key, template, kind, holder, command.settings)


def _make_place(draft: Draft, command: c.MakePlace) -> None:
    template = _defined(draft, command)
    counters.require_open_address(draft, command.id.printed)
    counters.create(draft, command.id.printed, template, "place", "", command.settings)


def _set_way(draft: Draft, command: c.SetWay) -> None:
    barrier = barrier_of(command.via)
    if barrier:
        draft.row(barrier[1])
    draft.set_way(draft.place(command.place.printed), command.dir, _optional(command.to), barrier)


def _retemplate(draft: Draft, command: c.Retemplate) -> None:
    row = _record(draft, command.id)
    draft.retemplate(row, _defined(draft, command))
    if draft.schema.is_a(row.shape.template, "person"):
        draft.require(invariants.held_fault(draft, row.id) or invariants.friend_fault(draft))


def _reseed(draft: Draft, command: c.Reseed) -> None:
    draft.put(SEED, command.seed)
    draft.put(DRAWS, 0)


def _emit(draft: Draft, command: c.Emit) -> None:
    raise WorldError(f"{command} needs rules to answer it: return it from a rule, or call rules.step")


_EFFECTS: dict[type[c.Cmd], Callable[[Draft, Any], object]] = {
    c.Say: lambda draft, say: None,
    c.Flip: _flip,
    c.Swing: lambda draft, swing: draft.set(draft.row_at(swing.id), "open", swing.open),
    c.Set: _set,
    c.Unset: lambda draft, unset: draft.unset(draft.row_at(unset.id), unset.name),
    c.Move: _move,
    c.Make: _make,
    c.Remove: _remove,
    c.MakePlace: _make_place,
    c.SetWay: _set_way,
    c.Define: _define,
    c.Retemplate: _retemplate,
    c.PlayAs: lambda draft, play: play_as(draft, play.person.printed),
    c.Emit: _emit,
    c.Reseed: _reseed,
    c.Cancel: lambda draft, cancel: clock.cancel(draft, cancel.name),
}
