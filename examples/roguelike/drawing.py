"""Draws a world, and menus over it, on a console."""

from string import ascii_lowercase

import numpy
from tcod.console import Console

from examples.roguelike import game
from examples.roguelike.dungeon import FLOORS, HEIGHT, WIDTH, Pos, field_of_view
from gamestate import World

Colour = tuple[int, int, int]

SIZE = WIDTH, HEIGHT + 7
DARK, PANEL, TEXT, FAINT = (10, 10, 16), (26, 26, 38), (230, 226, 214), (140, 140, 156)
GOLD, RED = (255, 208, 80), (170, 44, 48)
LOOKS: dict[type, tuple[str, Colour]] = {
    game.Rat: ("r", (226, 190, 160)),
    game.Orc: ("o", (130, 230, 110)),
    game.Troll: ("T", (255, 110, 90)),
    game.Wraith: ("W", (170, 220, 255)),
    game.Potion: ("!", (255, 130, 230)),
    game.Sword: ("/", (140, 220, 255)),
    game.Shield: ("[", (140, 220, 255)),
    game.Amulet: ('"', GOLD),
}
KEYS = "g take  i use  > descend  . rest  z undo  y redo  s save  l load  n new  q quit"


def new_console() -> Console:
    return Console(*SIZE, order="F")  # indexed [x, y], as a Grid is


def draw(console: Console, world: World, notice: str = "") -> None:
    hero, floor = world.get(world.friend.id, game.Hero), world.get(world.friend.at, game.Floor)
    console.clear(fg=TEXT, bg=DARK)
    _draw_floor(console, world, hero, floor)
    _draw_panel(console, world, hero, floor)
    if hero.hp <= 0:
        notice = "You have died. Press z to undo, or n for a new game."
    elif game.won(world):
        notice = f"You have won the amulet, in {hero.turns} turns!"
    console.print(24, HEIGHT + 5, notice, fg=GOLD, width=WIDTH - 24, height=1)


def draw_menu(console: Console, title: str, lines: list[str]) -> None:
    lines = [f"{letter}) {line}" for letter, line in zip(ascii_lowercase, lines, strict=False)] or [
        "Nothing."
    ]
    width, height = max(24, *map(len, lines)) + 4, len(lines) + 3
    x, y = (WIDTH - width) // 2, (HEIGHT - height) // 2
    console.draw_rect(x, y, width, height, ord(" "), bg=PANEL)
    console.draw_rect(x, y, width, 1, ord(" "), bg=GOLD)
    console.print(x + 2, y, title, fg=DARK)
    console.print(x + 2, y + 2, "\n".join(lines), fg=TEXT)


def label(item: game.Item) -> str:
    return f"{game.name(item)} +{item.strength}" if item.strength else game.name(item)


def _draw_floor(console: Console, world: World, hero: game.Hero, floor: game.Floor) -> None:
    walls = numpy.asarray(floor.walls)
    view = field_of_view(walls, hero.pos)
    seen = view | floor.seen
    cells = console.rgb[:, :HEIGHT]
    cells[seen & walls] = ord("#"), (70, 74, 104), (44, 46, 68)
    cells[seen & ~walls] = ord("."), (62, 66, 92), (20, 21, 32)
    cells[view & walls] = ord("#"), (190, 152, 96), (132, 100, 58)
    cells[view & ~walls] = ord("."), (150, 124, 80), (58, 46, 30)

    def put(pos: Pos, glyph: str, colour: Colour) -> None:
        console.print(*pos, glyph, fg=colour)

    if seen[floor.down] and floor.depth < FLOORS:
        put(floor.down, ">", TEXT)
    for item in world.all(game.Item, at=floor.id):
        if seen[item.pos]:
            put(item.pos, *LOOKS[type(item)])
    for monster in world.all(game.Monster, at=floor.id):
        if view[monster.pos]:
            put(monster.pos, *LOOKS[type(monster)])
    put(hero.pos, "@", (255, 255, 255) if hero.hp > 0 else RED)


def _draw_panel(console: Console, world: World, hero: game.Hero, floor: game.Floor) -> None:
    console.draw_rect(0, HEIGHT, WIDTH, 6, ord(" "), bg=PANEL)
    console.draw_rect(1, HEIGHT + 1, 20, 1, ord(" "), bg=(60, 24, 28))
    console.bg[1 : 1 + 20 * max(0, hero.hp) // hero.max_hp, HEIGHT + 1] = RED
    console.print(2, HEIGHT + 1, f"HP {max(0, hero.hp)}/{hero.max_hp}", fg=TEXT)
    console.print(1, HEIGHT + 2, f"Floor {floor.depth}, turn {hero.turns}", fg=TEXT)
    worn = [label(item) for item in world.all(game.Item, at=hero.id) if item.worn]
    console.print(1, HEIGHT + 3, "\n".join(worn), fg=LOOKS[game.Sword][1])
    for age, line in enumerate(reversed(hero.log[-4:])):
        console.print(24, HEIGHT + 4 - age, line, fg=FAINT if age else TEXT)
    console.print(0, HEIGHT + 6, KEYS, fg=FAINT)
