import pytest

from gamestate import (
    GAME,
    Carried,
    Event,
    Grid,
    Move,
    Person,
    Placed,
    Refused,
    Rules,
    Say,
    Set,
    Symbol,
    Template,
    Wait,
    WorldBuilder,
)
from gamestate.tools import ArgumentError, find_leak


class Card(Template):
    rank: int


class Seat(Person):
    code: int


class Draw(Event): ...


class Play(Event):
    card: Symbol


def new_world():
    b = WorldBuilder(seed=1)
    table = b.place("table", "room")
    for name in ("ann", "bob"):
        b.make(Seat(code=7), at=table, id=name)
    b.make("pile", at=table, id="played")
    b.make("pile", at=table, id="deck")
    for rank in range(8):
        b.make(Card(rank=rank), at="deck")
    return b.build()


def new_rules(also=lambda world, g, card: []):
    rules = Rules()
    rules.visible(Seat)(lambda world, viewer, seat: seat == viewer or [])

    @rules.visible(Card)
    def shown(world, viewer, card):
        return card in (*world.contents(viewer), *world.contents("played"))

    @rules.on(Draw)
    def draw(world, g, e):
        if not world.contents("deck"):
            raise Refused("The deck is empty.")
        card = world.get(world.contents("deck")[-1], Card)
        return [Move(card.id, Carried(g.actor)), Say(f"{card.rank}", to=g.actor), *also(world, g, card)]

    @rules.on(Play, Card)
    def play(world, g, e):
        rank = world.get(e.card, Card).rank
        return [Move(e.card, Placed("played")), Say(f"{rank + g.roll(6)}")]

    return rules


def refuse_if(condition, words="No."):
    if condition:
        raise Refused(words)
    return []


def test_a_game_that_keeps_its_secrets_has_no_leak():
    assert find_leak(new_world(), new_rules(), games=3) is None


@pytest.mark.parametrize(
    ("also", "channel"),
    [
        (lambda world, g, card: [Say(f"A {card.rank} is drawn.")], "the words of Draw()"),
        (lambda world, g, card: [Say(f"{world.setting(g.actor, 'code')}")], "the words of Draw()"),
        (lambda world, g, card: [Wait(10), Say(f"It was a {card.rank}.")], "the words of Draw()"),
        (lambda world, g, card: [Set(g.actor, "code", n := g.roll(6)), Say(f"{n}")], "the words of Draw()"),
        (lambda world, g, card: [Set(GAME, "last", str(card.id))], "their view after Draw()"),
        (lambda world, g, card: refuse_if(card.rank == 7), "the available events"),
        (lambda world, g, card: refuse_if(g.roll(2) == 1), "the available events"),
        (lambda world, g, card: refuse_if(True, f"Not a {card.rank}."), "the refusal of Draw()"),
    ],
)
def test_it_names_the_channel_of_a_leak(also, channel):
    rules = new_rules(also)
    leak = find_leak(new_world(), rules)
    assert leak.channel == channel
    assert leak.told[0] != leak.told[1]
    assert all(part in str(leak) for part in (str(leak.viewer), leak.secret, *leak.told))


def test_it_finds_a_visible_function_that_goes_by_a_secret():
    rules = new_rules()
    rules.visible("pile")(lambda world, viewer, pile: world.setting("bob", "code") == 7)
    leak = find_leak(new_world(), rules)
    assert (str(leak.viewer), leak.channel) == ("ann", "their view")


def test_events_that_are_meant_to_reveal_are_let_be():
    rules = new_rules(lambda world, g, card: [Say(f"A {card.rank} is drawn.")])
    assert find_leak(new_world(), rules, reveals=[Draw], games=2) is None


def test_an_event_that_reveals_to_its_actor_must_tell_nobody_else():
    def peek(to):
        return new_rules(lambda world, g, card: [Say(str(world.setting("bob", "code")), to=to(g))])

    assert find_leak(new_world(), peek(lambda g: g.actor), reveals_to_actor=[Draw], games=2) is None
    assert str(find_leak(new_world(), peek(lambda g: None), reveals_to_actor=[Draw]).viewer) == "ann"


@pytest.mark.parametrize(
    "secret",
    [7, 0.5, True, "a", b"a", Symbol("ann"), Symbol("nobody"), Grid([[0, 1]]), {1}, {"a": 1}, [1], (1, "a")],
    ids=repr,
)
def test_it_finds_a_secret_of_any_type(secret):
    rules = new_rules(lambda world, g, card: [Say(repr(world.setting(GAME, "secret")))])
    rules.visible("game")(lambda world, viewer, game: False)
    assert "secret of game" in find_leak(new_world().apply(Set(GAME, "secret", secret)), rules).secret


def test_a_test_of_nothing_is_an_error():
    with pytest.raises(ArgumentError, match=r"rules\.offer"):
        find_leak(new_world(), Rules())
    misspelt = new_rules()
    misspelt.visible("cart")(lambda world, viewer, card: False)
    with pytest.raises(ArgumentError, match="did you mean card"):
        find_leak(new_world(), misspelt, games=1, moves=1)


def test_a_world_with_no_players_is_an_error():
    with pytest.raises(ArgumentError, match="players="):
        find_leak(WorldBuilder().build(), Rules())


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"players": ["ann", "bobb"]}, "bobb was never in the world.*did you mean bob"),
        ({"players": "ann"}, "is a list"),
        ({"reveals": [Draw()]}, "list of classes"),
        ({"reveals_to_actor": ["Draw"]}, "list of classes"),
        ({"games": 0}, "at least 1"),
    ],
)
def test_an_argument_that_would_leave_something_untested_is_an_error(options, why):
    with pytest.raises(ArgumentError, match=why):
        find_leak(new_world(), new_rules(), **{"games": 1, "moves": 1} | options)
