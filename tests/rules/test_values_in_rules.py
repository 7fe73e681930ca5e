"""A field's list, dict, set, grid or dataclass is ordinary Python inside a rule."""

import collections
import copy
import dataclasses
import enum
import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from typing import Any

import pytest

import gamestate as gs
from gamestate import Emit, Event, Grid, Refused, RuleError, Rules, SettingError, Template


class Suit(enum.Enum):
    HEARTS, SPADES, CLUBS, DIAMONDS = "h", "s", "c", "d"


@dataclass
class Card:
    up: bool = False
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Sleeve:
    cards: list[Card]


@dataclass(frozen=True, eq=False)
class Chip:
    worth: int


class Table(Template):
    deck: list[Card] = [Card()]
    hand: list[Card] = []
    top: Card = Card()
    sleeve: Sleeve = Sleeve([Card()])
    pair: tuple[list[int], int] = ([1], 2)
    piles: dict[str, list[int]] = {"blue": [1]}
    counts: dict[str, int] = {}
    log: list[str] = ["a"]
    words: set[str] = set("abcdefgh")
    suits: frozenset[Suit] = frozenset(Suit)
    chips: list[Chip] = []
    cloth: Grid = Grid([[0]])
    anything: Any = {"a": [1]}


class Bar(Table):
    stools: int = 3


class Play(Event):
    code: str = ""
    table: Any = None


ROOM = gs.Symbol("room")
ONE, TWO = ROOM.child("table", 1), ROOM.child("table", 2)
rules = Rules()


@rules.on(Play)
def play(world, g, e):
    names = {"t": g.get(ONE, Table), "u": g.get(TWO, Table), "world": world, "g": g, "e": e}
    exec(e.code, vars(collections) | globals() | names | {"do": lambda code: g.do(Emit(Play(code)))})
    return []


def refused(do, code):
    with pytest.raises(Refused):
        do(f"{code}; raise Refused('No.')")


def casino():
    builder = gs.WorldBuilder(seed=1)
    builder.template(Bar)
    builder.place(ROOM, "room")
    builder.make(Table(), at=ROOM), builder.make(Table(), at=ROOM)
    return builder.build()


WORLD = casino()
READS = [
    "pass",
    "g.world",
    "g.all(Table, log=len)",
    "do('t.hand, t.words, t.piles, g.world')",
    'refused(do, \'t.hand.clear(); t.piles.clear(); t.words.add("z"); t.top.notes.append("z"); t.log = []\')',
    "g.do(gs.Retemplate(ONE, Bar))",
    "g.do(gs.Define('lamp'), gs.Move(ONE, gs.SetAside()))",
]


def after(code, id=ONE):
    return gs.loads(gs.dumps(rules.step(WORLD, Play(code)).after)).get(id, Table)


@pytest.mark.parametrize("read", READS)
@pytest.mark.parametrize(
    ("start", "edit", "name", "expected"),
    [
        ("pile = t.piles['red'] = []", "pile.append(7)", "piles", {"blue": [1], "red": [7]}),
        ("card = t.deck.pop(); t.hand.append(card)", "card.up = True", "hand", [Card(True)]),
        ("card = t.top = Card()", "card.notes.append('a')", "top", Card(notes=["a"])),
        ("notes = t.top.notes", "notes.append('a')", "top", Card(notes=["a"])),
        ("t.top = u.top", "u.top.up = True", "top", Card(True)),
        ("t.hand = [Card()] * 2", "t.hand[0].up = True", "hand", [Card(True)] * 2),
        ("add = t.log.append", "add('b')", "log", ["a", "b"]),
        ("piles = iter(t.piles.values())", "next(piles).clear()", "piles", {"blue": []}),
        ("card = t.sleeve.cards[0]", "card.up = True", "sleeve", Sleeve([Card(True)])),
        ("numbers = t.pair[0]", "numbers.append(3)", "pair", ([1, 3], 2)),
        ("numbers = t.anything['a']", "numbers.append(2)", "anything", {"a": [1, 2]}),
        ("words = t.words = set()", "words.add('a')", "words", {"a"}),
        ("mine = t.words = set(); words = t.words; del mine", "words.add('a')", "words", {"a"}),
        (
            "mine = t.words = set(); u.anything = [t.words]; del mine",
            "u.anything[0].add('a')",
            "words",
            {"a"},
        ),
        ("cloth = t.cloth = Grid([[1]])", "cloth[0, 0] = 2", "cloth", Grid([[2]])),
        ("counts = t.counts = Counter('a')", "counts.update('ab')", "counts", {"a": 2, "b": 1}),
        ("counts = t.counts = OrderedDict(a=1, b=2)", "counts.popitem(False)", "counts", {"b": 2}),
        ("piles = t.piles = defaultdict(list)", "piles['a'].append(1)", "piles", {"a": [1]}),
    ],
)
def test_an_edit_through_another_name_lands_whatever_happens_in_between(start, read, edit, name, expected):
    if "iter(" in start and read.startswith("refused"):
        read = read.replace("t.piles.clear(); ", "")
    assert getattr(after(f"{start}; {read}; {edit}"), name) == expected


