"""Draws a world, and animates a step from its notices."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise

import pygame

from examples.tactics import data, game
from examples.tactics.board import Pos
from examples.tactics.game import FIELD, Died, Field, Hurt, Item, Stats, Struck, Unit, Walked
from gamestate import Step, Symbol, World

Point = tuple[float, float]  # in squares

SIZE, PANEL, MIN_HEIGHT = 56, 250, 560
DARK, LIGHT, FAINT, GOOD, BAD, CHOSEN = "#1d212b", "#f2efe6", "#9aa1b0", "#74e08c", "#ff6b5e", "#ffe066"


def name_of(world: World, id: Symbol) -> str:
    return _row_name(world[id].template)


def window_size(world: World) -> tuple[int, int]:
    terrain = world.get(FIELD, Field).terrain
    return len(terrain) * SIZE + PANEL, max(len(terrain[0]) * SIZE, MIN_HEIGHT)


def square_at(pixel: tuple[int, int]) -> Pos:
    return pixel[0] // SIZE, pixel[1] // SIZE


def centre(pos: Point) -> pygame.Vector2:
    return pygame.Vector2(pos[0] + 0.5, pos[1] + 0.5) * SIZE


def draw_terrain(
    screen: pygame.Surface, world: World, marked: Iterable[Pos] = (), colour: str = LIGHT
) -> None:
    screen.fill(DARK, (0, 0, screen.width - PANEL, screen.height))
    for x, column in enumerate(world.get(FIELD, Field).terrain):
        for y, tile in enumerate(column):
            screen.blit(_tiles(), (x * SIZE, y * SIZE), (tile * SIZE, 0, SIZE, SIZE))
    tint = pygame.Surface((SIZE - 3, SIZE - 3))
    tint.fill(colour)
    tint.set_alpha(80)
    screen.fblits((tint, (x * SIZE + 2, y * SIZE + 2)) for x, y in marked)


def draw_pieces(screen: pygame.Surface, world: World, moved: Mapping[Symbol, Point] = {}) -> None:
    for item in world.all(Item):
        if item.pos:
            corners = [centre(item.pos) + pygame.Vector2(14, 0).rotate(90 * n) for n in range(4)]
            pygame.draw.polygon(screen, item.colour, corners)
            pygame.draw.aalines(screen, DARK, True, corners)
    for unit in world.all(Unit):
        at = centre(moved.get(unit.id, unit.pos)) - (0, 3)
        pygame.draw.aacircle(screen, LIGHT if unit.team == "heroes" else DARK, at, 21)
        pygame.draw.aacircle(screen, pygame.Color(unit.colour).lerp(DARK, 0.5 * unit.has_attacked), at, 18)
        letter = _font(28).render(name_of(world, unit.id)[:1].upper(), True, DARK)
        screen.blit(letter, letter.get_rect(center=(at.x, at.y + 1)))
        bar = pygame.Rect(at.x - 21, at.y + 21, 42, 7)
        screen.fill(DARK, bar)
        left = max(0, 1 - unit.wounds / max(1, unit.health))
        screen.fill(GOOD if unit.team == "heroes" else BAD, (bar.x + 1, bar.y + 1, 40 * left, 5))
        for number, bonus in enumerate(game.with_bonuses(world, unit)[1:]):
            pygame.draw.aacircle(screen, DARK, dot := (at.x + 19, at.y + 11 * number - 16), 7)
            pygame.draw.aacircle(screen, bonus.colour, dot, 5)


def draw_path(screen: pygame.Surface, path: Sequence[Pos]) -> None:
    if len(path) > 1:
        pygame.draw.lines(screen, CHOSEN, False, list(map(centre, path)), 4)
        pygame.draw.aacircle(screen, CHOSEN, centre(path[-1]), 9)


def draw_frame(screen: pygame.Surface, pos: Pos, colour: str) -> None:
    pygame.draw.rect(screen, colour, (pos[0] * SIZE, pos[1] * SIZE, SIZE, SIZE), width=3, border_radius=6)


def draw_label(screen: pygame.Surface, text: str, pos: Point, colour: str) -> None:
    label = _font(24).render(text, True, colour)
    area = label.get_rect(center=centre(pos)).inflate(14, 8).clamp(0, 0, screen.width - PANEL, screen.height)
    pygame.draw.rect(screen, DARK, area, border_radius=6)
    screen.blit(label, label.get_rect(center=area.center))


def draw_panel(screen: pygame.Surface, title: str, world: World, piece: Stats | None, keys: str) -> None:
    left = screen.width - PANEL
    screen.fill(DARK, (left, 0, PANEL, screen.height))
    screen.blit(_font(34).render(title, True, CHOSEN), (left + 16, 18))
    if piece is not None:
        screen.blit(_font(30).render(name_of(world, piece.id).title(), True, piece.colour), (left + 16, 70))
        text = "\n".join(_description(world, piece))
        screen.blit(_font(23).render(text, True, LIGHT, wraplength=PANEL - 32), (left + 16, 102))
    hints = _font(21).render(keys, True, FAINT, wraplength=PANEL - 32)
    screen.blit(hints, (left + 16, screen.height - hints.height - 16))


def frames(screen: pygame.Surface, step: Step) -> Iterator[None]:
    """Draws one frame for each item. The step has happened already, so this only shows how."""

    def scene(world: World, moved: Mapping[Symbol, Point] = {}) -> None:
        draw_terrain(screen, world)
        draw_pieces(screen, world, moved)

    before = step.before
    for notice in step.notices:
        match notice:
            case Walked(id, path):
                for start, end in pairwise(path):
                    for part in _parts(5):
                        scene(before, {id: _between(start, end, part)})
                        yield
            case Struck(id, victim):
                start, end = before.get(id).pos, before.get(victim).pos
                for part in _parts(10):
                    scene(before, {id: _between(start, end, min(part, 1 - part) / before.get(id).range)})
                    pygame.draw.aacircle(screen, before.get(id).colour, centre(_between(start, end, part)), 6)
                    yield
            case Hurt(id, damage) if id in before:
                x, y = before.get(id).pos
                for part in _parts(24):
                    scene(step.after if id in step.after else before)
                    draw_label(screen, f"{-damage:+}", (x, y - 0.3 - part / 2), BAD if damage > 0 else GOOD)
                    yield
            case Died(id) if id in before:
                for part in _parts(14):
                    scene(step.after)
                    pygame.draw.aacircle(
                        screen, before.get(id).colour, centre(before.get(id).pos), 20 * (1 - part)
                    )
                    yield


def _description(world: World, piece: Stats) -> Iterator[str]:
    if not isinstance(piece, Unit):
        yield f"{_bonus(piece)}, for whoever stops on it"
        return
    parts = game.with_bonuses(world, piece)
    yield f"Health {piece.health - piece.wounds} of {piece.health}"
    yield f"Power {sum(each.power for each in parts)}, armour {sum(each.armour for each in parts)}"
    yield f"Speed {sum(each.speed for each in parts)}, range {piece.range}"
    for verb, template in (("Inflicts", piece.inflicts), ("Summons", piece.summons)):
        if template:
            yield f"{verb}: {_row_name(template)}"
    if piece.master:
        yield f"Dies with the {name_of(world, piece.master)}"
    for bonus in parts[1:]:
        turns = f", {bonus.turns} left" if isinstance(bonus, game.Effect) else ""
        yield f"\n{name_of(world, bonus.id).title()}{turns}: {_bonus(bonus)}"


def _bonus(stats: Stats) -> str:
    amounts = {
        "power": stats.power,
        "armour": stats.armour,
        "speed": stats.speed,
        "health a turn": stats.healing,
    }
    return ", ".join(f"{amount:+} {name}" for name, amount in amounts.items() if amount)


def _row_name(template: str) -> str:
    return template.partition("(")[2].removesuffix(")")


def _parts(count: int) -> list[float]:
    return [number / count for number in range(1, count + 1)]


def _between(a: Pos, b: Pos, part: float) -> Point:
    return a[0] + (b[0] - a[0]) * part, a[1] + (b[1] - a[1]) * part


@cache
def _font(size: int) -> pygame.Font:
    return pygame.Font(None, size)


@cache
def _tiles() -> pygame.Surface:
    return pygame.image.load(data.FOLDER / "tiles.png")
