"""Reads a player's words as one of the game's events, or as the name of a thing.

A reading is sure if it ignores no word that could matter and adds none. Any other is put to the player as a question.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from gamestate import GAME, Carried, Event, Leave, MessageError, Refused, Symbol, SymbolError
from gamestate.cli.textgame.choices import NOTHING_FITS, choose
from gamestate.cli.textgame.fields import choices_of, read_values
from gamestate.cli.textgame.names import ARTICLES, same_but_for_case, unquoted, without
from gamestate.cli.textgame.scene import Scene
from gamestate.model.annotations import alternatives
from gamestate.model.message import Field, fields_of
from gamestate.model.records import HIDDEN
from gamestate.model.suggest import suggestion
from gamestate.tools.display.phrases import LINKS, spoken_fields, verb_of, words

_FILLERS = LINKS | ARTICLES | {"down", "through"}
_INTO = frozenset({"on", "onto", "in", "into", "to"})
_TOWARDS = _INTO | {"at", "down", "through"}
_MAX_NAME = 24  # in words


class Named(NamedTuple):
    """An event that a line begins with, the rest of the line, and the words of its name that are yet to come."""

    kind: type[Event]
    rest: Sequence[str]
    missing: Sequence[str] = ()


def own_events(scene: Scene) -> list[type[Event]]:
    """The events that are typed by their names."""
    return [kind for kind in scene.rules.events if kind.chosen and kind not in (Leave, Event)]


def own_verbs(scene: Scene) -> list[str]:
    return [" ".join(verb_of(kind)) for kind in own_events(scene)]


def usage(kind: type[Event]) -> str:
    """How an event is typed, as in `use THING on THING`."""
    verb, fields, blanks = verb_of(kind), spoken_fields(kind), []
    for field in fields:
        blank = f"{field.name} THING" if field.name in LINKS else field.name.upper()
        blanks.append(blank if field.required else f"[{blank}]")
    if fields != fields_of(kind):
        blanks.insert(1, verb.pop())
    return " ".join(verb + blanks)


def named_events(scene: Scene, tokens: Sequence[str]) -> list[Named]:
    """The events that a line begins with. A whole name beats a first word."""
    for length in range(min(4, len(tokens)), 0, -1):
        typed = "".join(words(" ".join(tokens[:length])))
        kinds = [kind for kind in own_events(scene) if "".join(verb_of(kind)) == typed]
        if kinds and words(tokens[length - 1]):
            return [Named(kind, tokens[length:]) for kind in kinds]
    kinds = [kind for kind in own_events(scene) if verb_of(kind)[:1] == words(tokens[0])]
    return [Named(kind, tokens[1:], verb_of(kind)[1:]) for kind in kinds]


def read_event(scene: Scene, named: Sequence[Named]) -> Event:
    """The one event that the words mean. Of several sure readings, one that the rules would accept wins."""
    for is_sure in (True, False):
        kinds = [name for name in named if not is_sure or _is_named_surely(name, len(named) == 1)]
        readings = (event for name in kinds for event in _Reader(scene, name, is_sure).events())
        if events := list(islice(readings, scene.max_tries + 1)):
            return choose(scene, events, is_sure)
    raise Refused(_no_reading(scene, named[0].kind, named[0].rest))


def read_json(scene: Scene, line: str) -> Event:
    """An event in its JSON form, which can hold what words cannot, such as a list."""
    try:
        return scene.rules.read_event(msgspec.json.decode(line))
    except (msgspec.DecodeError, MessageError, RecursionError) as error:
        raise Refused(f"I can't read that event: {error}") from None


def find_thing(scene: Scene, tokens: Sequence[str]) -> Symbol:
    """The one thing that some words name."""
    found = _things(scene, tokens, _FILLERS)
    if not found:
        raise Refused(_not_here(scene, without(_FILLERS, tokens)))
    if len(found) > 1:
        listed = " or ".join(map(scene.names.label, found[:8]))
        raise Refused(f"Which do you mean: {listed}{' or another' if len(found) > 8 else ''}?")
    return found[0]


def read_settings(scene: Scene, phrase: str) -> tuple[Symbol, list[str]]:
    """A thing, and the setting named after it or else all that it has. A setting alone is the game's."""
    *before, last = tokens = phrase.split()
    if not before or _things(scene, before, _FILLERS):
        is_whole = bool(before and _things(scene, tokens, _FILLERS))
        address = GAME if not before else find_thing(scene, tokens if is_whole else before)
        names = _askable(scene, address)
        if named := same_but_for_case(last, names):
            return address, named
        if before and not is_whole:
            raise Refused(f'{address} has no setting "{last:.80}": it has {", ".join(names) or "none"}.')
    address = find_thing(scene, tokens)
    return address, _askable(scene, address)


def _askable(scene: Scene, address: Symbol) -> list[str]:
    names = list(scene.world[address].settings)
    return [*names, "where"] if address in scene.world.instances and "where" not in names else names


def _is_named_surely(name: Named, is_only: bool) -> bool:
    """`pick key up` is a `PickUp`, and so is `pick key` unless there is a `PickLock`. `give` is no `GiveUp`."""
    return {*name.missing} <= {*words(" ".join(name.rest))} or (is_only and bool(name.rest))


