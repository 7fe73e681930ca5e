"""What a player may see: views, and the events, refusals and errors that go with them."""

import copy
import pickle
from random import Random
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gamestate as gs
from gamestate import (
    GAME,
    Carried,
    Event,
    Move,
    Placed,
    Refused,
    RuleError,
    Rules,
    Say,
    Set,
    Symbol,
    Template,
)
from gamestate.state.views.redaction import RedactedBase, changes_seen


class Card(Template):
    rank: int
    face_up: bool = False


class Joker(Card): ...


class Seat(gs.Person):
    role: str
    score: int = 0
    marked: list[Symbol] = []


class Turn(Event):
    card: Symbol


class Pick(Event):
    cards: list[Symbol]


class Guess(Event):
    reach = False
    card: Symbol


ANN, BOB, TABLE, DECK = map(Symbol, ("ann", "bob", "table", "deck"))


def new_rules():
    rules = Rules()

    @rules.visible(Card)
    def face_up(world, viewer, card):
        return world.setting(card, "face_up") or world[card].where == Carried(viewer)

    rules.visible(Seat)(lambda world, viewer, seat: seat == viewer or ["score", "marked"])
    rules.on(Turn, Card)(lambda world, g, e: [Set(e.card, "face_up", True)])
    rules.on(Turn, "hidden")(lambda world, g, e: [Set(e.card, "face_up", True)])
    rules.on(Turn, Joker)(lambda world, g, e: [Say("A joker.")])
    rules.on(Guess)(lambda world, g, e: [])
    rules.on(Pick)(lambda world, g, e: [Move(card, Carried(g.actor)) for card in e.cards])
    return rules


rules = new_rules()


def new_builder(seed=1, role="spy"):
    b = gs.WorldBuilder(seed=seed)
    b.place(TABLE, "room")
    b.make(Seat(role="guard"), at=TABLE, id=ANN)
    b.make(Seat(role=role), at=TABLE, id=BOB)
    b.make("deck", at=TABLE, id=DECK)
    return b


def dealt(on_table=("ace", "two"), in_hand=("king",), seed=1):
    b = new_builder(seed)
    for at, names in ((TABLE, on_table), (Carried(BOB), in_hand)):
        for name in names:
            b.make(Card(rank=len(name)), at=at, id=f"card({name})")
    return b.build()


def from_player(kind, **fields):
    return rules.read_event({"type": kind, **fields})


def refusal(world, event, actor=ANN, rules=rules):
    with pytest.raises(Refused) as raised:
        rules.step(world, event, actor)
    return str(raised.value)


def texts(symbols):
    return list(map(str, symbols))


def random_game(public, secret):
    """All that Ann may see follows from the seed `public`, and all else from the seed `secret`."""
    shown, hidden = Random(public), Random(secret)
    b = new_builder(secret, role=hidden.choice(["spy", "cook"]))
    holders = [Placed(TABLE), Placed(DECK), Carried(BOB), gs.SetAside()]
    numbers = hidden.sample(range(20, 99), 40)
    b.template(Card)
    secrets, commands = [], []
    for number in range(1, shown.randint(2, 12)):
        where = shown.choice([*holders, Carried(ANN)])
        if shown.random() < 0.3 or where == Carried(ANN):
            b.make(Card(rank=number, face_up=where != Carried(ANN)), at=where, id=f"deck(card({number}))")
            continue
        id = hidden.choice([f"deck(card({numbers.pop()}))", f"card(c{numbers.pop()})"])
        secrets.append(b.make(hidden.choice([Card, Joker])(rank=hidden.randint(1, 9)), at=where, id=id))
        for _ in range(hidden.randint(0, 6)):
            b.make(hidden.choice(["token", "gem"]), at=id, settings={"worth": hidden.random()})
    b.place("vault", "cellar")
    b.place(f"vault(room({hidden.randint(1, 9)}))", "room")
    b.make("coin", at="vault")
    b.way(TABLE, "down", "vault")
    gone = [b.make("coin", at=TABLE) for _ in range(hidden.randint(1, 7))]
    commands += map(gs.Remove, gone)
    references = [hidden.choice([*secrets, *gone]) for _ in range(shown.randint(0, 3))]
    commands += [Set(BOB, "marked", [ANN, *references])]
    commands += [
        Set(GAME, "notes", {ANN: 1} | {id: hidden.random() for id in secrets[: hidden.randint(0, 3)]})
    ]
    commands += [Set(GAME, "tried", {ANN, *secrets[: hidden.randint(0, 3)]})]
    commands += [gs.Wait(hidden.randint(1, 99)), Say(str(secret))] * hidden.randint(0, 1)
    return b.build().apply(*commands)


