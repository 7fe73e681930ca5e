"""Turns typed lines into events, and steps into text."""

from pathlib import Path

from examples.adventure import game
from gamestate import GAME, Event, GameStateError, Leave, Refused, Store, Symbol, World, load, save

HELP = "Try: go north, take X, drop X, open X, use X on Y, wait, look, inventory, undo, save, quit."


def thing_called(world: World, name: str, carried_first: bool = False) -> Symbol:
    here, carried = game.visible(world, world.friend.at), world.contents(world.friend.id)
    for thing in carried + here if carried_first else here + carried:
        if game.noun(world, thing) == name:
            return thing
    if name == "me":
        return world.friend.id
    raise Refused(f"You see no {name} here.")


def event_for(world: World, words: list[str]) -> Event:
    match words:
        case ["go", direction] | [("north" | "south" | "east" | "west" | "up" | "down") as direction]:
            return Leave(world.friend.at, direction)
        case ["take", name]:
            return game.Take(thing_called(world, name))
        case ["drop", name]:
            return game.Drop(thing_called(world, name, carried_first=True))
        case ["open", name]:
            return game.Unlatch(thing_called(world, name))
        case ["use", name, "on", other]:
            return game.Use(thing_called(world, name), thing_called(world, other))
        case ["wait"]:
            return game.Rest()
    raise Refused(HELP)


def score(world: World) -> int:
    return world.get(GAME, game.Game).score


def answer(store: Store, line: str, path: Path) -> str:
    world, me = store.world, store.world.friend
    try:
        match words := line.lower().split():
            case ["look"]:
                return game.describe(world, me.at)
            case ["inventory"]:
                carried = ", ".join(game.noun(world, thing) for thing in world.contents(me.id)) or "nothing"
                health = world.get(me.id, game.You).health
                return f"You carry: {carried}. Health: {health}. Score: {score(world)}."
            case ["undo"]:
                return f"Undone. {game.describe(store.undo(), store.world.friend.at)}"
            case ["save"]:
                save(world, path, summary={"score": score(world)})
                return f"Saved to {path}."
        return "\n".join(store.dispatch(event_for(world, words)).said)
    except GameStateError as error:
        return str(error)


def play(path: Path) -> None:
    saved = load(path, upgrades=game.upgrades, templates=game.TEMPLATES) if path.exists() else None
    store = Store(saved or game.new_world(), game.rules)
    print(answer(store, "look", path), HELP, sep="\n")
    while not game.won(store.world):
        line = input("> ")
        if line.strip().lower() == "quit":
            return
        print(answer(store, line, path))
    print(f"The crown is yours. Score: {score(store.world)}.")
