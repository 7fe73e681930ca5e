"""A base that a class has gained since its world was saved counts, or `UpgradeError` asks for the class."""

import sys
import types

import pytest

import gamestate as gs

OLD = """
class Scroll(gs.Template): ...
class Cipher(gs.Template): ...
class Missive(Scroll): ...
"""
NEW = OLD.replace("Missive(Scroll)", "Missive(Scroll, Cipher)")


@pytest.fixture
def game(monkeypatch):
    monkeypatch.setitem(sys.modules, "missives", module := types.ModuleType("missives"))
    module.gs = gs
    exec(OLD, vars(module))
    yield module
    module.Scroll = module.Cipher = module.Missive = gs.Template  # as if they were gone


def built(game, *others):
    b = gs.WorldBuilder(seed=1)
    b.make(game.Missive(), at=b.place("hall", "room"), id="it")
    b.play_as(b.make(gs.Person(), at="hall", id="ann"))
    for other in others:
        b.make(other(), at="hall")
    return b.build()


def by_visible(world, kind):
    rules = gs.Rules()
    rules.visible(kind)(lambda world, viewer, id: False)
    return "it" not in rules.seen_by(world, "ann")


def by_a_rule(world, kind):
    rules = gs.Rules()
    rules.on(gs.Pull, kind)(lambda world, g, e: [])
    return rules.step(world, gs.Pull("it"))


def by_a_reference(world, kind):
    rules, event = gs.Rules(), type(gs.Event)("Crack", (gs.Event,), {"__annotations__": {"x": gs.Ref[kind]}})
    rules.on(event)(lambda world, g, e: [])
    return event("it") in rules.available(world)


@pytest.mark.parametrize(
    "finds",
    [
        lambda world, kind: world.get("it", kind),
        lambda world, kind: world.get("it") in world.all(kind),
        lambda world, kind: gs.Symbol("it") in world.find(kind),
        lambda world, kind: world.is_a("it", kind),
        by_visible,
        by_a_rule,
        by_a_reference,
    ],
)
@pytest.mark.parametrize("has_the_base", [False, True])
@pytest.mark.parametrize("is_loaded", [False, True])
def test_a_new_base_is_noticed_at_its_first_use(game, finds, has_the_base, is_loaded):
    world = built(game, *[game.Cipher] * has_the_base)
    assert not world.is_a("it", game.Cipher)
    exec(NEW, vars(game))
    world = gs.loads(gs.dumps(world)) if is_loaded else world
    for _ in range(2):  # an upgraded copy does not excuse it
        with pytest.raises(
            gs.UpgradeError, match=r"scroll\(missive\) was saved without the base cipher.*templates="
        ):
            finds(world, game.Cipher)
        assert finds(gs.upgrade(world, templates=[game.Missive]), game.Cipher)
    assert len(world.all(game.Scroll)) == 1


def test_an_older_step_may_name_a_base_that_a_class_has_gained_since(game):
    world, found = built(game, game.Cipher), []
    exec(NEW, vars(game))
    steps = {1: lambda old: found.extend(old.find(game.Cipher)) or old}
    assert (len(gs.upgrade(world, steps, templates=[game.Missive]).all(game.Cipher)), len(found)) == (2, 1)


def test_a_world_of_one_class_is_not_refused_for_the_bases_of_another_of_that_name(game):
    world, _other = built(game), type("Missive", (game.Scroll, game.Cipher), {})
    assert world.all(game.Cipher) == []


def test_a_replay_declares_a_new_base_with_its_class(game):
    rules = gs.Rules()
    rules.on(gs.Pull)(lambda world, g, e: g.make(game.Missive(), at="hall") and [])
    (store := gs.Store(built(game), rules)).dispatch(gs.Pull("it"))
    exec(NEW, vars(game))
    assert gs.replay(store.trace(), rules, [game.Missive]) is None