cellar_rules = new_rules()
cellar_rules.visible("cellar")(lambda world, viewer, place: False)
cellar_rules.offer(lambda world, actor: [Guess(card) for card in world.find(Card)])


@given(st.integers(0, 10**6), st.integers(0, 10**6), st.integers(0, 10**6))
def test_worlds_that_differ_only_in_secrets_tell_a_player_the_same(public, one, other):
    worlds = random_game(public, one), random_game(public, other)
    names = {id for world in worlds for id in world} | set(cellar_rules.seen_by(worlds[0], ANN))

    def outcome(world, event):
        try:
            return cellar_rules.step(world, event, ANN).said_to(ANN)
        except Refused as error:
            return str(error)

    def told(world):
        seen = cellar_rules.seen_by(world, ANN)
        ids = map(str, sorted(names)[public % 4 :: 4])
        events = [from_player(kind, card=id) for id in ids for kind in ("Turn", "Guess")]
        return (
            gs.dumps(seen),
            gs.to_json(seen),
            [row.sequence for row in pickle.loads(pickle.dumps(seen))._rows()],
            cellar_rules.available(world, ANN),
            [outcome(world, event) for event in events],
        )

    assert told(worlds[0]) == told(worlds[1])


@given(st.integers(0, 10**6), st.integers(0, 10**6))
def test_a_view_is_a_sound_world_that_reads_as_its_save_does(public, secret):
    world = random_game(public, secret)
    whole = gs.loads(gs.dumps(cellar_rules.seen_by(world, ANN)))
    seen = cellar_rules.seen_by(world, ANN)
    for read in (
        lambda w: [w.contents(id) for id in (TABLE, DECK, ANN, BOB)],
        lambda w: (w.set_aside, w.find("hidden"), w.find(Card, within=TABLE), w.all(Card, face_up=True)),
        lambda w: (len(w.places), len(w.instances), w.under(DECK), w.waiting, w.templates),
        lambda w: w.apply(gs.Define("card"), gs.Make("card", DECK, {"rank": 1}), gs.Make("deck", TABLE)),
        lambda w: (w.check(), w.key(), list(w)),
    ):
        assert read(seen) == read(whole)
    assert seen.check() == []
    assert seen == whole == gs.from_json(gs.to_json(seen))
    assert cellar_rules.seen_by(seen, ANN) == seen


def random_command(world, random):
    ids, cards = [*world, TABLE], world.find(Card) or [TABLE]
    one, card, unmade = random.choice(ids), random.choice(cards), Symbol("table(gem(1))")
    return random.choice(
        [
            [Set(card, "face_up", random.random() < 0.5)],
            [Move(one, random.choice([Carried(ANN), Placed(card), Placed(Symbol("vault"))]))],
            [gs.Remove(one, contents=True)],
            [gs.Make("gem", TABLE)],
            [gs.Make("gem", TABLE, id=unmade), gs.Remove(unmade)],
            [Set(random.choice([TABLE, DECK]), "names", [card, one, unmade])],
            [gs.SetWay(TABLE, random.choice("NS"), random.choice([TABLE, unmade]), gs.Shut(card))],
            [gs.Define(random.choice(["card", "deck"]), {"rank": random.randint(1, 3)})],
            [gs.Define("room", {"favourite": card})],
            [gs.Retemplate("vault", random.choice(["room", "cellar"]))],
            [Set(BOB, random.choice(["role", "score"]), random.choice(["cook", 3]))],
        ]
    )


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_the_changes_of_two_views_are_their_diff_without_the_counters(seed):
    random, world = Random(seed), random_game(seed, seed)
    for _ in range(10):
        try:
            before, world = world, world.apply(*random_command(world, random))
        except gs.GameStateError:
            continue
        views = [cellar_rules.seen_by(side, ANN) for side in (before, world)]
        assert changes_seen(*views) == [change for change in gs.diff(*views) if change.part != "counter"]


