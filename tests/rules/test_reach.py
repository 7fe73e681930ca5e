from random import Random

from hypothesis import given
from hypothesis import strategies as st

import gamestate as gs
from gamestate import Carried, Emit, Event, Leave, Make, Pull, Refused, Symbol
from tests.house import BO, CELLAR, CHEST, HALL, YARD, house
from tests.rules.test_rules import Shout, answering


class Relay(Event):
    text: str


NAMES = st.sampled_from(["ace", "axe", "two"])
HIDING = st.sampled_from([Carried(BO), gs.Placed(CHEST), gs.Placed(YARD), gs.SetAside()])
OWNERS = st.sampled_from([HALL, BO])
hidden_cards = st.dictionaries(st.builds(Symbol.child, OWNERS, st.just("card"), NAMES), HIDING)


def told(cards, event, *commands):
    world = house().apply(
        gs.Define("card"), *(Make("card", at, id=id) for id, at in cards.items()), *commands
    )
    rules = answering(Pull, [])
    rules.on(Shout)(lambda world, g, e: [])
    rules.on(Relay)(lambda world, g, e: [Emit(Pull(e.text))])
    try:
        rules.step(world, event)
    except Refused as refusal:
        return type(refusal), refusal.args, vars(refusal), refusal.__context__
    raise AssertionError(f"{event} was accepted")


@given(hidden_cards, hidden_cards, OWNERS, NAMES)
def test_a_refusal_does_not_depend_on_what_is_out_of_reach(one, other, owner, name):
    absent = owner.child("card", name + "s")
    for event in (Pull(owner.child("card", name)), Shout(absent), Relay(str(absent))):
        assert told(one, event) == told(other, event)


def test_a_shut_door_does_not_tell_whether_a_place_is_behind_it():
    assert told({}, Leave(HALL, "down")) == told({}, Leave(HALL, "down"), gs.Remove(CELLAR))


def test_available_offers_the_room_only_where_a_place_is_asked_for():
    class Use(Event):
        thing: Symbol
        on: Symbol

    class Put(Event):
        thing: Symbol
        place: Symbol

    class Look(Event):
        thing: Symbol

    class Paint(Event):
        wall: Symbol
        colour: Symbol

    builder, rules = gs.WorldBuilder(), gs.Rules()
    room = builder.place("hall", "room")
    builder.play_as(builder.make("person", at=room))
    key = builder.make("key", at=room)
    for event, template in ((Use, "key"), (Use, None), (Put, "key"), (Look, None), (Paint, "room")):
        rules.on(event, template)(lambda world, g, e: [])
    available = rules.available(builder.build())
    assert {Use(key, key), Put(key, room), Look(room), Paint(room, key)} <= set(available)
    assert not [e for e in available if isinstance(e, Use) and room in (e.thing, e.on)]


@given(st.integers(0, 10**6))
def test_available_lists_the_same_events_in_a_crowded_room(seed):
    random, builder, rules = Random(seed), gs.WorldBuilder(), gs.Rules()
    places = [builder.place(id, "room") for id in ("hall(a)", "hall(a)(inner)", "yard")]
    holders = [*places, places[0], gs.SetAside()]
    for _ in range(25):
        template = random.choice(["lamp", "lamp(red)", "box", "person"])
        made = builder.make(template, random.choice(holders), settings={"open": random.random() < 0.7})
        holders.append(Carried(made) if template == "person" else made)
    builder.way(places[0], "N", "yard", via=gs.Door(builder.make("lamp", "yard")))
    actor = builder.make("person", random.choice(holders))
    builder.make("lamp", Carried(actor))
    builder.template("rock")
    rules.on(Pull, "lamp")(lambda world, g, e: [])
    world = builder.build()
    crowded = world.apply(*[Make("rock", place) for place in places] * 70)
    assert rules.available(crowded, actor) == rules.available(world, actor)
