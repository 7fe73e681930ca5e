"""Turns the mouse and keys into events, and previews what a click would do."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pygame

from examples.tactics import drawing, game, plans
from examples.tactics.board import Pos
from examples.tactics.drawing import BAD, CHOSEN, LIGHT
from examples.tactics.game import FIELD, Attack, EndTurn, Field, Item, Unit, Walk
from gamestate import Event, Ref, Refused, Step, Store

FRAME_RATE = 60
KEYS = """Click a hero, and then a square or a foe. Forest is slow, and gives 1 armour.

Space: end the turn
Z: undo, Y: redo
N: new battle, after this one"""


class Window:
    def __init__(self, store: Store) -> None:
        self.store, self.clock = store, pygame.Clock()
        self.screen = pygame.display.set_mode(drawing.window_size(store.world))
        self.chosen: Ref[Unit] | None = None
        self.pointed: Pos = (-1, -1)

    def run(self) -> bool:
        """Play until the window is closed. Gives True if the player asks for a new battle."""
        while True:
            world = self.store.world
            if world.get(FIELD, Field).team == "foes" and not game.winner(world):
                self.draw()
                self.animate(plans.play_turn(self.store))
                self.store.clear_undo()
                pygame.event.clear([pygame.MOUSEBUTTONDOWN, pygame.KEYDOWN])
            self.draw()
            pygame.display.flip()
            event = pygame.event.wait()
            if event.type == pygame.QUIT:
                return False
            if event.type == pygame.KEYDOWN and event.key == pygame.K_n and game.winner(self.store.world):
                return True
            self.handle(event)

    def handle(self, event: pygame.Event) -> None:
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
            self.pointed = drawing.square_at(event.pos)
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self.animate(map(self.store.dispatch, plan := self.plan()))
            if not plan:
                heroes = self.store.world.all(Unit, pos=self.pointed, team="heroes")
                self.chosen = heroes[0].id if heroes else None
        key = event.key if event.type == pygame.KEYDOWN else None
        if key == pygame.K_SPACE and not game.winner(self.store.world):
            self.chosen = None
            self.animate([self.store.dispatch(EndTurn())])
        elif key == pygame.K_z and self.store.can_undo:
            self.store.undo()
        elif key == pygame.K_y and self.store.can_redo:
            self.store.redo()

    def hero(self) -> Unit | None:
        """The chosen one, if it can still act."""
        world = self.store.world
        hero = world.get(self.chosen) if self.chosen and self.chosen in world else None
        return hero if hero and not hero.has_attacked else None

    def plan(self) -> list[Event]:
        """What a click would do."""
        world, hero = self.store.world, self.hero()
        if hero is None:
            return []
        for foe in world.all(Unit, pos=self.pointed, team="foes"):
            return plans.attacks(world, hero).get(foe.id, [])
        with suppress(Refused):
            return [game.rules.step(world, Walk(hero.id, self.pointed)).event]
        return []

    def draw(self) -> None:
        screen, world, hero = self.screen, self.store.world, self.hero()
        pointed = next(iter([*world.all(Unit, pos=self.pointed), *world.all(Item, pos=self.pointed)]), None)
        walker = hero or (pointed if isinstance(pointed, Unit) else None)
        paths = game.routes(world, walker) if walker else {}
        drawing.draw_terrain(screen, world, paths, BAD if walker and walker.team == "foes" else LIGHT)
        plan = self.plan()
        for event in plan:
            if isinstance(event, Walk):
                drawing.draw_path(screen, paths[event.to])
        drawing.draw_pieces(screen, world)
        if hero:
            drawing.draw_frame(screen, hero.pos, CHOSEN)
            for foe in plans.attacks(world, hero):
                drawing.draw_frame(screen, world.get(foe).pos, BAD)
        if plan and isinstance(attack := plan[-1], Attack):
            x, y = self.pointed
            drawing.draw_label(screen, self.forecast(plan, attack.victim), (x, y - 0.8), LIGHT)
        drawing.draw_panel(screen, self.title(), world, pointed or hero, KEYS)

    def forecast(self, plan: list[Event], victim: Ref[Unit]) -> str:
        world = self.store.world
        outcomes = plans.outcomes(world, plan)
        damage = [
            after.get(victim).wounds - world.get(victim).wounds for after in outcomes if victim in after
        ]
        if len(damage) < len(outcomes):
            return f"kills, {len(outcomes) - len(damage)} in {len(outcomes)}" if damage else "kills"
        return f"{' to '.join(map(str, sorted({min(damage), max(damage)})))} damage"

    def title(self) -> str:
        world = self.store.world
        if winner := game.winner(world):
            return "Victory" if winner == "heroes" else "Defeat"
        return f"Turn {world.clock // 2 + 1}" if world.get(FIELD, Field).team == "heroes" else "The foes move"

    def animate(self, steps: Iterable[Step]) -> None:
        for step in steps:
            for _ in drawing.frames(self.screen, step):
                pygame.display.flip()
                pygame.event.pump()
                self.clock.tick(FRAME_RATE)


def play(database: Path, level: Path, mods: list[Path]) -> None:
    """The database takes each move as it is made. A battle in it takes the rows of `start`, and so the mods."""
    pygame.display.init()
    pygame.font.init()
    pygame.display.set_caption("Tactics")
    while True:
        with Store.open(database, game.rules, game=level.stem, start=game.new_world(level, mods)) as store:
            if not Window(store).run():
                return
        Store.delete(database, level.stem)