def test_the_changes_of_two_views_read_no_record_that_the_step_left_alone(monkeypatch):
    world = dealt().apply(*[gs.Make("deck", DECK)] * 50)
    views = [rules.seen_by(side, ANN) for side in (world, world.apply(Set("card(ace)", "face_up", True)))]
    read, fetch = [], RedactedBase.fetch
    monkeypatch.setattr(RedactedBase, "fetch", lambda base, key: read.append(key) or fetch(base, key))
    monkeypatch.delattr(RedactedBase, "_whole")
    assert "card(ace)" in str(changes_seen(*views))
    assert "deck(deck(7))" not in read and "deck(deck(7))" in views[0]


def test_a_stand_in_keeps_its_place_in_line_and_has_no_face():
    world = dealt(("ace", "two", "six")).apply(Set("card(two)", "face_up", True))
    seen = rules.seen_by(world, ANN)
    assert texts(seen.contents(TABLE)[3:]) == ["table(hidden(1))", "card(two)", "table(hidden(2))"]
    assert seen["bob(hidden(1))"] == gs.Instance(Symbol("bob(hidden(1))"), "hidden", Carried(BOB), {})
    assert texts(rules.seen_by(world, BOB).contents(BOB)) == ["card(king)"]


def test_a_stand_in_takes_no_id_that_a_shown_thing_has():
    world = dealt().apply(gs.Define("hidden"), gs.Make("hidden", TABLE))
    assert texts(rules.seen_by(world, ANN).contents(TABLE)[3:]) == [f"table(hidden({n}))" for n in (2, 3, 1)]
    assert rules.step(world, Turn("table(hidden(2))"), ANN).after.setting("card(ace)", "face_up")


def test_settings_that_are_not_shown_are_left_out_even_if_required():
    seen = rules.seen_by(dealt().apply(Set(BOB, "score", 3)), ANN)
    for world in (seen, gs.loads(gs.dumps(seen), templates=[Seat, Card])):
        assert dict(world[BOB].settings) == {"score": 3, "marked": []}
        assert (world.get(BOB, Seat).score, world.get(ANN, Seat).role) == (3, "guard")
        assert not hasattr(world.get(BOB, Seat), "role")


def test_the_games_own_settings_can_be_hidden():
    world = dealt().apply(Set(GAME, "code", 1234), Set(GAME, "round", 2))
    for verdict, shown in ((False, {}), (["round"], {"round": 2}), ("round", {"round": 2})):
        hiding = Rules()
        hiding.visible("game")(lambda world, viewer, id, verdict=verdict: verdict)
        assert dict(hiding.seen_by(world, ANN)[GAME].settings) == shown


def test_with_no_visible_function_only_dice_counters_and_waiting_commands_are_left_out():
    world = dealt().apply(Set(BOB, "marked", [Symbol("card(ace)")]), gs.Remove("card(ace)"))
    seen = Rules().seen_by(world.apply(gs.Wait(5), Say("later")), ANN)
    assert {change.part for change in gs.diff(world, seen)} == {"world", "retired"}
    assert (seen.seed, seen.waiting) == (0, [])


def test_the_most_specific_functions_decide_and_all_of_them_must_allow():
    b = new_builder()
    joker = b.make(Joker(rank=1, face_up=False), at=DECK)
    world, more = b.build(), Rules(rules)
    more.visible(Joker)(lambda world, viewer, card: ["rank", "face_up"])
    assert dict(more.seen_by(world, ANN).own_settings(joker)) == {"rank": 1, "face_up": False}
    more.visible(Joker)(lambda world, viewer, card: ["rank"])
    assert dict(more.seen_by(world, ANN).own_settings(joker)) == {"rank": 1}
    assert joker not in rules.seen_by(world, ANN)


def test_a_hidden_friend_is_nobodys_friend():
    hiding = Rules()
    hiding.visible("person")(lambda world, viewer, person: person == viewer)
    world = dealt().apply(gs.PlayAs(BOB))
    assert (hiding.seen_by(world, ANN).has_friend, hiding.seen_by(world, BOB).has_friend) == (False, True)


@pytest.mark.parametrize("verdict", [None, 1, ["rnak"], [1], ZeroDivisionError("card(ace)")])
def test_a_faulty_visible_function_raises_and_names_no_record(verdict):
    def judge(world, viewer, card):
        if isinstance(verdict, Exception):
            raise verdict
        return verdict

    faulty = Rules()
    faulty.visible(Card)(judge)
    with pytest.raises(RuleError, match="the rule judge") as raised:
        faulty.seen_by(dealt(), ANN)
    assert "card(" not in str(raised.value)


