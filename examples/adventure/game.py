"""The crown is in the vault, the vault is locked, and the key is in a chest with a spider."""

from gamestate import (
    GAME,
    Arrive,
    Carried,
    Cmd,
    Door,
    Emit,
    Event,
    Globals,
    Leave,
    Make,
    Move,
    Placed,
    Refused,
    Remove,
    Rules,
    Say,
    Set,
    Swing,
    Symbol,
    Tick,
    Wait,
    World,
    WorldBuilder,
)
from gamestate.upgrades import (
    add_default,
    compose,
    remove_place,
    rename_address,
    rename_setting,
    rename_template,
    split_place,
)

# The clock counts turns. Every action emits this, so the house moves within the player's own step, and
# one undo takes back both.
END_TURN = Emit(Tick(1))
POISON_TURNS = 4


class Take(Event):
    thing: Symbol


class Drop(Event):
    thing: Symbol


class Unlatch(Event):
    thing: Symbol


class Use(Event):
    thing: Symbol
    on: Symbol


class Rest(Event):
    pass


def new_world(seed: int | None = None) -> World:
    b = WorldBuilder(seed=seed, version=2)
    b.template("person", {"health": 10, "poisoned": False})
    b.template("chest", {"open": False})
    b.template("door", {"open": False})
    b.template("item", {"worth": 0})
    b.template("item(coin)", {"worth": 5})
    b.set(GAME, "score", 0)

    hall = b.place("house(hall)", "room", {"text": "A draughty hall."})
    kitchen = b.place("house(kitchen)", "room", {"text": "A cold kitchen."})
    pantry = b.place("house(pantry)", "room", {"text": "A narrow pantry."})
    cellar = b.place("house(cellar)", "room", {"text": "A damp cellar, hung with webs."})
    vault = b.place("house(vault)", "room", {"text": "The vault."})
    door = b.make("door", at=hall, name="vault")
    b.way(hall, "north", vault, back="south", via=Door(door))
    b.way(hall, "east", kitchen, back="west")
    b.way(kitchen, "east", pantry, back="west")
    b.way(hall, "down", cellar, back="up")

    # Whatever the author places has a name. A number would depend on what was made before it.
    chest = b.make("chest", at=cellar, name="old")
    b.make("item(key)", at=chest, name="key", settings={"opens": door, "worth": 10})
    b.make("item(antidote)", at=pantry, name="antidote")
    b.make("item(crown)", at=vault, name="crown", settings={"worth": 50})
    b.set(GAME, "wanderer", b.make("person(butler)", at=kitchen, name="butler"))
    b.play_as(b.make("person(you)", at=hall, name="you"))
    return b.build()


upgrades = {
    1: compose(
        rename_address("house(basement)", "house(cellar)"),
        rename_template("item(potion)", "item(antidote)"),
        rename_setting("hp", "health", template="person"),
        rename_address("house(hall)(door(1))", "house(hall)(door(vault))"),
        rename_address("house(kitchen)(person(1))", "house(kitchen)(person(butler))"),
        add_default(
            GAME, "wanderer", Symbol("house(kitchen)(person(butler))")
        ),  # the butler used to stand still
        split_place(
            "house(kitchen)",
            "house(pantry)",
            things=["item(antidote)"],
            link=("east", "west"),
            settings={"text": "A narrow pantry."},
        ),
        remove_place("house(porch)", into="house(hall)"),
    ),
}


def won(world: World) -> bool:
    return any(world.is_a(thing, "item(crown)") for thing in world.contents(world.friend.id))


def noun(world: World, thing: Symbol) -> str:
    """What the player calls a thing: "key" for an `item(key)`, "chest" for a `chest`."""
    template = Symbol(world[thing].template)
    return str(template.name or template.kind)


def visible(world: World, room: Symbol) -> list[Symbol]:
    """What is in a room and its open containers, and the doors of its ways."""
    things = [thing for thing in world.contents(room) if thing != world.friend.id]
    inside = [inner for box in things if world.setting(box, "open") for inner in world.contents(box)]
    doors = [way.via.id for way in world.places[room].ways if isinstance(way.via, Door)]
    return list(dict.fromkeys(things + inside + doors))


def describe(world: World, room: Symbol) -> str:
    things = ", ".join(noun(world, thing) for thing in visible(world, room)) or "nothing"
    ways = ", ".join(way.dir for way in world.places[room].ways)
    return f"{world.setting(room, 'text')} You see: {things}. Ways: {ways}."


