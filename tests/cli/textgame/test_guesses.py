"""`play` makes no move that the words did not ask for."""

import io
from contextlib import redirect_stdout
from enum import Enum
from typing import Literal, NamedTuple
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple

from examples.adventure import game as adventure
from examples.roguelike import game as roguelike
from examples.sokoban import game as sokoban
from gamestate import Carried, Event, Go, Leave, Refused, Rules, Store, Symbol, WorldBuilder, dressup
from gamestate.cli.textgame.session import Session
from gamestate.tools.display.phrases import verb_of, words
from tests import noughts
from tests.cli.running import D4, E4, ROOM
from tests.dressup.dungeons import imported_dungeon

DRESSUP = dressup.default_world()
COMPASS = {"north": "N", "east": "E", "south": "S", "west": "W", "northeast": "NE", "southwest": "SW"}
DIRECTIONS = COMPASS | {"up": "u", "down": "d", "left": "l", "right": "r", "in": "in", "out": "out"}


def played(world, rules, *lines, actor=None):
    """The events that some lines play."""
    store = Store(world, rules)
    session = Session(store, Mock(), actor)
    with redirect_stdout(io.StringIO()):
        for line in lines:
            session.answer(line)
    assert not session.is_over
    return [store.entry(step + 1).event for step in range(store.position)]


def test_a_direction_takes_only_the_way_of_that_name_from_any_place():
    wide = dressup.grid_world(24, 3)  # which has the columns L, N, R, S, U and W
    worlds = [DRESSUP.apply(Go(place)) for place in DRESSUP.places]
    worlds += [wide.apply(Go(place)) for place in wide.places if str(place.name).endswith("1")]
    for world in worlds:
        ways = [event for event in dressup.rules.available(world) if type(event) is Leave]
        for word, short in DIRECTIONS.items():
            meant = [event for event in ways if event.dir in (word, short)]
            assert played(world, dressup.rules, f"go {word}") == meant, (world.friend.at, word)


@pytest.mark.parametrize(
    ("place", "line"),
    [
        *[("world(start)(square(C1))", line) for line in ("d", "climb down", "go to the down", "go down 1")],
        *[
            (D4, line)
            for line in ("go east 3", "go e 3", "go 3 e", "go 5", "go c", "n e", "north, east", "n;e")
        ],
        *[(D4, line) for line in ("leave castle", "go from castle", "go with castle", "exit forest")],
        *[(ROOM(1), line) for line in ("leave room 3", "go 3", "leave trap", "quit room")],
        *[(ROOM(3), line) for line in ("pull lever down", "pull from lever l", "wait 1,5s")],
    ],
)
def test_words_that_only_resemble_a_move_play_nothing(place, line):
    assert played(DRESSUP.apply(Go(place)), dressup.rules, line) == []


def test_entering_or_leaving_by_name_means_this_place_before_its_neighbour():
    b = WorldBuilder()
    here, beside, hall = (b.place(name, "castle") for name in ("a", "b", "a(hall)"))
    b.way(here, "E", beside), b.way(here, "in", hall, back="out")
    b.play_as(b.make("person", at=here))
    assert [event.dir for event in played(b.build(), Rules(), "enter castle", "leave castle")] == [
        "in",
        "out",
    ]
    assert played(DRESSUP.apply(Go(ROOM(1))), dressup.rules, "leave castle") == [Leave(ROOM(1), "out")]
    assert played(DRESSUP, dressup.rules, "enter castle") == [Leave(D4, "E")]


class Side(Enum):
    A = "b"
    B = "a"


class Point(NamedTuple):
    x: int
    y: int


def _event(name, **fields):
    return type(name, (Event,), {"__annotations__": fields})


class Wait(Event):
    turns: int = 1


EVENTS = [
    Wait,
    *map(_event, ("GiveUp", "LogOut", "LookAround", "DownTools", "Climb")),
    *(_event(name, thing=Symbol) for name in ("Take", "Drop", "Hit", "Pull", "TurnOn", "TurnOff", "BlowOut")),
    _event("Put", thing=Symbol, on=Symbol),
    _event("BalanceOn", base=Symbol, thing=Symbol),
    _event("OpenChest", chest=Symbol),
    _event("OpenDoor", door=Symbol),
    _event("Sing", note=Literal["C", "C#", "a", "A", 15]),
    _event("Back", side=Side),
    _event("Aim", at=tuple[int, int]),
    _event("Draw", start=Point, end=Point),
    _event("Dial", digits=list[int]),
]
LENIENT = Rules()


def accept(world, g, e):
    if type(e).__name__ == "TurnOn" or (type(e).__name__ == "Hit" and e.thing != g.actor):
        raise Refused("No.")
    if type(e).__name__ == "Put" and not world.is_a(e.on, "key"):
        raise Refused("Not there.")
    return []


for kind in EVENTS:
    LENIENT.on(kind)(accept)


def _shed():
    b = WorldBuilder()
    shed, yard = b.place("shed", "room"), b.place("yard", "room")
    for label in ("A", "D", "left", "map", "map sea", "door 12"):
        b.way(shed, label, yard)
    for template in ("lamp", "chest", "door(iron)", "key(brass)", "gold", "gold"):
        b.make(template, at=shed)
    b.make("lever", at=shed, name="D")
    b.play_as(me := b.make("person", at=shed, name="me"))
    b.make("bag", at=Carried(me))
    return b.build()


SHED = _shed()