def test_visible_without_a_template_says_what_it_takes():
    with pytest.raises(RuleError, match=r"@rules.visible\(Card\)"):
        Rules().visible(lambda world, viewer, card: True)


def test_a_view_reads_no_record_that_it_need_not_judge():
    b = new_builder()
    for number in range(2000):
        b.make("rock", at=b.place(f"field({number})", "room"), settings={"near": ANN})
    b.make(Card(rank=1), at=DECK)
    seen = rules.seen_by(b.build(), ANN)
    assert texts(seen.contents(DECK)) == ["deck(hidden(1))"]
    assert seen.setting("field(7)(rock(1))", "near") == ANN
    assert len(seen._table.layer.base.entries) < 30


def test_an_event_names_a_hidden_thing_by_its_stand_in():
    world = dealt()
    turns = [event for event in rules.available(world, ANN) if isinstance(event, Turn)]
    assert turns == [Turn("table(hidden(1))"), Turn("table(hidden(2))")]
    step = rules.step(world, from_player("Turn", card="table(hidden(2))"), ANN)
    assert (step.event, step.commands) == (turns[1], [Set("card(two)", "face_up", True)])
    picked = rules.step(world, Pick([Symbol("table(hidden(2))"), Symbol("table(hidden(1))")]), ANN).after
    assert texts(picked.contents(ANN)) == ["card(two)", "card(ace)"]
    assert rules.step(world, Guess("bob(hidden(1))"), ANN).rule


def test_a_store_replays_events_that_name_stand_ins():
    store = gs.Store(dealt(), rules)
    store.dispatch(from_player("Turn", card="table(hidden(2))"), actor=ANN)
    assert store.entry(1).event == Turn("table(hidden(2))")
    assert gs.replay(store.trace(), rules) is None


@pytest.mark.parametrize("make", [Turn, Guess, lambda id: Pick([Symbol(id)])])
def test_a_hidden_thing_out_of_reach_is_refused_as_nothing_is(make):
    assert refusal(dealt(), make("card(king)")) == refusal(dealt(in_hand=("queen",)), make("card(king)"))


def test_only_a_games_own_code_can_name_a_hidden_thing_in_reach_by_its_id():
    assert rules.step(dealt(), Turn("card(ace)"), ANN).after.setting("card(ace)", "face_up")
    guess = from_player("Turn", card="card(ace)")
    assert refusal(dealt(), guess) == refusal(dealt(("six", "two")), guess)


def test_a_rule_for_a_hidden_things_template_does_not_answer_its_stand_in():
    hiding = Rules(hooks=rules.hooks)
    hiding.on(Turn, Card)(lambda world, g, e: [])
    assert list(hiding.candidates(dealt(), ANN)) == []
    assert refusal(dealt(), Turn("table(hidden(1))"), rules=hiding) == (
        "Nothing happens: no rule answers Turn(table(hidden(1)))."
    )


@pytest.mark.parametrize(
    "copy_of",
    [
        copy.copy,
        copy.deepcopy,
        lambda event: pickle.loads(pickle.dumps(event)),
        lambda event: gs.event_from_json(gs.message_to_json(event), rules.events),
    ],
)
def test_a_copy_of_a_players_event_is_still_a_players(copy_of):
    guess = from_player("Turn", card="card(ace)")
    assert copy_of(guess) == guess
    assert refusal(dealt(), copy_of(guess)) == refusal(dealt(), guess)


class Put(Event):
    where: gs.Where
    note: Any = None


putting = Rules(rules)
putting.on(Put)(lambda world, g, e: [Move(DECK, e.where)])


def test_an_offer_names_nothing_hidden_in_any_field_and_can_be_played_and_replayed():
    offering = Rules(putting)
    offering.offer(lambda world, actor: [Put(Placed(card), {"why": card}) for card in world.find(Card)])
    puts = [event for event in offering.available(dealt(), ANN) if isinstance(event, Put)]
    assert {str(put.where.at) for put in puts} == {"table(hidden(1))", "table(hidden(2))", "bob(hidden(1))"}
    assert all(put.note["why"] == put.where.at for put in puts)
    store = gs.Store(dealt(), offering)
    store.dispatch(Put(Placed("table(hidden(2))")), ANN)
    assert store.world[DECK].where == Placed("card(two)") and gs.replay(store.trace(), offering) is None


