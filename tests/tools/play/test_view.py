"""The one filter that the text game and the inspector show steps through."""

from gamestate import Carried, Event, Remove, Rules, Say, Store, Symbol, WorldBuilder
from gamestate.tools.play.view import HiddenMove, PlayerView

ANN = Symbol("ann")


class Eat(Event):
    thing: Symbol


rules = Rules()
rules.visible("sweet")(lambda world, viewer, sweet: world[sweet].where == Carried(viewer))
rules.visible("vault")(lambda world, viewer, vault: False)
rules.on(Eat)(lambda world, g, e: [Remove(e.thing), Say("Munch."), Say("Sour!", to=g.actor)])


def after(*moves):
    b = WorldBuilder(seed=1)
    hall, vault = b.place("hall", "room"), b.place("vault", "vault")
    for name, place in (("ann", hall), ("bob", hall), ("spy", vault)):
        b.make("sweet", at=Carried(b.make("person", at=place, id=name)), id=f"sweet({name})")
    b.make("sweet", at=hall, id="sweet(wrapped)")
    store = Store(b.build(), rules)
    for actor, sweet in moves:
        store.dispatch(Eat(Symbol(f"sweet({sweet})")), actor)
    return PlayerView(store.world, rules, ANN).entry(store, store.position)


def test_a_player_is_shown_their_own_event_even_if_what_it_names_is_gone():
    entry = after(("ann", "ann"))
    assert (entry.event, entry.said) == (Eat(Symbol("sweet(ann)")), ["Munch.", "Sour!"])
    assert (entry.rule, entry.commands) == (None, [])


def test_an_event_that_was_played_for_them_is_hidden_if_it_names_a_secret():
    entry = after(("ann", "wrapped"))
    assert (entry.event, entry.actor) == (HiddenMove(), ANN)
    assert "wrapped" not in repr(entry)


def test_anothers_event_is_hidden_and_so_is_an_actor_whom_the_player_does_not_see():
    seen, unseen = after(("bob", "bob")), after(("spy", "spy"))
    assert (seen.event, seen.actor, seen.said) == (HiddenMove(), Symbol("bob"), ["Munch."])
    assert "spy" not in repr(unseen)