@pytest.mark.parametrize("read", READS)
def test_an_item_that_is_equal_only_to_itself_can_be_found_again(read):
    assert (
        len(
            after(
                f"t.chips = [Chip(1), Chip(1)]; g.world; chip = t.chips[1]; {read}; t.chips.remove(chip)"
            ).chips
        )
        == 1
    )


@pytest.mark.parametrize("old", [[], ["a"], ["gold", "ring"]])
@pytest.mark.parametrize(
    "replace",
    ["t.log = []", "do('t.log = []')", "g.do(gs.Set(ONE, 'log', []))", "g.do(gs.Unset(ONE, 'log'))"],
)
def test_a_list_that_was_read_keeps_its_items_when_its_field_is_replaced(old, replace):
    code = f"t.log = {old}; loot = t.log; {replace}; u.log = loot + []; loot.append('b')"
    assert after(code, TWO).log == old and "b" not in after(code).log


@pytest.mark.parametrize("command", [gs.Set(ONE, "hand", []), gs.Unset(ONE, "hand")])
def test_a_command_replaces_a_list_in_a_rule_that_is_tested_alone(command):
    g = gs.Globals(WORLD)
    hand = g.get(ONE, Table).hand
    g.do(command)
    hand.append(Card())
    assert g.world.get(ONE, Table).hand == []


EDITS = {
    "deck": "X.deck[0].up = True",
    "top": "X.top.notes.append('a')",
    "sleeve": "X.sleeve.cards[0].up = True",
    "pair": "X.pair[0].append(1)",
    "piles": "X.piles['blue'].append(1)",
    "words": "X.words.add('z')",
    "cloth": "X.cloth[0, 0] = 1",
    "anything": "X.anything['a'].clear()",
}


@pytest.mark.parametrize("name", ["deck", "piles", "words", "cloth", "anything"])
@pytest.mark.parametrize(
    "copying",
    ["u.N = t.N; x = u", "x = g.make(Table(N=t.N), at=ROOM)", "x = Table(N=t.N)", "x = copy.copy(t)"],
)
def test_another_fields_collection_is_copied(name, copying):
    code = f"{copying.replace('N', name)}; {EDITS[name].replace('X', 'x')}; assert x.{name} != t.{name}"
    assert after(code) == Table()


@pytest.mark.parametrize("name", EDITS)
def test_a_read_only_value_is_copied(name):
    edit = EDITS[name].replace("X", "t")
    assert after(f"t.{name} = world.get(TWO, Table).{name}; {edit}") == after(edit) != Table()


@pytest.mark.parametrize("name", EDITS)
def test_make_copies(name):
    code = f"mine = Table(); kept = Kept({name}=mine.{name}); made = g.make(mine, at=ROOM); {EDITS[name]}"
    world = rules.step(WORLD, Play(code.replace("X", "kept"))).after
    assert world.all(Table)[2] == Table()


class Kept:
    def __init__(self, **values):
        vars(self).update(values)


@pytest.mark.parametrize("name", EDITS)
def test_a_failed_do_undoes_an_edit_in_place(name):
    edit = EDITS[name].replace("X", "t")
    for start in (f"held = t.{name}", f"held = t.{name} = copy.deepcopy(t.{name})"):
        code = f"{start}; refused(do, {edit!r}); assert held == t.{name} == Table.{name}"
        assert after(code) == Table()


@pytest.mark.parametrize("name", EDITS)
def test_what_a_world_or_an_event_gives_is_read_only(name):
    class Show(Event):
        __annotations__ = {name: Table.__annotations__[name]}

    shown = Show(mine := copy.deepcopy(getattr(Table, name)))
    for holder in (WORLD.get(ONE, Table), WORLD.all(Table)[0], shown, Table):
        with pytest.raises(SettingError, match="read-only"):
            exec(EDITS[name], {"X": holder})
    exec(EDITS[name], {"X": Kept(**{name: mine})})
    assert getattr(shown, name) == getattr(Table, name) != mine


def test_a_dataclass_from_a_world_stays_read_only_while_many_others_come_and_go():
    kept, mine = WORLD.get(ONE, Table).top, []
    for _ in range(2000):
        assert not WORLD.get(ONE, Table).top.up
        mine.append(Card())
    for card in mine:
        card.up = True
    with pytest.raises(SettingError, match="read-only"):
        kept.up = True


def test_one_id_gives_one_object_in_all_the_rules_of_a_step():
    seen, counting = [], Rules()

    @counting.on(Play)
    def note(world, g, e):
        seen.append(g.all(Table)[0] if e.code else g.get(ONE, Table))
        if e.code:
            return []
        g.do(Emit(Play("nested")))
        return [Emit(Play("returned"))]

    counting.step(WORLD, Play())
    assert seen[0] is seen[1] is seen[2]