class _Reader:
    """Shares the words of a line among the fields of one kind of event. With `is_sure`, only in the sure ways."""

    def __init__(self, scene: Scene, name: Named, is_sure: bool) -> None:
        self._scene, self._name, self._is_sure = scene, name, is_sure
        self._fields = spoken_fields(name.kind) if name.missing else fields_of(name.kind)
        self._addresses = [field for field in fields_of(name.kind) if Symbol in alternatives(field.type)]
        self._own = ARTICLES | {*verb_of(name.kind)[1:], *(field.name for field in self._fields[1:])}

    def events(self) -> Iterator[Event]:
        for values in self._fill(self._fields, self._name.rest):
            with suppress(MessageError):
                yield self._name.kind(**values)

    def _fill(self, fields: Sequence[Field], tokens: Sequence[str]) -> Iterator[dict[str, Any]]:
        if not fields:
            spare = self._own if self._is_sure else self._own | _FILLERS
            if all(token.casefold() in spare for token in tokens):
                yield {}
            return
        field, later = fields[0], fields[1:]
        if not tokens:
            yield from (given | others for given in self._unsaid(field) for others in self._fill(later, ()))
            return
        # A field takes as many words as it can, so that `use red key` is not read as two things.
        for cut in range(min(len(tokens), _MAX_NAME) if later else len(tokens), 0, -1):
            values, rest = self._values(field, tokens[:cut]), tokens[cut:]
            is_followed = self._is_sure and later and rest
            if not values or (is_followed and not self._may_end(values, tokens, cut, later[0])):
                continue
            if next(self._fill(later, rest), None) is not None:
                yield from ({field.name: v} | others for v in values for others in self._fill(later, rest))
                return

    def _may_end(self, values: Sequence[Any], tokens: Sequence[str], cut: int, following: Field) -> bool:
        """With no iron key here, `use iron key` is not the iron door and a key. `use key door` is two things."""
        if following not in self._addresses or tokens[cut].casefold() in self._own | _FILLERS:
            return True
        typed = words(" ".join(tokens[:cut]))
        return all(not isinstance(value, Symbol) or {*words(value.kind)} <= {*typed} for value in values)

    def _unsaid(self, field: Field) -> list[dict[str, Any]]:
        """Only a lone verb is sure without its object, and never means the player or the place."""
        scene, kind = self._scene, self._name.kind
        if not field.required:
            return [{}]
        if self._is_sure and self._addresses != [field]:
            return []
        if field not in self._addresses:
            return [{field.name: option} for option in choices_of(field.type).values()]
        templates = {rule.template for rule in scene.rules if issubclass(kind, rule.event)} | {HIDDEN}
        return [
            {field.name: thing}
            for thing in scene.names.near
            if not (self._is_sure and thing in (scene.actor, scene.place))
            if field is not self._addresses[0]
            or any(template is None or scene.world.is_a(thing, template) for template in templates)
        ]

    def _values(self, field: Field, tokens: Sequence[str]) -> Sequence[Any]:
        fillers = self._own | (self._links(field) if self._is_sure else _FILLERS)
        if field in self._addresses:
            things = _things(self._scene, tokens, fillers)
            return [thing for thing in things if not self._is_sure or self._is_meant(thing, field, tokens)]
        follows = field is not self._fields[0]
        is_linked = follows and len(tokens) > 1 and tokens[0].casefold() in LINKS  # as in `ask bo about keys`
        whole = unquoted(" ".join(tokens[1:] if is_linked else tokens))
        return read_values(field.type, whole) or read_values(field.type, without(fillers, tokens))

    def _links(self, field: Field) -> frozenset[str]:
        """The words that can come before a field and leave the meaning as it is."""
        if field is not self._fields[0]:
            return _INTO | {"at", "with"} if self._own & LINKS else LINKS - {"and"}
        # `look at lamp`, but not `take from chest`, `use on door`, or `turn on lamp` for a `TurnOff`.
        return _TOWARDS if self._addresses == [field] and not self._name.missing else frozenset()

    def _is_meant(self, thing: Symbol, field: Field, tokens: Sequence[str]) -> bool:
        scene, typed = self._scene, words(without(self._own | _FILLERS, tokens))
        if typed and type(thing.name) is int and typed[0] == str(thing.name):
            # `take 2 gold` may be an amount. `mark 5` is cell(5) only if nothing but cells has a number.
            others = (id for id in scene.names.near if id not in (scene.actor, scene.place))
            kinds = {id.kind for id in others if type(id.name) is int}
            return len(typed) == 1 and (thing.kind in self._own or kinds == {thing.kind})
        is_target = field is self._fields[0] and tokens[0].casefold() in _INTO - self._own
        record = scene.world.instances.get(thing)
        return not (is_target and record and isinstance(record.where, Carried))  # `drop in bag` drops no bag


def _things(scene: Scene, tokens: Sequence[str], fillers: frozenset[str]) -> list[Symbol]:
    find = scene.names.find
    return find(" ".join(tokens)) or find(without(fillers, tokens))


def _no_reading(scene: Scene, kind: type[Event], tokens: Sequence[str]) -> str:
    fields = fields_of(kind)
    if not fields or any(Symbol not in alternatives(field.type) for field in fields):
        return f"I can't read that. Try: {usage(kind)}"
    if not tokens:
        return NOTHING_FITS
    if len(fields) == 1:
        return _not_here(scene, without(_FILLERS, tokens))
    return f'I don\'t see all of "{" ".join(tokens):.200}" here. Try: {usage(kind)}'


def _not_here(scene: Scene, phrase: str) -> str:
    with suppress(SymbolError):
        if (address := Symbol(phrase)).owner and "(" in phrase:
            hint = suggestion(address.printed, map(str, scene.names.near))
            return f"Here, nothing has the address {address}{hint}"
    return f'There is no "{phrase:.200}" here.'
