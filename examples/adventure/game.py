"""The crown is in the vault, the vault is locked, and the key is in a chest with a spider."""

import gamestate as gs
import gamestate.upgrades as up
from gamestate import GAME, Cmd, Event, Globals, Person, Refused, Say, Symbol, Template, World

# The clock counts turns. Every action emits this, so the house moves within the player's own step, and
# one undo takes back both.
END_TURN = gs.Emit(gs.Tick(1))
POISON_TURNS = 4


class Game(Template):  # the settings at GAME
    wanderer: Symbol
    score: int = 0


class Room(Template):
    text: str


class Door(Template):
    open: bool = False


class Chest(Template):
    open: bool = False


class Item(Template):
    worth: int = 0


class Key(Item):
    opens: Symbol


class Coin(Item):
    worth: int = 5


class Antidote(Item): ...


class Crown(Item): ...


class You(Person):
    health: int = 10
    poisoned: bool = False


TEMPLATES = [Game, Room, Door, Chest, Key, Coin, Antidote, Crown, You]


class Take(Event):
    thing: Symbol


class Drop(Event):
    thing: Symbol


class Unlatch(Event):
    thing: Symbol


class Use(Event):
    thing: Symbol
    on: Symbol


class Rest(Event): ...


def new_world(seed: int | None = None) -> World:
    b = gs.WorldBuilder(seed=seed, version=2)
    for template in TEMPLATES:
        b.template(template)
    hall = b.place("house(hall)", Room(text="A draughty hall."))
    kitchen = b.place("house(kitchen)", Room(text="A cold kitchen."))
    pantry = b.place("house(pantry)", Room(text="A narrow pantry."))
    cellar = b.place("house(cellar)", Room(text="A damp cellar, hung with webs."))
    vault = b.place("house(vault)", Room(text="The vault."))
    door = b.make(Door(), at=hall, name="vault")
    b.way(hall, "north", vault, back="south", via=gs.Door(door))
    b.way(hall, "east", kitchen, back="west")
    b.way(kitchen, "east", pantry, back="west")
    b.way(hall, "down", cellar, back="up")

    # Whatever the author places has a name. A number would depend on what was made before it.
    b.make(Key(opens=door, worth=10), at=b.make(Chest(), at=cellar, name="old"), name="key")
    b.make(Antidote(), at=pantry, name="antidote")
    b.make(Crown(worth=50), at=vault, name="crown")
    b.set(GAME, "wanderer", b.make("person(butler)", at=kitchen, name="butler"))
    b.play_as(b.make(You(), at=hall, name="you"))
    return b.build()


upgrades = {
    1: up.compose(
        up.rename_address("house(basement)", "house(cellar)"),
        up.rename_template("item(potion)", "item(antidote)"),
        up.rename_setting("hp", "health", template="person"),
        up.rename_address("house(hall)(door(1))", "house(hall)(door(vault))"),
        up.rename_address("house(kitchen)(person(1))", "house(kitchen)(person(butler))"),
        up.add_default(GAME, "wanderer", Symbol("house(kitchen)(person(butler))")),  # he used to stand still
        up.split_place(
            "house(kitchen)",
            "house(pantry)",
            things=["item(antidote)"],
            link=("east", "west"),
            settings={"text": "A narrow pantry."},
        ),
        up.remove_place("house(porch)", into="house(hall)"),
    ),
}


def won(world: World) -> bool:
    return bool(world.all(Crown, at=world.friend.id))


def noun(world: World, thing: Symbol) -> str:
    """What the player calls a thing: "key" for an `item(key)`, "chest" for a `chest`."""
    template = Symbol(world[thing].template)
    return str(template.name or template.kind)


def visible(world: World, room: Symbol) -> list[Symbol]:
    """What is in a room and its open chests, and the doors of its ways."""
    things = [thing for thing in world.contents(room) if thing != world.friend.id]
    inside = [thing for chest in world.all(Chest, at=room, open=True) for thing in world.contents(chest.id)]
    doors = [way.via.id for way in world.places[room].ways if isinstance(way.via, gs.Door)]
    return list(dict.fromkeys(things + inside + doors))