@pytest.mark.parametrize(
    "line",
    [
        *("give", "log", "look", "down", "l", "map", "go door 1 2", "climb down"),
        *("turn on lamp", "turn lamp on", "turn lamp", "blow on lamp", "pull lever down"),
        *("take from chest", "hit with me", "drop in bag", "put on key", "put down lamp"),
        *("put lamp under key", "put lamp and key", "put lamp from key", "put iron key", "put lamp"),
        *("hit", "take 2", "take 2 gold", "sing 1.5", "sing c flat", "aim 1", "aim 1 2 3"),
    ],
)
def test_a_game_that_accepts_nearly_anything_is_not_played_on_a_guess(line):
    assert played(SHED, LENIENT, line) == []


@pytest.mark.parametrize(
    ("lines", "event"),
    [
        (["give up"], "GiveUp()"),
        (["give", "1"], "GiveUp()"),
        (["take from chest", "1"], "Take(shed(chest(1)))"),
        (["put lamp", "1"], "Put(shed(lamp(1)), shed(key(1)))"),
        (["put lamp onto the key"], "Put(shed(lamp(1)), shed(key(1)))"),
        (["balance lamp on chest"], "BalanceOn(shed(chest(1)), shed(lamp(1)))"),
        (["balance on chest lamp"], "BalanceOn(shed(chest(1)), shed(lamp(1)))"),
        *[([line], "OpenChest(shed(chest(1)))") for line in ("open chest 1", "open chest(1)")],
        (["turn lamp off"], "TurnOff(shed(lamp(1)))"),
        (["pull down lever"], "Pull(shed(lever(D)))"),
        (["take gold 2"], "Take(shed(gold(2)))"),
        (["go map"], "Leave(shed, 'map')"),
        (["map sea"], "Leave(shed, 'map sea')"),
        (["wait 3"], "Wait(3)"),
        (["/wait 1,500"], "Tick(1500)"),
        *[([f"sing {note}"], f"Sing({note!r})") for note in ("C", "C#", "a", "A")],
        (["back a"], "Back(Side.A)"),
        *[([f"aim {cell}"], "Aim((3, -4))") for cell in ("3 -4", "3,-4", "(3, -4)")],
        (["draw 1,2 to 3,4"], "Draw(Point(x=1, y=2), Point(x=3, y=4))"),
        (["dial 9 1 1"], "Dial([9, 1, 1])"),
    ],
)
def test_plain_words_and_confirmed_guesses_are_played(lines, event):
    assert list(map(str, played(SHED, LENIENT, *lines))) == [event]


def test_a_number_names_a_thing_where_only_one_kind_has_numbers():
    events = played(noughts.new_world(), noughts.rules, "mark 5", actor=noughts.PLAYERS["X"])
    assert events == [noughts.Mark(noughts.CELLS[4])]


GAMES = [
    *((DRESSUP.apply(Go(place)), dressup.rules) for place in (D4, E4, ROOM(1), ROOM(3))),
    (adventure.new_world(1).apply(Go("house(cellar)")), adventure.rules),
    (roguelike.new_world(1), roguelike.rules),
    (sokoban.new_world(), sokoban.rules),
    (SHED, LENIENT),
]
VERBS = [
    "go",
    "enter",
    "leave",
    "take",
    "drop",
    "use",
    "put",
    "pull",
    "turn",
    "walk",
    "unlatch",
    "fall",
    "rest",
]
OTHERS = [*DIRECTIONS, "1", "2", "3", "e", "d", "from", "under", "and", "off", "on", "not"]
OTHERS += ["castle", "room", "door", "lever", "chest", "key", "lamp", "gold", "hall", "goal", "iron"]


def true_words(world, event):
    """The words of an event, and of the things and places that it names."""
    named = [value for value in astuple(event) if isinstance(value, Symbol)]
    if type(event) is Leave:
        named.append(world.way(event.place, event.dir).to)
    texts = [repr(event), *verb_of(type(event)), *(f"{id} {world[id].template}" for id in named)]
    found = {*words(" ".join(texts))}
    spelled = {word for word, short in DIRECTIONS.items() if short in astuple(event)}
    if type(event) in (Leave, roguelike.Walk) and len(diagonal := astuple(event)[-1]) == 2:
        spelled |= {word for word, short in COMPASS.items() if short in diagonal}
    return found | spelled | {word for word in ("left", "right") if word[0] in found}


@settings(max_examples=600, deadline=None)
@given(st.sampled_from(GAMES), st.sampled_from(VERBS), st.lists(st.sampled_from(OTHERS), max_size=3))
def test_every_word_of_a_line_that_plays_is_true_of_the_move(game, verb, rest):
    world, rules = game
    meaningful = {*rest[:-1]} - {"on", "in", "down"} | {*rest[-1:]}  # but for `fall down pit`
    for event in played(world, rules, " ".join([verb, *rest])):
        assert meaningful <= true_words(world, event)


def test_leaving_a_place_does_not_enter_it():
    outside = DRESSUP.apply(Go("world(start)(square(E2))"))
    assert played(outside, dressup.rules, "leave house 1") == []
    assert [event.dir for event in played(outside, dressup.rules, "leave ladder 1")] == ["ladder 1"]


def test_a_dungeon_is_played_in_the_words_of_its_plates_chests_and_treasures():
    lines = [
        *("go passage", "e", "step on plate", "e", "pick rock up", "put the rock on the plate", "e"),
        *("open chest", "put gems on plate", "e", "open the chest", "put down crown", "pick up crown"),
        *("step on plate 1", "go castle"),
    ]
    world = imported_dungeon().apply(Go("world(start)(square(A1))"))
    assert len(played(world, dressup.rules, *lines)) == len(lines)
