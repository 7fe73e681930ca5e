"""Draws a level once, then only the tiles that a step, an undo or a redo changed."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pygame

from examples.sokoban import game
from gamestate import Change, Leave, Refused, Store, Symbol, World

SIZE = 72
WALL, FLOOR, GOAL, CRATE, PLAYER = "#343a4a", "#e9e2d0", "#3d9970", "#b9803f", "#3572c6"
ARROWS = {pygame.K_UP: "N", pygame.K_RIGHT: "E", pygame.K_DOWN: "S", pygame.K_LEFT: "W"}


def draw(screen: pygame.Surface, world: World, tiles: Iterable[Symbol]) -> None:
    for tile in (world.get(id, game.Tile) for id in tiles):
        area = pygame.Rect(tile.x * SIZE, tile.y * SIZE, SIZE, SIZE)
        is_goal = isinstance(tile, game.Goal)
        screen.fill(FLOOR, area.inflate(-2, -2))
        if is_goal:
            pygame.draw.circle(screen, GOAL, area.center, SIZE * 0.4, width=4)
        if world.all(game.Crate, at=tile.id):
            pygame.draw.rect(screen, GOAL if is_goal else CRATE, area.inflate(-12, -12), border_radius=8)
        if tile.id == world.friend.at:
            pygame.draw.circle(screen, PLAYER, area.center, SIZE * 0.28)


def touched(changes: list[Change]) -> set[Symbol]:
    """The tiles that something left or reached."""
    return {where.at for change in changes if change.part == "where" for where in (change.old, change.new)}


def show(store: Store) -> pygame.Surface:
    """Open a window on a store. From then on it follows the store's changes."""
    tiles = store.world.all(game.Tile)
    width, height = max(tile.x for tile in tiles) + 2, max(tile.y for tile in tiles) + 2
    screen = pygame.display.set_mode((width * SIZE, height * SIZE))
    screen.fill(WALL)
    draw(screen, store.world, [tile.id for tile in tiles])
    store.subscribe("level", lambda changes: draw(screen, store.world, touched(changes)))
    return screen


def press(store: Store, key: int) -> None:
    if key in ARROWS:
        with suppress(Refused):
            store.dispatch(Leave(store.world.friend.at, ARROWS[key]))
    elif key == pygame.K_z and store.can_undo:
        store.undo()
    elif key == pygame.K_y and store.can_redo:
        store.redo()
    elif key == pygame.K_r:
        while store.can_undo:
            store.undo()


def play(database: Path) -> None:
    """Play each level not yet won. The database is the autosave: it takes every move as it is made."""
    pygame.display.init()
    pygame.key.set_repeat(250, 120)
    for number, level in enumerate(game.LEVELS, 1):
        with Store.open(database, game.rules, game=f"level{number}", start=game.new_world(level)) as store:
            if game.won(store.world):
                continue
            show(store)
            pygame.display.set_caption(f"Level {number}: arrows move, Z undo, Y redo, R restart")
            while not game.won(store.world):
                pygame.display.flip()
                event = pygame.event.wait()
                if event.type == pygame.QUIT:
                    return
                if event.type == pygame.KEYDOWN:
                    press(store, event.key)
            pygame.display.flip()
            pygame.time.wait(400)
    print(f"Every level is won. Delete {database} to play again.")