def test_an_event_refuses_what_no_setting_could_hold():
    with pytest.raises(gs.MessageError, match=r"Put\.note is a object, which cannot be saved"):
        Put(Placed(TABLE), object())


def test_a_players_event_names_nothing_hidden_in_any_field():
    def put(at, **fields):
        return putting.read_event({"type": "Put", "where": {"type": "Placed", "at": at}, **fields})

    for event in (put("card(king)"), put("table", note=[{"$symbol": "card(king)"}])):
        assert refusal(dealt(), event, rules=putting) == refusal(dealt(in_hand=()), event, rules=putting)
    assert putting.step(dealt(), put("table(hidden(2))"), ANN).after[DECK].where == Placed("card(two)")


def test_a_view_that_lacks_settings_can_be_stepped_as_any_player():
    roles = Rules(rules)
    roles.visible(Seat)(lambda world, viewer, seat: bool(world.get(seat, Seat).role))
    seen = roles.seen_by(dealt(()), ANN)
    assert Guess(BOB) in roles.available(seen, BOB)


def test_a_door_that_lies_in_a_hidden_room_keeps_its_way():
    b = new_builder()
    door = b.make("door", at=b.place("attic", "dark"), settings={"open": True})
    b.way(TABLE, "N", "attic", via=gs.Door(door))
    world, fog = b.build(), Rules()
    fog.visible("dark")(lambda world, viewer, room: False)
    assert gs.loads(gs.dumps(fog.seen_by(world, ANN))).way(TABLE, "N") == gs.Way(
        "N", "hidden", gs.Door("hidden")
    )
    assert fog.available(world, ANN) == [fog.read_event({"type": "Leave", "place": "table", "dir": "N"})]


def test_available_judges_only_what_is_in_reach_and_each_thing_once():
    b, judged, counting = new_builder(), [], Rules()
    for at in [TABLE] * 20 + [b.place("attic", "room")] * 20:
        b.make(Card(rank=1), at=at)
    counting.visible(Card)(lambda world, viewer, card: bool(judged.append(card)))
    counting.on(Turn, "hidden")(lambda world, g, e: [gs.Emit(Guess(e.card))])  # refused, with an address
    assert counting.available(b.build(), ANN) == []
    assert len(judged) == 20


def test_a_refusal_suggests_nothing_hidden():
    world = dealt(("ace_of_spades",))
    assert "did you mean" not in refusal(world, Turn("card(ace_of_spade)"))
    assert "card(ace_of_spades)?" in refusal(
        world.apply(Set("card(ace_of_spades)", "face_up", True)), Turn("card(ace_of_spade)")
    )


def test_a_rules_refusal_or_failure_names_no_hidden_id():
    def said(words):
        def refuse(world, g, e):
            raise Refused(words.format(e.card))

        return refusal(dealt(), Turn("table(hidden(1))"), rules=rules.replace("<lambda>", refuse))

    assert said("{} is not card(kings).") == "table(hidden(1)) is not card(kings)."
    assert said("It is not card(king).") == "Turn(table(hidden(1))) is refused."
    failing = rules.replace("<lambda>", lambda world, g, e: [Set(e.card, "rank", "secret")])
    with pytest.raises(RuleError) as raised:
        failing.step(dealt(), Turn("table(hidden(1))"), ANN)
    assert "card(ace)" not in str(raised.value)
    with pytest.raises(RuleError) as raised:
        failing.step(dealt(), from_player("Turn", card="table(hidden(1))"), ANN)
    assert str(raised.value) == "a rule failed on Turn(table(hidden(1)))"
    assert "card(ace)" in raised.value.__notes__[0]


def test_a_shown_id_that_has_a_hidden_one_in_it_stays_whole():
    def refuse(world, g, e):
        raise Refused(f"Not {e.card}.")

    b = new_builder()
    b.make(Card(rank=1), at=DECK, id="card(1)")
    shown = b.make(Card(rank=1, face_up=True), at=DECK)
    assert refusal(b.build(), Guess(shown), rules=rules.replace("<lambda>", refuse)) == "Not deck(card(1))."