def test_values_are_of_the_built_in_types():
    for table in (WORLD.get(ONE, Table), gs.Globals(WORLD).get(ONE, Table), Table()):
        assert json.dumps(
            [table.piles, table.log, table.pair, table.anything, dataclasses.asdict(table.top)]
        ) == ('[{"blue": [1]}, ["a"], [[1], 2], {"a": [1]}, {"up": false, "notes": []}]')
        assert isinstance(table.log, list) and isinstance(table.piles, dict) and type(table.top) is Card
        assert isinstance(table.words, set) and isinstance(table.suits, frozenset)
    assert type(table.log) is list and type(table.piles) is dict


def orders():
    """How each kind of set iterates, and the results of its operators."""
    g, other = gs.Globals(WORLD), set("fghijk")
    table, event = g.get(TWO, Table), Play(table={"key": set("abcdefgh")})
    table.words = mine = set("abcdefgh")
    read = [WORLD.get(ONE, Table), g.get(ONE, Table), table]
    sets = [*(each.words for each in read), WORLD.setting(ONE, "words"), event.table["key"]]
    results = [
        [s, s | other, other | s, s & other, other - s, s ^ other, s.union(other), s.copy(), copy.copy(s)]
        for s in sets
    ]
    suits = [[each.suits, each.suits - {Suit.CLUBS}, each.suits.copy()] for each in read]
    return (
        len(mine),
        [list(s) for group in results for s in group],
        [list(s) for group in suits for s in group],
    )


def test_sets_iterate_in_sorted_order_under_any_hash_seed():
    _, words, suits = orders()
    assert all(s == sorted(s) for s in words) and all(s == sorted(s, key=lambda x: x.value) for s in suits)
    for seed in "12":
        command = [sys.executable, "-c", f"from {__name__} import orders; print(orders())"]
        printed = subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}, text=True)
        assert printed.strip() == str(orders())


@pytest.mark.parametrize("operator", "|&-^")
@pytest.mark.parametrize(
    "other", ["u.words", "g.world.setting(TWO, 'words')", "g.world.get(TWO, Table).words"]
)
def test_a_set_operator_changes_a_fields_set_in_place(operator, other):
    code = f"mine = u.words = set('az'); words = t.words; words {operator}= {other}"
    assert after(code).words == eval(f"set('abcdefgh') {operator} set('az')")


def test_a_wrong_item_is_named_by_the_end_of_its_rule():
    words = r"table\(1\)\): the setting 'deck'\[0\]\['notes'\]\[0\] takes str, not int 7"
    for ending in ("pass", "g.world", "do('')"):
        with pytest.raises(RuleError, match=words):
            after(f"t.deck[0].notes.append(7); {ending}")
    assert after("t.log.append(7); t.log.pop()") == Table()


@pytest.mark.parametrize(
    "code", ["t.anything['a'].append(t.anything)", "t.top.colour = 'red'", "del t.top.notes"]
)
def test_an_edit_that_could_not_be_saved_is_refused(code):
    with pytest.raises(RuleError, match=r"table\(1\)\): the setting '(anything|top)'"):
        after(code)


@pytest.mark.parametrize("code", ["t.log, t.deck[0].up, t.words", "t.log.append('b'); t.log.pop()"])
def test_a_value_that_ends_as_it_began_is_not_written(code):
    step = rules.step(WORLD, Play(code))
    assert step.commands == [] and step.after == WORLD


def test_a_write_that_changes_no_value_is_bookkeeping():
    changes = rules.step(WORLD, Play("t.log = ['a']; t.top = Card(); u.log = ['b']")).changes
    assert [(change.address, change.is_bookkeeping) for change in changes] == [
        (ONE, True),
        (ONE, True),
        (TWO, False),
    ]


def test_history_has_events_and_commands_as_they_were_when_they_ran():
    changing = Rules()

    @changing.on(Play)
    def change(world, g, e):
        log, settings, path = ["x"], {"piles": {"a": [1]}}, [1]
        if e.code:
            return []
        g.do(gs.Set(ONE, "log", log), gs.Make(Table, ROOM, settings), Emit(Play("inner", path)))
        log.clear(), settings["piles"]["a"].clear(), path.clear()
        return []

    store, given = gs.Store(WORLD, changing), [1, 2]
    step = store.dispatch(Play("", given))
    given.clear()
    expected = [
        gs.Set(ONE, "log", ["x"]),
        gs.Make(Table, ROOM, {"piles": {"a": [1]}}),
        Emit(Play("inner", [1])),
    ]
    assert step.commands == store.entry(1).commands == expected
    assert store.entry(1).event.table == [1, 2] and gs.replay(store.trace(), changing) is None
