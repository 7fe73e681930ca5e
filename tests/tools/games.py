"""Small games whose shortest solutions are known."""

from gamestate import (
    GAME,
    Carried,
    Door,
    Event,
    Flip,
    Move,
    Pull,
    Refused,
    Rules,
    Set,
    Swing,
    Symbol,
    WorldBuilder,
)


class Take(Event):
    thing: Symbol


def room(number):
    return Symbol("house").child("room", number)


def corridor(rooms, furnish=lambda builder: None, *, door=None, seed=1):
    """Rooms from 1 eastward, with the friend in the first. A shut `door(1)` bars the way east from room `door`."""
    builder = WorldBuilder(seed=seed)
    for number in range(1, rooms + 1):
        builder.place(room(number), "room")
    for number in range(1, rooms):
        via = (
            {"via": Door(builder.make("door", room(number), settings={"open": False}))}
            if number == door
            else {}
        )
        builder.way(room(number), "E", room(number + 1), back="W", **via)
    builder.play_as(builder.make("person", at=room(1)))
    furnish(builder)
    return builder.build()


def things(template, *rooms, **settings):
    return lambda builder: [builder.make(template, at=room(number), settings=settings) for number in rooms]


def on_pull(on_event, template="lever"):
    rules = Rules()
    rules.on(Pull, template, name="lever")(on_event)
    return rules


def flipping():
    return on_pull(lambda world, g, e: [Flip(e.thing)])


def counting():
    return on_pull(lambda world, g, e: [Set(GAME, "count", world.setting(GAME, "count", 0) + 1)])


def with_keys(needed):
    """Levers flip, keys are taken, and the door opens to whoever carries enough."""
    rules = flipping()
    rules.on(Take, "key", name="take")(lambda world, g, e: [Move(e.thing, Carried(g.actor))])

    @rules.on(Pull, "door")
    def unlock(world, g, e):
        if len(world.contents(g.actor)) < needed:
            raise Refused("It is locked.")
        return [Swing(e.thing, True)]

    return rules


def is_in(number):
    return lambda world: world.friend.at == room(number)


def played(world, rules, events):
    for event in events:
        world = rules.step(world, event).after
    return world
