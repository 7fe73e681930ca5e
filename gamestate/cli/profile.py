"""`gamestate profile`."""

from collections.abc import Iterator
from typing import Annotated

import msgspec
import typer

from gamestate.cli.arguments import (
    DEFAULT_SLOT,
    CommandError,
    JsonOption,
    OptionalSource,
    RulesOption,
    SlotOption,
    game_for,
    require_its_rules,
    world_for,
)
from gamestate.cli.terminal import say, say_all, say_json
from gamestate.tools.profiling import profiles
from gamestate.tools.profiling.profiles import Profile


def profile(
    source: OptionalSource = None,
    rules: RulesOption = None,
    fps: Annotated[
        float | None,
        typer.Option(metavar="N", help="Exit with 1 if a rule misses a frame at this rate."),
    ] = None,
    steps: Annotated[
        int, typer.Option(min=1, max=10**9, metavar="N", help="The most events to time.")
    ] = profiles.STEPS,
    seconds: Annotated[
        float, typer.Option(min=0, metavar="N", help="The most time to take.")
    ] = profiles.SECONDS,
    as_json: JsonOption = False,
    slot: SlotOption = DEFAULT_SLOT,
) -> None:
    """Play through a game, and give each rule's calls and its time in view, rule and apply."""
    if fps is not None and not fps > 0:
        raise typer.BadParameter(f"a frame rate is above 0, not {fps:g}", param_hint="--fps")
    game = game_for(rules)
    world = world_for(source, game, slot)
    require_its_rules(world, rules)
    times = profiles.profile(world, game.rules, steps=steps, seconds=seconds)
    if not times:
        raise CommandError("no rule answers any event in this world, so there is nothing to time")
    misses = times.misses(fps) if fps else []
    if as_json:
        report = {"rules": msgspec.to_builtins(dict(times)), "unreached": times.unreached, "misses": misses}
        say_json(report)
    else:
        say_all(_table(times))
        if times.unreached:
            say(f"Rules that play did not reach: {', '.join(times.unreached)}.", "warning")
    if fps and misses:
        slow = ", ".join(f"{name} took {times[name].total.worst:.3g} ms" for name in misses)
        raise CommandError(f"a frame at {fps:g} fps is {1000 / fps:.3g} ms, but {slow}")
    if fps and not as_json:
        say(f"Every rule that was called fits a frame at {fps:g} fps ({1000 / fps:.3g} ms).")


def _table(times: Profile) -> Iterator[str]:
    width = max(map(len, ["rule", *times]))
    yield f"{'rule':{width}}  {'calls':>7}  {'in':5}  {'median ms':>9}  {'99th ms':>9}  {'worst ms':>9}"
    for name, rule in sorted(times.items(), key=lambda pair: -pair[1].total.worst):
        start = f"{name:{width}}  {rule.calls:>7,}"
        for part in ("view", "rule", "apply", "total"):
            spread = getattr(rule, part)
            yield f"{start}  {part:5}  {spread.median:9.3f}  {spread.p99:9.3f}  {spread.worst:9.3f}"
            start = " " * len(start)