@pytest.mark.parametrize(
    "ids", [("card(ace)", "card(two)"), ("ace", "two"), ('"an ace"', '"a two"')], ids=str
)
@pytest.mark.parametrize("place", ["table", "table(hidden(1))"])
@pytest.mark.parametrize("words", [None, "Not {place}.", "Not {dir}.", "Not {place} or {lower}."])
def test_a_refusal_that_repeats_a_players_text_does_not_tell_whether_it_is_a_hidden_id(ids, place, words):
    def refuse(world, g, e):
        if words:  # otherwise the built-in rule refuses
            raise Refused(words.format(place=e.place, dir=e.dir, lower=e.dir.lower()))

    def told(id, text):
        b = new_builder()
        b.make(Card(rank=1), at=TABLE, id=id)
        return refusal(b.build(), from_player("Leave", place=place, dir=text), rules=echoing)

    echoing = Rules(rules)
    echoing.on(gs.Leave)(refuse)
    for text in (ids[0], ids[0].upper(), f"x({ids[0]}) y", f'"{ids[0]}"(', "N"):
        assert told(ids[0], text) == told(ids[1], text)


@pytest.mark.parametrize("guess", [1, "1", b"card(1)", ["1"], {"1": 0}])
@pytest.mark.parametrize("card", ["table", "table(hidden(1))"])
@pytest.mark.parametrize(
    "words", ["No card({n}).", "Not {guess}.", "Not {card}.", "Not {card} or card({n})."]
)
def test_a_refusal_that_spells_an_id_from_a_players_value_does_not_tell_whether_it_is_there(
    guess, card, words
):
    class Ask(Event):
        card: Symbol
        guess: Any

    def refuse(world, g, e):
        n = e.guess if isinstance(e.guess, int) else next(iter(e.guess))
        raise Refused(words.format(card=e.card, guess=e.guess, n=n))

    def told(id):
        b = new_builder()
        b.make(Card(rank=1), at=TABLE, id=id)
        return refusal(b.build(), asking.read_event(gs.message_to_json(Ask(card, guess))), rules=asking)

    asking = Rules(rules)
    asking.on(Ask)(refuse)
    assert told("card(1)") == told("card(2)")


@pytest.mark.parametrize("words", ["You lack 2 coin(s).", "Not at deck(card(1)).", "No rule answers {e}."])
def test_a_refusal_keeps_its_words_if_a_players_number_spells_nothing_unseen(words):
    class Bet(Event):
        n: int

    def refuse(world, g, e):
        raise Refused(words.format(e=e))

    betting, b = Rules(rules), new_builder()
    betting.on(Bet)(refuse)
    b.make(Card(rank=1, face_up=True), at=DECK)
    bet = betting.read_event({"type": "Bet", "n": 1})
    assert refusal(b.build(), bet, rules=betting) == words.format(e=bet)


class Play(Event):
    n: int | str | bool


def _require(condition, words):
    if not condition:
        raise Refused(words)


LOOKUPS = {
    "get": lambda world, g, id: g.get(id, Card),
    "get as another class": lambda world, g, id: g.get(id, Seat),
    "index": lambda world, g, id: world[id],
    "setting": lambda world, g, id: world.setting(id, "rank"),
    "a dict": lambda world, g, id: {str(card.id): card for card in g.all(Card)}[id],
    "instances": lambda world, g, id: world.instances[id],
    "contents": lambda world, g, id: world.contents(id),
    "in": lambda world, g, id: _require(id in world, "No such card."),
    "find": lambda world, g, id: _require(Symbol(id) in world.find(Card), f"No {id}."),
    "next": lambda world, g, id: next(card for card in g.all(Card) if card.id == Symbol(id)),
    "a list's first": lambda world, g, id: [card for card in g.all(Card) if card.id == Symbol(id)].pop(),
    "a list's index": lambda world, g, id: list(world.find(Card)).index(Symbol(id)),
    "None": lambda world, g, id: world.instances.get(id).where,
    "a new id": lambda world, g, id: g.do(gs.Make("room", TABLE, id=id)),
    "a command": lambda world, g, id: g.do(Set(id, "face_up", True)),
    "an event": lambda world, g, id: g.do(gs.Emit(Turn(id))),
}


