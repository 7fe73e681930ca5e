"""Reads a player's words as an event."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum
from itertools import islice
from typing import Any, Literal, get_args, get_origin

import msgspec

from gamestate import GAME, Event, Leave, MessageError, Refused, Symbol, SymbolError
from gamestate.cli.textgame.names import best_matches, direction, unquoted, verb_of, words
from gamestate.cli.textgame.scene import LINKS, MOST_OF_A_KIND, Scene
from gamestate.model.annotations import alternatives
from gamestate.model.message import Field, fields_of
from gamestate.model.suggest import suggestion

_FILLERS = LINKS | {"the", "a", "an", "my", "down", "through"}
_COMPASS = {"n", "ne", "e", "se", "s", "sw", "w", "nw"}
_BOOLS = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}
_NOTHING_FITS = "There is nothing here to do that with."
_LONGEST_NAME = 24  # in words


class Ambiguous(Refused):
    """The words fit several events."""

    def __init__(self, events: Sequence[Event]) -> None:
        super().__init__("Which do you mean?")
        self.events = list(events[:MOST_OF_A_KIND])
        self.has_more = len(events) > MOST_OF_A_KIND


def own_events(scene: Scene) -> list[type[Event]]:
    """The events that are typed by their names."""
    return [kind for kind in scene.rules.events if kind.chosen and kind not in (Leave, Event)]


def own_verbs(scene: Scene) -> list[str]:
    return [" ".join(verb_of(kind)) for kind in own_events(scene)]


def usage(kind: type[Event]) -> str:
    """How an event is typed, as in `use THING on THING`."""
    fields = [(field.name, field.required) for field in fields_of(kind)]
    blanks = [(f"{name} THING" if name in LINKS else name.upper(), required) for name, required in fields]
    return " ".join([*verb_of(kind), *(blank if required else f"[{blank}]" for blank, required in blanks)])


def named_events(scene: Scene, tokens: Sequence[str]) -> list[tuple[type[Event], Sequence[str]]]:
    """The events that a line begins with, each with the rest of the line. A whole name beats a first word."""
    for length in range(min(4, len(tokens)), 0, -1):
        typed = "".join(words(" ".join(tokens[:length])))
        if kinds := [
            kind
            for kind in own_events(scene)
            if "".join(verb_of(kind)) == typed and words(tokens[length - 1])
        ]:
            return [(kind, tokens[length:]) for kind in kinds]
    return [(kind, tokens[1:]) for kind in own_events(scene) if verb_of(kind)[:1] == words(tokens[0])]


def read_event(scene: Scene, named: Sequence[tuple[type[Event], Sequence[str]]]) -> Event:
    """The one event that the words mean. Of several readings, one that the rules would accept wins."""
    readings = (event for kind, rest in named for event in _readings(scene, kind, rest))
    events = list(islice(readings, scene.most_tries + 1))
    if not events:
        raise Refused(_no_reading(scene, *named[0]))
    return _choose(scene, events)


def read_json(scene: Scene, line: str) -> Event:
    """An event in its JSON form, which can hold what words cannot, such as a list."""
    try:
        return scene.rules.read_event(msgspec.json.decode(line))
    except (msgspec.DecodeError, MessageError, RecursionError) as error:
        raise Refused(f"I can't read that event: {error}") from None


def read_way(scene: Scene, phrase: str, implied: str = "") -> Event:
    """The way that a phrase means, by its direction or by where it leads.

    `implied` is the direction meant by no phrase, or by the name of this place: "in", for `enter castle`.
    """
    if scene.place is None:
        raise Refused("You are in no place, so there is nowhere to go.")
    bare = _without_fillers(phrase.split(), _FILLERS)
    dirs = ways_named(scene, phrase) or ways_named(scene, bare) or _ways_to(scene, bare)
    if implied and not dirs and (not bare or scene.place in scene.names.find(bare)):
        return read_way(scene, implied)
    if not bare:
        raise Refused("Go where? Try: go north.")
    # With no such way, the rules still have their say: one may answer a `Leave` that no way backs.
    spelled = (
        direction(bare).upper() if direction(bare) in _COMPASS else bare.lower() if bare.isalpha() else bare
    )
    return _choose(scene, [Leave(scene.place, dir) for dir in dirs or [spelled]])


def is_direction(scene: Scene, phrase: str) -> bool:
    """Whether a line with no verb is a way to go."""
    return direction(phrase) in {*_COMPASS, "u", "d", "in", "out"} or bool(ways_named(scene, phrase))


def ways_named(scene: Scene, phrase: str) -> list[str]:
    dirs = [way.dir for way in scene.world.places[scene.place].ways] if scene.place else []
    exact = [phrase] * (phrase in dirs) or [dir for dir in dirs if dir.casefold() == phrase.casefold()]
    return exact or [dir for dir in dirs if direction(dir) == direction(phrase)]


def find_thing(scene: Scene, tokens: Sequence[str]) -> Symbol:
    """The one thing that some words name."""
    found = _things(scene, tokens, _FILLERS)
    if not found:
        raise Refused(_not_here(scene, _without_fillers(tokens, _FILLERS)))
    if len(found) > 1:
        listed = " or ".join(map(scene.names.label, found[:8]))
        raise Refused(f"Which do you mean: {listed}{' or another' * (len(found) > 8)}?")
    return found[0]


def read_settings(scene: Scene, phrase: str) -> tuple[Symbol, list[str]]:
    """A thing, and the setting named after it or else all that it has. A setting alone is the game's."""
    *before, last = tokens = phrase.split()
    if not before or _things(scene, before, _FILLERS):
        is_whole = bool(before and _things(scene, tokens, _FILLERS))
        address = GAME if not before else find_thing(scene, tokens if is_whole else before)
        names = _askable(scene, address)
        if named := [last] * (last in names) or [
            name for name in names if name.casefold() == last.casefold()
        ]:
            return address, named
        if before and not is_whole:
            raise Refused(f'{address} has no setting "{last:.80}": it has {", ".join(names) or "none"}.')
    address = find_thing(scene, tokens)
    return address, _askable(scene, address)


