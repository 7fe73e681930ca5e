from gamestate import Event, Make, Pull, Rules, Symbol
from gamestate.cli.textgame.parser import named_events, read_event
from gamestate.cli.textgame.scene import Scene
from tests.cli import workshop


class Touch(Event):
    thing: Symbol


class Rub(Touch):
    pass


def test_the_actions_are_the_available_events_subclasses_and_offers_included():
    world, rules = workshop.new_world(), Rules(rule for rule in workshop.rules if rule.name != "smash")
    rules.on(Touch, "key")(lambda world, g, e: [])
    rules.on(Rub, "lamp")(lambda world, g, e: [])
    rules.offer(lambda world, actor: [workshop.Bet(1), workshop.Brew()])
    assert Scene(world, rules, None).actions.events == rules.available(world)


def test_a_rule_that_fails_on_one_thing_hides_no_other():
    world, rules = workshop.new_world(), Rules()
    world = world.apply(*[Make("key(brass)", at=world.friend.at)] * 10)
    rules.on(Pull, "key(brass)")(lambda world, g, e: 1 // 0)
    rules.on(Pull, "lamp")(lambda world, g, e: [])
    actions = Scene(world, rules, None).actions
    assert actions.events == [Pull(world.find("lamp")[0])]
    assert len(actions.faults) == 3


def test_an_events_phrase_reads_back_as_that_event():
    scene = Scene(workshop.new_world(), workshop.rules, None)
    for topic in ("the war", "about time", "On"):
        event = workshop.Ask(scene.world.find("lamp")[0], topic)
        assert read_event(scene, named_events(scene, scene.phrase(event).split())) == event
