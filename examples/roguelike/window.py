"""Turns keys into events, undo and menus, and shows the result with tcod."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from string import ascii_lowercase

import tcod.context
import tcod.event
from tcod.console import Console

from examples.roguelike import drawing, game
from examples.roguelike.dungeon import Direction
from gamestate import GameStateError, Refused, Store, peek

SLOTS = 3
WALKS: dict[str, Direction] = {
    "up": "N",
    "right": "E",
    "down": "S",
    "left": "W",
    "pageup": "NE",
    "pagedown": "SE",
    "end": "SW",
    "home": "NW",
    "8": "N",
    "9": "NE",
    "6": "E",
    "3": "SE",
    "2": "S",
    "1": "SW",
    "4": "W",
    "7": "NW",
}
Menu = tuple[str, list[tuple[str, Callable[[], object]]]]  # its title, and each line with what it does


class Screen:
    """All that is not in the world: the open menu and the last notice."""

    def __init__(self, saves: Path, seed: int | None = None) -> None:
        self.slots = [saves / f"slot{n + 1}.gsave" for n in range(SLOTS)]
        self.store = Store(game.new_world(seed), game.rules)
        self.notice = "Walk with the arrows or the number pad."
        self.menu: Menu | None = (
            self._slot_menu("Load", self._load) if any(map(Path.exists, self.slots)) else None
        )
        self.is_open = True

    def press(self, key: str) -> None:
        menu, self.menu, self.notice = self.menu, None, ""
        try:
            if menu is None:
                self._act(key)
            elif choice := dict(zip(ascii_lowercase, menu[1], strict=False)).get(key):
                choice[1]()
        except (GameStateError, OSError) as error:
            self.notice = str(error)

    def draw(self, console: Console) -> None:
        drawing.draw(console, self.store.world, self.notice)
        if self.menu:
            drawing.draw_menu(console, self.menu[0], [line for line, _ in self.menu[1]])

    def _act(self, key: str) -> None:
        store, world = self.store, self.store.world
        hero = world.get(world.friend.id, game.Hero)
        match key:
            case _ if key in WALKS:
                store.dispatch(game.Walk(WALKS[key]))
            case "." | "5":
                store.dispatch(game.Rest())
            case ">" | "return":
                store.dispatch(game.Descend())
            case "g":
                if not (items := world.all(game.Item, at=world.friend.at, pos=hero.pos)):
                    raise Refused("There is nothing here.")
                store.dispatch(game.Take(items[0].id))
            case "i":
                pack = [world.get(id, game.Item) for id in world.contents(hero.id)]
                self.menu = "Use", [self._use_line(item) for item in pack]
            case "z":
                store.undo()
            case "y":
                store.redo()
            case "s":
                self.menu = self._slot_menu("Save", self._save)
            case "l":
                self.menu = self._slot_menu("Load", self._load)
            case "n":
                self.menu = "New game", [("Leave this one, unsaved", self._restart)]
            case "q":
                self.menu = "Quit", [("Leave this game, unsaved", self._quit)]

    def _use_line(self, item: game.Item) -> tuple[str, Callable[[], object]]:
        label = f"{drawing.label(item)} (in hand)" if item.worn else drawing.label(item)
        return label, partial(self.store.dispatch, game.Use(item.id))

    def _slot_menu(self, title: str, action: Callable[[Path], None]) -> Menu:
        return title, [(describe(slot), partial(action, slot)) for slot in self.slots]

    def _save(self, slot: Path) -> None:
        slot.parent.mkdir(parents=True, exist_ok=True)
        game.save_slot(self.store.world, slot)
        self.notice = "Saved."

    def _load(self, slot: Path) -> None:
        if not slot.exists():
            raise Refused("That slot is empty.")
        self.store, self.notice = Store(game.load_slot(slot), game.rules), "Loaded."

    def _restart(self) -> None:
        self.store = Store(game.new_world(), game.rules)

    def _quit(self) -> None:
        self.is_open = False


def describe(slot: Path) -> str:
    """A line for a menu. `peek` reads the summary without loading the world."""
    try:
        return "Floor {depth}, {hp} HP, turn {turns}".format_map(peek(slot).summary)
    except (GameStateError, KeyError):
        return "Unreadable" if slot.exists() else "Empty"


def key_of(event: tcod.event.KeyDown) -> str:
    key = event.sym.label.lower().removeprefix("keypad ")
    return ">" if key == "." and event.mod & tcod.event.Modifier.SHIFT else key


def play(saves: Path, seed: int | None = None) -> None:
    screen, console = Screen(saves, seed), drawing.new_console()
    with tcod.context.new(console=console, title="The Amulet") as context:
        while screen.is_open:
            screen.draw(console)
            context.present(console, keep_aspect=True)
            for event in tcod.event.wait():
                if isinstance(event, tcod.event.Quit):
                    return
                if isinstance(event, tcod.event.KeyDown):
                    screen.press(key_of(event))