def require_carried(g: Globals, thing: Symbol) -> None:
    if g.instances[thing].where != Carried(g.actor):
        raise Refused(f"You are not carrying the {noun(g.world, thing)}.")


rules = Rules()


@rules.on(Leave)
def locked_way(world: World, g: Globals, e: Leave) -> None:
    if world.has_way(e.place, e.dir) and not world.leads(e.place, e.dir):
        raise Refused("The door is locked.")


@rules.on(Arrive)
def arrive(world: World, g: Globals, e: Arrive) -> list[Cmd]:
    return [Say(describe(world, e.place)), END_TURN]


@rules.on(Rest)
def rest(world: World, g: Globals, e: Rest) -> list[Cmd]:
    return [Say("Time passes."), END_TURN]


@rules.on(Take, "item")
def take(world: World, g: Globals, e: Take) -> list[Cmd]:
    if g.instances[e.thing].where == Carried(g.actor):
        raise Refused("You have it already.")
    score = world.setting(GAME, "score") + world.setting(e.thing, "worth")
    return [Move(e.thing, Carried(g.actor)), Set(GAME, "score", score), Say("Taken."), END_TURN]


@rules.on(Drop, "item")
def drop(world: World, g: Globals, e: Drop) -> list[Cmd]:
    require_carried(g, e.thing)
    score = world.setting(GAME, "score") - world.setting(e.thing, "worth")
    return [Move(e.thing, Placed(g.friend.at)), Set(GAME, "score", score), Say("Dropped."), END_TURN]


@rules.on(Unlatch, "chest")
def open_chest(world: World, g: Globals, e: Unlatch) -> list[Cmd]:
    if world.setting(e.thing, "open"):
        raise Refused("It is open already.")
    coins = g.roll(2)
    found = [noun(world, thing) for thing in world.contents(e.thing)] + ["coin"] * coins
    return [
        Swing(e.thing, open=True),
        *[Make("item(coin)", at=e.thing)] * coins,
        Say(f"The chest creaks open. Inside: {', '.join(found)}."),
        Say("A spider bites you!"),
        Set(g.actor, "poisoned", True),
        END_TURN,
        Wait(POISON_TURNS),  # what follows waits in the world, so it survives saves and undo
        Set(g.actor, "poisoned", False),
        Say("The bite has healed."),
    ]


@rules.on(Use, "item(key)")
def unlock(world: World, g: Globals, e: Use) -> list[Cmd]:
    require_carried(g, e.thing)
    if world.setting(e.thing, "opens") != e.on or world.setting(e.on, "open"):
        raise Refused("There is no lock there for it to turn.")
    return [Swing(e.on, open=True), Say("The lock turns, and the door swings open."), END_TURN]


@rules.on(Use, "item(antidote)")
def cure(world: World, g: Globals, e: Use) -> list[Cmd]:
    require_carried(g, e.thing)
    if not world.setting(e.on, "poisoned"):
        raise Refused("That would be a waste.")
    return [Remove(e.thing), Set(e.on, "poisoned", False), Say("The poison is gone."), END_TURN]


@rules.on(Take)
@rules.on(Drop)
@rules.on(Unlatch)
@rules.on(Use)
def otherwise(world: World, g: Globals, e: Take | Drop | Unlatch | Use) -> None:
    raise Refused(f"You can't do that with the {noun(world, e.thing)}.")


@rules.on(Tick)
def end_turn(world: World, g: Globals, e: Tick) -> list[Cmd]:
    return [*poison(world, g), *wander(world, g)]


def poison(world: World, g: Globals) -> list[Cmd]:
    if not world.setting(g.actor, "poisoned"):
        return []
    health = world.setting(g.actor, "health") - g.roll(2)
    return [Set(g.actor, "health", health), Say(f"The poison burns. Health: {health}.")]


def wander(world: World, g: Globals) -> list[Cmd]:
    butler = world.setting(GAME, "wanderer")
    here = world.places[world.place_of(butler) or g.friend.at]
    way = here.ways[g.roll(len(here.ways)) - 1]
    if not world.passable(way):
        return []
    news = {here.id: f"The butler goes {way.dir}.", way.to: "The butler wanders in."}.get(g.friend.at)
    return [Move(butler, Placed(way.to)), *([Say(news)] if news else [])]