def _askable(scene: Scene, address: Symbol) -> list[str]:
    return list(
        dict.fromkeys([*scene.world[address].settings, *["where"] * (address in scene.world.instances)])
    )


def _ways_to(scene: Scene, phrase: str) -> list[str]:
    world = scene.world
    ways = [way for way in world.places[scene.place].ways if way.to in world] if scene.place else []
    if typed := set(words(phrase)):
        targets = best_matches(phrase, {way.to: world[way.to].template for way in ways})
        return [way.dir for way in ways if way.to in targets or typed <= set(words(way.dir))]
    return []


def _choose(scene: Scene, events: Sequence[Event]) -> Event:
    if len(events) > scene.most_tries:
        raise Ambiguous(events)
    distinct = list({repr(event): event for event in events}.values())
    if len(distinct) == 1:
        return distinct[0]
    refusals = [scene.refusal(event) for event in distinct]
    allowed = [event for event, refusal in zip(distinct, refusals, strict=True) if refusal is None]
    if len(allowed) > 1:
        raise Ambiguous(allowed)
    if not allowed:
        reasons = list(dict.fromkeys(map(str, refusals)))
        raise Refused(" ".join(reasons) if len(reasons) < 3 else _NOTHING_FITS)
    return allowed[0]


def _readings(scene: Scene, kind: type[Event], tokens: Sequence[str]) -> Iterator[Event]:
    fields = fields_of(kind)
    fillers = _FILLERS | {*verb_of(kind)[1:], *(field.name for field in fields[1:])}

    def fill(rest: Sequence[Field], tokens: Sequence[str]) -> Iterator[dict[str, Any]]:
        if not rest:
            yield from [{}] * all(token.casefold() in fillers for token in tokens)
            return
        field = rest[0]
        if not tokens:
            options = _unsaid(scene, kind, field)
            yield from (given | others for given in options for others in fill(rest[1:], tokens))
            return
        # A field takes as many words as it can, so that `use red key` is not read as two things.
        for cut in range(min(len(tokens), _LONGEST_NAME) if rest[1:] else len(tokens), 0, -1):
            values = _values(scene, field, tokens[:cut], fillers, follows=field is not fields[0])
            if values and next(fill(rest[1:], tokens[cut:]), None) is not None:
                yield from (
                    {field.name: v} | others for v in values for others in fill(rest[1:], tokens[cut:])
                )
                return

    for values in fill(fields, tokens):
        with suppress(MessageError):
            yield kind(**values)


