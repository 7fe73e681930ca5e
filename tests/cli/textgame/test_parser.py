"""What `play` makes of the lines that people type."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gamestate import Go, Make, WorldBuilder, save
from gamestate.cli.textgame import parser, ways
from gamestate.cli.textgame.scene import Scene
from gamestate.dressup import default_world, rules
from tests.cli import workshop
from tests.cli.running import D4, E4, ROOM, TO_TRAP, TRAP, play, run

pytestmark = pytest.mark.usefixtures("folder")
WORKSHOP = ("--rules", "tests.cli.workshop")


@pytest.mark.parametrize(
    "line",
    [
        "go E",
        "GO E",
        "go east",
        "e",
        "East",
        "  walk   e ",
        "go to E4",
        "go square(e4)",
        f"go {E4}",
        "go castle",
        "3",
    ],
)
def test_a_way_is_taken_by_direction_destination_or_number(line):
    assert f"where {D4} → {E4}" in play([line]).out


@pytest.mark.parametrize("line", ["ne", "go north-east", "go North East", "northeast"])
def test_diagonals_have_several_spellings(line):
    assert "→ world(start)(square(E3))" in play([line]).out


@pytest.mark.parametrize(
    "line", ["door 3", "go DOOR 3", "go room 3", "enter room(3)", "go trap", "go through door 3"]
)
def test_a_labelled_way_is_taken_by_its_label_or_its_room(line):
    assert f"→ {TRAP}" in play(["e", "enter", line]).last_turn


@pytest.mark.parametrize(
    "name",
    [
        "lever(L)",
        "LEVER(l)",
        "lever L",
        "the left lever",
        "red lever l",
        "room(3).lever(L)",
        f"{TRAP}(lever(L))",
        f"{TRAP}(lever(L))".upper(),
        "world(start).square(E4).castle(N).room(3).lever(L)",
    ],
)
def test_a_thing_has_many_names(name):
    assert f"{TRAP}(lever(L)): on false → true" in play([*TO_TRAP, f"pull {name}"]).out


@pytest.mark.parametrize("name", ["boulder_lever(R)", "boulder lever r", "right blue lever"])
def test_a_longer_name_means_the_other_lever(name):
    assert f"{TRAP}(boulder_lever(R)): on true → false" in play([*TO_TRAP, f"pull {name}"]).out


def test_naming_this_place_enters_or_leaves_it():
    assert f"→ {ROOM(1)}" in play(["e", "enter the castle"]).last_turn
    assert f"→ {ROOM(1)}" in play([*TO_TRAP, "leave room 3"]).last_turn
    assert "no way kitchen" in play(["e", "enter kitchen"]).last_turn


def test_an_ambiguous_name_changes_nothing_and_lists_the_choices():
    turn = play([*TO_TRAP, "pull lever"]).last_turn
    assert "Which do you mean?\n   1. pull lever(L)\n   2. pull lever(R)\n" in turn
    assert "→" not in turn


def test_a_number_answers_the_question():
    assert f"{TRAP}(lever(R)): on false → true" in play([*TO_TRAP, "pull lever", "2"]).out


@pytest.mark.parametrize("line", ["fall", "fall pit", "fall into the pit", "fall down pit 1"])
def test_the_one_reading_that_the_rules_accept_is_taken(line):
    assert f"→ {ROOM(4)}" in play([*TO_TRAP, "pull lever l", line]).last_turn


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("pull lever(L)", 'There is no "lever(L)" here.'),
        (f"pull {TRAP}(lever(L))", "out of reach"),
        (f"pull {TRAP}(lever(Q))", "out of reach"),
        ("go up", "There is no way up"),
        ("go", "Go where?"),
        ("go to square(A1)", "There is no way square(A1)"),
        ("fall", "nothing here to do that with"),
        ("lok", "did you mean look"),
        ("xyzzy", "Try `help`"),
        ("99", "no number 99"),
        ("0", "no number 0"),
        ("wait a bit", "Wait how long?"),
        ("undo x", "Try `undo`"),
    ],
)
def test_a_line_that_cannot_be_done_is_answered_and_play_goes_on(line, answer):
    result = play([line, "e"])
    assert answer in result.out
    assert f"→ {E4}" in result.last_turn
    assert (result.code, result.err) == (0, "")


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("pick up brass key", "key(1)): where house(shop) → carried by"),
        ("PickUp the iron key", "key(2)): where house(shop) → carried by"),
        ("pick key 2", "key(2)): where house(shop) → carried by"),
        ("use brass key on the door", "door(1)): open false → true"),
        ("use key door", "door(1)): open false → true"),
        ("paint lamp sky blue", "heard Paint(house(shop)(lamp(1)), Colour.SKY_BLUE)"),
        ("switch old glory off", "heard Switch(house(shop)(lamp(1)), False)"),
        ("switch lamp on", "heard Switch(house(shop)(lamp(1)), True)"),
        ("bet 5", "heard Bet(5, 'heads')"),
        ("bet -5 on TAILS", "heard Bet(-5, 'tails')"),
        ("bet much", "Try: bet COINS [SIDE]"),
        ("shout To the Hills!", "heard Shout('To the Hills!')"),
        ("ask lamp about the war", "'the war')"),
        ('ask lamp "About time"', "'About time')"),
        ("ask lamp about", "'about')"),
        ('{"type": "Dial", "digits": [9, 1]}', "heard Dial("),
        ('{"type": "Secret"}', "unknown type 'Secret'"),
        ('{"type": "Dial"', "I can't read that event"),
        pytest.param('{"a":' + "[" * 9000, "I can't read that event", id="deep"),
        ("look at lamp", "heard Look("),
        ("look", "You can:"),
        ("x lamp", "template  lamp"),
        ("secret", 'I don\'t know "secret"'),
        ("n", "is shut by"),
    ],
)
def test_a_games_own_events_are_its_verbs(line, told):
    assert told in play([line], *WORKSHOP).last_turn


def test_waiting_runs_what_is_due():
    assert "The tea is ready." not in play(["brew", "wait 500", "wait 999 ms"], *WORKSHOP).out
    assert "The tea is ready." in play(["brew", "wait", "wait 0.5s"], *WORKSHOP).last_turn


def test_names_that_differ_only_in_case_are_told_apart():
    b = WorldBuilder()
    room = b.place("house(shop)", "room")
    b.make("key", at=room, name="a"), b.make("key", at=room, name="A")
    b.play_as(b.make("person", at=room))
    b.set("game", "score", 0)
    save(b.build(), "keys.gsave")
    assert "(key(A)): where" in play(["pick up key(A)"], "keys.gsave", *WORKSHOP).last_turn
    assert "Which do you mean?" in play(["pick up KEY a"], "keys.gsave", *WORKSHOP).last_turn


def _scenes():
    world = default_world().apply(*[Make("lever", at=D4)] * 2)
    yield Scene(workshop.new_world(), workshop.rules, None)
    yield from (Scene(world.apply(Go(id)), rules, None) for id in world.places)


def test_every_listed_action_reads_back_as_itself():
    listed = [(scene, event) for scene in _scenes() for event in scene.actions.events]
    assert len(listed) > 200
    for scene, event in listed:
        verb, *rest = tokens = scene.phrase(event).split()
        if verb == "go":
            assert ways.read_way(scene, " ".join(rest)) == event
        else:
            assert parser.read_event(scene, parser.named_events(scene, tokens)) == event


def test_the_list_is_what_the_rules_call_available():
    for scene in list(_scenes())[1:]:
        assert scene.actions.events == rules.available(scene.world)


@pytest.mark.parametrize("ending", ["\r\n", "\r", " \n\n", "\n# a note\n"])
def test_piped_lines_may_have_a_byte_order_mark_and_any_ending(ending):
    text = "\ufeff" + ending.join(TO_TRAP)
    assert run("play", input=text.encode()) == play(TO_TRAP)


@pytest.mark.parametrize(
    ("data", "cause"), [("look\n".encode("utf-16"), "UTF-16"), (b"e" * 20_000, "at most")]
)
def test_input_that_is_not_lines_of_text_is_refused(data, cause):
    assert run("play", input=data).fails_with(cause)


_WORDS = [
    "go",
    "look",
    "why",
    "use",
    "pick",
    "up",
    "on",
    "key",
    "door",
    "lamp",
    "paint",
    "bet",
    "wait",
    "undo",
]
_WORDS += ["redo", "map", "log", "the", "(", ")", '"', ".", "1", "-1", "game", "score", "é", "²"]


@settings(max_examples=40)
@given(
    st.lists(st.lists(st.sampled_from(_WORDS) | st.text(max_size=3), max_size=5).map(" ".join), max_size=12)
)
def test_no_line_ends_the_game_with_an_error(lines):
    result = play([line.replace("\0", "") for line in lines], *WORKSHOP)
    assert (result.code, result.err) == (0, "")
