"""What each command does to a draft."""

from collections.abc import Callable, Iterator
from typing import Any

from gamestate.model import commands as c
from gamestate.model.errors import WorldError
from gamestate.model.records import Carried, Placed, SetAside, Where
from gamestate.state import invariants
from gamestate.state.draft import Draft, holding_of
from gamestate.state.rows import ASIDE, FRIEND, TEMPLATE, Kind, Row, gate_of
from symbols import Symbol
from symbols.parser import normalize
from symbols.symbol import printed_form


def perform(draft: Draft, command: c.Cmd, rest: Iterator[c.Cmd], actor: str | None) -> None:
    """Carry out one command for an actor. `Wait` takes all that is left in `rest`."""
    if type(command) is c.Go:
        if actor is None:
            raise WorldError("Go has nobody to move: choose a friend with play_as, or name an actor")
        draft.move(draft.row(actor), "placed", draft.place(command.place.printed).id)
    elif type(command) is c.Wait:
        draft.hold(command.ms, rest, actor, command.name)
    elif effect := _EFFECTS.get(type(command)):
        effect(draft, command)
    else:
        raise WorldError(f"{command!r:.200} is not a command")


def destination(draft: Draft, label: str, at: Symbol | str | Where) -> tuple[Kind, str]:
    """The kind and holder of an instance that goes to `at`, if it may go there."""
    kind, holder = holding_of(at) if isinstance(at, _WHERE) else ("placed", printed_form(at))
    if holder == ASIDE:
        return kind, holder
    row = draft.row(holder)
    if kind != "placed" or row.shape.kind != "place":
        draft.require(invariants.holder_fault(label, kind, holder, row.shape))
    return kind, row.id  # the row's own text, so that all its contents share one


def play_as(draft: Draft, person: str) -> None:
    draft.require(invariants.friend_fault(draft, draft.row(person).id))
    draft.put(FRIEND, person)


_WHERE = (Placed, Carried, SetAside)


def _record(draft: Draft, address: Symbol) -> Row:
    row = draft.row_at(address)
    if row.shape.kind == "game":
        raise WorldError(f"{address} holds the game's own settings, and is no place or instance")
    return row


def _defined(draft: Draft, template: str) -> str:
    template = normalize(template)
    if draft.get(TEMPLATE + template) is None:
        raise WorldError(draft.undefined(template))
    return template


def _optional(address: Symbol | str | None) -> str | None:
    return None if address is None else printed_form(address)


def _flip(draft: Draft, command: c.Flip) -> None:
    row = draft.row_at(command.id)
    on = draft.setting(row, "on")
    if not isinstance(on, bool):
        raise WorldError(f"{row.id} cannot be flipped: its setting 'on' is {on!r:.80}, not true or false")
    draft.assign(row, "on", not on)


def _move(draft: Draft, command: c.Move) -> None:
    row = _record(draft, command.id)
    if not row.holder:
        raise WorldError(f"{row.id} is a place, and places do not move")
    row = draft.move(row, *destination(draft, row.id, command.where))
    if row.holder == ASIDE or draft.row(row.holder).holder:
        draft.require(invariants.cycle_fault(draft, row, set()) or invariants.friend_fault(draft))


def _make(draft: Draft, command: c.Make) -> None:
    template, key = _defined(draft, command.template), _optional(command.id)
    kind, holder = destination(draft, f"a new {template}", command.at)
    draft.trim(draft.create(key, template, kind, holder, command.settings))


def _make_place(draft: Draft, command: c.MakePlace) -> None:
    template = _defined(draft, command.template)
    draft.trim(draft.create(command.id.printed, template, "place", "", command.settings))


def _remove(draft: Draft, command: c.Remove) -> None:
    row = _record(draft, command.id)
    inside = min((held.id for held in draft.holding(row.id)), default=None)
    if inside is None and not row.holder:
        inside = next(
            (key for key in draft.under(row.id) if key != row.id and not draft.row(key).holder), None
        )
    if inside is not None:
        raise WorldError(f"{row.id} cannot be removed, because it is not empty: it has {inside}")
    if row.id == draft.get(FRIEND):
        raise WorldError(f"{row.id} cannot be removed while it is the friend")
    draft.remove(row)


def _set_way(draft: Draft, command: c.SetWay) -> None:
    gate = gate_of(command.via)
    if gate:
        draft.row(gate[1])
    draft.set_way(draft.place(command.place.printed), command.dir, _optional(command.to), gate)


def _retemplate(draft: Draft, command: c.Retemplate) -> None:
    row = _record(draft, command.id)
    draft.retemplate(row, _defined(draft, command.template))
    if invariants.is_person(row.shape):
        draft.require(invariants.held_fault(draft, row.id) or invariants.friend_fault(draft))


def _emit(draft: Draft, command: c.Emit) -> None:
    raise WorldError(f"{command} needs rules to answer it: return it from a rule, or call rules.step")


_EFFECTS: dict[type[c.Cmd], Callable[[Draft, Any], object]] = {
    c.Say: lambda draft, say: None,
    c.Flip: _flip,
    c.Swing: lambda draft, swing: draft.assign(draft.row_at(swing.id), "open", swing.open),
    c.Set: lambda draft, set_: draft.assign(draft.row_at(set_.id), set_.name, set_.value),
    c.Unset: lambda draft, unset: draft.unset(draft.row_at(unset.id), unset.name),
    c.Move: _move,
    c.Make: _make,
    c.Remove: _remove,
    c.MakePlace: _make_place,
    c.SetWay: _set_way,
    c.Define: lambda draft, define: draft.define(normalize(define.template), define.settings),
    c.Retemplate: _retemplate,
    c.PlayAs: lambda draft, play: play_as(draft, play.person.printed),
    c.Emit: _emit,
    c.Cancel: lambda draft, cancel: draft.cancel(cancel.name),
}
