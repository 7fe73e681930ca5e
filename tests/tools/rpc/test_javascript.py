"""The example's five rules are held equal to the Python ones."""

import shutil
from itertools import product
from pathlib import Path

import pytest

from gamestate import Go, Leave, Make, Pull, Retemplate, RuleError, Set, SetWay, Symbol, dressup
from gamestate.dressup.vocabulary import EXITS
from gamestate.tools import LoadError, Reloader, compare, load_game, sources
from gamestate.tools.rpc.child import Child
from migrations.dressup import import_save
from tests.legacy.saves import cell, passage, plate, save, thing
from tests.legacy.saves import world as old_world

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")

EXAMPLE = Path(__file__).parents[3] / "examples/javascript"
START = dressup.default_world()
HERE = START.friend.at
CASTLE = Symbol("world(start)(square(E4))(castle(N))")
TRAP = CASTLE.child("room", 3)


@pytest.fixture(scope="module")
def javascript():
    return load_game(EXAMPLE / "rules.js").rules


@pytest.fixture
def copy(folder):
    return Path(shutil.copytree(EXAMPLE, folder / "copy"))


def edit(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")


def with_levers(world):
    doors = [HERE.child("trapdoor", number) for number in (1, 2, 3)]
    return world.apply(
        *(Make("trapdoor", HERE, {"boulder": door.name == 2}) for door in doors),
        Make("lever", HERE, {"works": doors[:2]}),
        Make("lever", HERE, {"works": doors[1:], "does": "boulder", "rock": ""}),
        Make("lever", HERE, {"works": [str(doors[0])]}),
    )


def agree(javascript, world, budget):
    found = compare(dressup.rules, javascript, world, budget=budget)
    assert found.equal, (found, found.a, found.b)
    assert not found.failed
    return found


def test_all_five_agree_over_the_default_world_with_levers_placed(javascript):
    found = agree(javascript, with_levers(START), 500)
    assert found.unreached == ["put_on", "step_off", "step_on"] and found.cases > 2000
    assert sources(javascript).keys() == {rule.name for rule in dressup.rules}
    in_javascript = {
        name for name, source in sources(javascript).items() if source.text.startswith("function ")
    }
    assert in_javascript == {"trap_room", "tree_room", "square", "world", "castle"}


@pytest.mark.parametrize(
    ("wiring", "tone", "there"),
    [*product(dressup.Wiring, ["surprise"], [True]), ("normal", "#123456", False)],
)
def test_they_agree_in_a_trap_room_however_it_is_set(javascript, wiring, tone, there):
    settings = [Set(TRAP, "wiring", wiring), Set(TRAP, "boulder_tone", tone)]
    agree(javascript, START.apply(Go(TRAP), *settings, Set(TRAP.child("pit", 1), "there", there)), 40)


@pytest.mark.parametrize("style", EXITS)
def test_they_agree_on_every_way_out_of_every_style_of_room(javascript, style):
    for number, out in product((1, 4), ("auto", "out", "none", 1, 3, 99)):
        room = CASTLE.child("room", number)
        restyled = Retemplate(room, f"place(castleroom)(style({style}))")
        agree(javascript, START.apply(Go(room), restyled, Set(room, "out", out)), 1)


def test_they_agree_on_plates_and_on_castle_rooms_that_are_on_the_map(javascript):
    gate = plate(opens="E"), thing("rock")
    cells = {
        "0,0": cell("forest", things=gate),
        "1,0": cell("castle"),
        "2,0": cell("castleroom", castleRoom=4),
    }
    world = import_save(save(old_world(cells), settings={"castleLeverL_3N": False})).world
    assert "step_off" not in agree(javascript, world, 60).unreached
    agree(javascript, world.apply(Go("world(start)(square(B1))(castle(N))(room(3))")), 10)


def test_they_agree_on_one_way_streets_cliffs_and_links(javascript):
    grid = dressup.grid_world(3, 3)
    a1, b1, b2, c3 = (f"world(start)(square({name}))" for name in ("A1", "B1", "B2", "C3"))
    odd = [
        SetWay(a1, "SE", None),
        SetWay(b1, "N", c3),
        SetWay(c3, "E", "void"),
        Retemplate(b2, "place(waterfall)"),
    ]
    assert agree(javascript, grid.apply(*odd), 100).complete


@pytest.mark.parametrize(
    ("file", "old", "new", "length"),
    [
        ("trap_room.js", "Swing(pit.id, !red.up)", "Swing(pit.id, true)", 5),
        ("tree_room.js", "s.hatch.shut)", "!s.hatch.shut)", 3),
        ("castle.js", 'name === "1"', 'name === "2"', 5),
    ],
)
def test_a_planted_bug_is_found_by_the_shortest_trace(copy, file, old, new, length):
    edit(copy / "rooms" / file, old, new)
    found = compare(dressup.rules, load_game(copy / "rules.js").rules, START)
    assert (len(found), found.shortest, found.a.rule) == (length, True, file.removesuffix(".js"))


def test_a_move_sends_as_much_in_a_big_world_as_in_a_small_one(javascript, monkeypatch):
    def traffic(size):
        world = dressup.grid_world(size, size)
        sent.clear()
        javascript.step(world, Leave(world.friend.at, "E"))
        return len(sent), sum(sent)

    sent, exchange = [], Child.exchange
    monkeypatch.setattr(Child, "exchange", lambda *args: sent.append(len(args[1])) or exchange(*args))
    (small_lines, small_bytes), (big_lines, big_bytes) = traffic(5), traffic(64)
    assert big_lines == small_lines and big_bytes < 1.2 * small_bytes


def test_one_rule_can_be_picked_by_name():
    found = sources(load_game(f"{EXAMPLE / 'rules.js'}:castle").rules)
    assert [name for name, source in found.items() if source.file.endswith(".js")] == ["castle"]


LATER_RULES = """
const { Refused, serve } = require("./host.js");
const { Emit, Go, SetTo, symbol } = require("./model.js");
const Unset = (id, name) => ({ type: "Unset", id, name });
const getOff = (g) => (g.setting(g.actor, "on_plate") ? [Emit({ type: "StepOff" })] : []);
const weigh = (place) => Emit({ type: "Weigh", place });

serve("gamestate.dressup", {
  step_off: (s, g) => [Unset(g.actor, "on_plate"), weigh(s.places[g.actor])],
  pick_up(s, g, e) {
    const move = { type: "Move", id: e.thing, where: { type: "Carried", by: g.actor } };
    return [...getOff(g), move, ...(s.plates.length ? [weigh(s.here)] : [])];
  },
  go_back(s, g) {
    const trips = s.trips[g.actor] ?? [];
    if (!trips.length) throw new Refused("There is no trip to go back along from here.");
    const [start] = trips.pop();
    const earlier = trips.map((trip) => trip.map(symbol));
    const noted = earlier.length ? SetTo(g.actor, "trips", earlier) : Unset(g.actor, "trips");
    const visit = Emit({ type: "Visit", place: start });
    return [...getOff(g), noted, Unset(g.actor, "from_square"), visit, Go(start)];
  },
});
"""


def test_later_rules_can_be_written_from_their_views_too(copy):
    (copy / "later.js").write_text(LATER_RULES, encoding="utf-8")
    cells = {
        "0,0": cell("forest", things=[passage(to="desert")]),
        "2,0": cell("desert", things=[passage(to="sea"), thing("rock"), plate()]),
        "4,0": cell("sea"),
    }
    found = agree(load_game(copy / "later.js").rules, import_save(save(old_world(cells))).world, 60)
    assert not {"step_off", "pick_up", "go_back"} & set(found.unreached)


def test_a_save_is_reloaded_and_a_bad_one_names_its_line(copy):
    reloader, file = Reloader(copy / "rules.js"), copy / "rooms/world.js"
    east = Leave(HERE, "E")
    edit(file, "Go(to)];", '{ type: "Say", text: (console.log("é"), "é") }];')
    assert reloader.poll().startswith("Reloaded")
    assert reloader.game.rules.step(START, east).said == ["é"]
    line = file.read_text(encoding="utf-8").count("\n") + 1
    edit(file, "module.exports = { world };\n", "module.exports = { world };\nlet = = 1;")
    assert f"world.js, line {line}: SyntaxError" in reloader.poll()
    assert reloader.game.rules.step(START, east).said == ["é"]
    edit(file, "let = = 1;", "")
    assert reloader.poll().startswith("Reloaded")


def test_a_rule_that_throws_fails_its_step_with_its_line(copy):
    edit(copy / "rooms/square.js", "const drop = !lever.on;", "const drop = lever.no.such;")
    with pytest.raises(RuleError, match=r"(?s)TypeError.*square\.js:\d+"):
        load_game(copy / "rules.js").rules.step(with_levers(START), Pull(HERE.child("lever", 1)))


def test_a_rule_that_the_game_lacks_is_named(copy):
    edit(copy / "rules.js", "trap_room: trapRoom", "trapRoom")
    with pytest.raises(LoadError, match="did you mean trap_room"):
        load_game(copy / "rules.js")