def _unsaid(scene: Scene, kind: type[Event], field: Field) -> list[dict[str, Any]]:
    if not field.required:
        return [{}]
    if Symbol not in alternatives(field.type):
        return [{field.name: option} for option in _choices(field.type).values()]
    templates = {rule.template for rule in scene.rules if issubclass(kind, rule.event)}
    is_subject = field == next(other for other in fields_of(kind) if Symbol in alternatives(other.type))
    return [
        {field.name: thing}
        for thing in scene.names.near
        if not is_subject
        or any(template is None or scene.world.is_a(thing, template) for template in templates)
    ]


def _values(
    scene: Scene, field: Field, tokens: Sequence[str], fillers: frozenset[str], follows: bool
) -> Sequence[Any]:
    if Symbol in alternatives(field.type):
        return _things(scene, tokens, fillers)
    is_linked = follows and len(tokens) > 1 and tokens[0].casefold() in LINKS  # as in `ask bo about keys`
    whole, bare = unquoted(" ".join(tokens[is_linked:])), _without_fillers(tokens, fillers)
    choices = _choices(field.type)
    for text in (whole, bare):
        if (key := direction(text)) in choices:
            return [choices[key]]
        with suppress(msgspec.ValidationError, TypeError):
            return [msgspec.convert(text, field.type, strict=False)]
    return []


def _choices(annotation: Any) -> dict[str, Any]:
    choices: dict[str, Any] = {}
    for option in alternatives(annotation):
        if get_origin(option) is Literal:
            choices |= {str(value): value for value in get_args(option)}
        elif isinstance(option, type) and issubclass(option, Enum):
            choices |= {str(name): member for member in option for name in (member.value, member.name)}
        elif option is bool:
            choices |= _BOOLS
    return {direction(name): value for name, value in choices.items()}


def _things(scene: Scene, tokens: Sequence[str], fillers: frozenset[str]) -> list[Symbol]:
    find = scene.names.find
    return find(" ".join(tokens)) or find(_without_fillers(tokens, fillers))


def _without_fillers(tokens: Sequence[str], fillers: frozenset[str]) -> str:
    """The words, from the first that means something."""
    start = next((index for index, token in enumerate(tokens) if token.casefold() not in fillers), 0)
    return " ".join(tokens[start:])


def _no_reading(scene: Scene, kind: type[Event], tokens: Sequence[str]) -> str:
    fields = fields_of(kind)
    if not fields or any(Symbol not in alternatives(field.type) for field in fields):
        return f"I can't read that. Try: {usage(kind)}"
    if not tokens:
        return _NOTHING_FITS
    if len(fields) == 1:
        return _not_here(scene, _without_fillers(tokens, _FILLERS))
    return f'I don\'t see all of "{" ".join(tokens):.200}" here. Try: {usage(kind)}'


def _not_here(scene: Scene, phrase: str) -> str:
    with suppress(SymbolError):
        if (address := Symbol(phrase)).owner and "(" in phrase:
            hint = suggestion(address.printed, map(str, scene.names.near))
            return f"Here, nothing has the address {address}{hint}"
    return f'There is no "{phrase:.200}" here.'