@pytest.mark.parametrize("lookup", LOOKUPS)
@pytest.mark.parametrize("n", [2, "two", True])
@pytest.mark.parametrize("at", [TABLE, Carried(BOB)], ids=["near", "far"])
def test_a_refusal_does_not_tell_whether_an_id_made_from_a_players_value_exists(lookup, n, at):
    def play(world, g, e):
        LOOKUPS[lookup](world, g, f"card({e.n})")
        raise Refused("Not yours.")

    def told(id):
        b = new_builder()
        b.make(Card(rank=1), at=at, id=id)
        with pytest.raises(Refused) as raised:
            playing.step(b.build(), playing.read_event({"type": "Play", "n": n}), ANN)
        return repr(raised.value)

    playing = Rules(rules)
    playing.on(Play)(play)
    assert told(f"card({n})") == told("card(3)")


def test_a_failed_lookup_is_the_cause_of_its_refusal():
    playing = Rules(rules)
    playing.on(Play)(lambda world, g, e: world[f"card({e.n})"])
    with pytest.raises(Refused, match=r"^Play\(2\) is refused.$") as raised:
        playing.step(dealt(), playing.read_event({"type": "Play", "n": 2}), ANN)
    assert "card(2)" in str(raised.value.__cause__)


def test_a_failure_that_a_player_is_not_told_is_logged(caplog):
    playing = Rules(rules)
    playing.on(Play)(lambda world, g, e: 1 / 0)
    with pytest.raises(Refused, match=r"^Play\(2\) is refused.$"):
        playing.step(dealt(), playing.read_event({"type": "Play", "n": 2}), ANN)
    [record] = caplog.records
    assert record.levelname == "ERROR" and "ZeroDivisionError" in record.getMessage()
    with pytest.raises(RuleError, match="ZeroDivisionError"):
        playing.step(dealt(), Play(2), ANN)


def test_an_event_with_only_addresses_is_refused_in_the_rules_own_words():
    def turn(world, g, e):
        raise Refused("It is too high." if world.setting(e.card, "rank") else "It has no rank.")

    event = from_player("Turn", card="table(hidden(1))")
    assert refusal(dealt(), event, rules=rules.replace("<lambda>", turn)) == "It is too high."


@pytest.mark.parametrize("is_open", [False, True])
def test_a_way_through_a_hidden_door_is_as_no_way(is_open):
    b = new_builder()
    door = b.make("secret_door", at=b.place("attic", "room"), settings={"open": is_open})
    b.way(TABLE, "N", "attic", via=gs.Door(door))
    world, hiding = b.build(), Rules()
    hiding.on(Turn, "hidden")(lambda world, g, e: [])
    hiding.visible("secret_door")(lambda world, viewer, door: False)
    assert (hiding.seen_by(world, ANN).way(TABLE, "N"), hiding.available(world, ANN)) == (None, [])
    leave = hiding.read_event({"type": "Leave", "place": "table", "dir": "N"})
    for event in (leave, Turn("attic(hidden(1))")):
        assert refusal(world, event, rules=hiding) == refusal(dealt(), event, rules=hiding)


def test_words_for_one_player_reach_that_player_alone_and_can_wait():
    talking = Rules()
    lines = [Say("All."), Say("Ann.", to=ANN), gs.Wait(1), Say("Bob.", to="bob")]
    talking.on(Turn)(lambda world, g, e: lines)
    step = talking.step(dealt(), Turn("card(ace)"), ANN)
    assert (step.said, step.said_to("ann"), step.said_to(BOB)) == (
        ["All.", "Ann."],
        ["All.", "Ann."],
        ["All."],
    )
    later = talking.step(gs.loads(gs.dumps(step.after)), gs.Tick(1))
    assert (later.said_to(ANN), later.said_to(BOB)) == ([], ["Bob."])
    assert gs.message_to_json(lines[0]) == {"type": "Say", "text": "All."}
    assert gs.command_from_json(gs.message_to_json(lines[1])) == lines[1]


def test_a_hidden_field_with_no_default_has_no_value():
    builder = gs.WorldBuilder()
    table = builder.place(TABLE, "room")
    ann, bob = (builder.make(Seat(role="spy"), at=table, id=id) for id in (ANN, BOB))
    view = new_rules().seen_by(builder.build(), ann)
    assert "role=ABSENT" in repr(view.get(bob)) and not hasattr(view.get(bob), "role")
    assert view.setting(bob, "role") is None