def describe(world: World, room: Symbol) -> str:
    things = ", ".join(noun(world, thing) for thing in visible(world, room)) or "nothing"
    ways = ", ".join(way.dir for way in world.places[room].ways)
    return f"{world.get(room, Room).text} You see: {things}. Ways: {ways}."


def require_carried(g: Globals, thing: Symbol) -> None:
    if thing not in g.world.contents(g.actor):
        raise Refused(f"You are not carrying the {noun(g.world, thing)}.")


rules = gs.Rules()


@rules.on(gs.Leave)
def locked_way(world: World, g: Globals, e: gs.Leave) -> None:
    if world.has_way(e.place, e.dir) and not world.leads(e.place, e.dir):
        raise Refused("The door is locked.")


@rules.on(gs.Arrive)
def arrive(world: World, g: Globals, e: gs.Arrive) -> list[Cmd]:
    return [Say(describe(world, e.place)), END_TURN]


@rules.on(Rest)
def rest(world: World, g: Globals, e: Rest) -> list[Cmd]:
    return [Say("Time passes."), END_TURN]


@rules.on(Take, Item)
def take(world: World, g: Globals, e: Take) -> list[Cmd]:
    if e.thing in world.contents(g.actor):
        raise Refused("You have it already.")
    g.get(GAME, Game).score += g.get(e.thing, Item).worth
    return [gs.Move(e.thing, gs.Carried(g.actor)), Say("Taken."), END_TURN]


@rules.on(Drop, Item)
def drop(world: World, g: Globals, e: Drop) -> list[Cmd]:
    require_carried(g, e.thing)
    g.get(GAME, Game).score -= g.get(e.thing, Item).worth
    return [gs.Move(e.thing, gs.Placed(g.friend.at)), Say("Dropped."), END_TURN]


@rules.on(Unlatch, Chest)
def open_chest(world: World, g: Globals, e: Unlatch) -> list[Cmd]:
    if (chest := g.get(e.thing, Chest)).open:
        raise Refused("It is open already.")
    chest.open = g.get(g.actor, You).poisoned = True
    for _ in range(g.roll(2)):
        g.make(Coin(), at=chest.id)
    found = ", ".join(noun(g.world, thing) for thing in g.world.contents(chest.id))
    return [
        Say(f"The chest creaks open. Inside: {found}."),
        Say("A spider bites you!"),
        END_TURN,
        gs.Wait(POISON_TURNS),  # what follows waits in the world, so it survives saves and undo
        gs.Set(g.actor, "poisoned", False),
        Say("The bite has healed."),
    ]


@rules.on(Use, Key)
def unlock(world: World, g: Globals, e: Use) -> list[Cmd]:
    require_carried(g, e.thing)
    if g.get(e.thing, Key).opens != e.on or (door := g.get(e.on, Door)).open:
        raise Refused("There is no lock there for it to turn.")
    door.open = True
    return [Say("The lock turns, and the door swings open."), END_TURN]


@rules.on(Use, Antidote)
def cure(world: World, g: Globals, e: Use) -> list[Cmd]:
    require_carried(g, e.thing)
    if e.on != g.actor or not (you := g.get(e.on, You)).poisoned:
        raise Refused("That would be a waste.")
    you.poisoned = False
    return [gs.Remove(e.thing), Say("The poison is gone."), END_TURN]


@rules.on(Take)
@rules.on(Drop)
@rules.on(Unlatch)
@rules.on(Use)
def otherwise(world: World, g: Globals, e: Take | Drop | Unlatch | Use) -> None:
    raise Refused(f"You can't do that with the {noun(world, e.thing)}.")


@rules.on(gs.Tick)
def end_turn(world: World, g: Globals, e: gs.Tick) -> list[Cmd]:
    if (you := g.get(g.actor, You)).poisoned:
        you.health -= g.roll(2)
        g.do(Say(f"The poison burns. Health: {you.health}."))
    butler = g.get(GAME, Game).wanderer
    here = world.places[world.place_of(butler) or g.friend.at]
    way = here.ways[g.roll(len(here.ways)) - 1]
    if not world.passable(way):
        return []
    news = {here.id: f"The butler goes {way.dir}.", way.to: "The butler wanders in."}.get(g.friend.at)
    return [gs.Move(butler, gs.Placed(way.to)), *([Say(news)] if news else [])]
