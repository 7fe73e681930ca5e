"""Each way that a history changes, as the `Write` that a backend then stores."""

from collections.abc import Iterable

from msgspec.structs import replace

from gamestate.history.entries import Upgraded, idle_step
from gamestate.history.step_rows import MAX_IDLE_RUN, idle_row, step_row
from gamestate.history.timeline import Branch, IdleRun, Timeline, Write
from gamestate.model.errors import StoreError
from gamestate.model.events import Tick
from gamestate.rules.step import Step
from gamestate.state.changes.delta import Delta
from gamestate.state.replay import moves_only_the_clock, stored_delta
from gamestate.state.world import World


def add(timeline: Timeline, step: Step) -> Write:
    """Add a step that began at the current world. After an undo it starts a new line, unless it is an idle tick."""
    head, delta = timeline.head, stored_delta(step.before, step.after)
    if type(step.event) is Tick and not (step.log or step.dropped) and moves_only_the_clock(delta):
        return _add_idle_tick(timeline, step, step.event.ms)
    if head.position != head.length:
        forked = _fork(timeline)
        return joined(forked, _append(forked.timeline, step, delta))
    return _append(timeline, step, delta)


def add_upgrade(timeline: Timeline, upgraded: World) -> Write:
    old = timeline.world
    return add(timeline, Step(old, upgraded, Upgraded(old.version, upgraded.version), None, None, (), ()))


def move(timeline: Timeline, line: int, position: int, world: World, distance: int) -> Write:
    """Stand at another point, whose world this is."""
    head, branches = replace(timeline.head, position=position, idle=0), timeline.branches
    lines: tuple[int, ...] = ()
    if line != head.line:
        branch, lines = branches[line], (head.line,)
        branches = branches.set(head.line, timeline.branch(head.line))
        head = replace(head, line=line, length=branch.length, floor=branch.floor)
    return Write(
        Timeline(head, branches, world, world, timeline.revision + 1), lines=lines, distance=distance
    )


def joined(first: Write, second: Write) -> Write:
    """One revision for a write and a step that follows it."""
    timeline = replace(second.timeline, revision=first.timeline.revision)
    steps, lines = (*first.steps, *second.steps), (*first.lines, *second.lines)
    return Write(timeline, steps, None, lines, first.distance + second.distance)


def rename(timeline: Timeline, name: str) -> Write:
    line = timeline.head.line
    if name != timeline.branches[line].name:
        if name.removeprefix("line ").isdigit() and name.startswith("line "):
            raise StoreError(f"names like {name!r} are kept for lines that have not been named")
        if any(branch.name == name for branch in timeline.branches.values()):
            raise StoreError(f"another line is named {name!r}")
    branches = timeline.branches.set(line, replace(timeline.branch(line), name=name))
    return Write(replace(timeline, branches=branches, revision=timeline.revision + 1), lines=(line,))


def make_final(timeline: Timeline) -> Write:
    head = replace(timeline.head, final=timeline.head.position)
    return Write(replace(timeline, head=head, revision=timeline.revision + 1))


def prune(timeline: Timeline, first: int, lines: Iterable[int] = ()) -> Write:
    """Drop the steps up to a position, the lines that fork from those steps, and these other lines."""
    gone, branches = {*timeline.forking_before(first), *lines}, timeline.branches
    for line in gone:
        branches = branches.remove(line)
    head = replace(timeline.head, first=first)
    run = timeline.run if first < head.length else None
    return Write(
        replace(timeline, head=head, branches=branches, revision=timeline.revision + 1, run=run),
        lines=[*gone],
    )


def _append(timeline: Timeline, step: Step, delta: Delta) -> Write:
    head, after = timeline.head, step.after
    end = head.position + 1
    head = replace(head, position=end, length=end, floor=end if type(step.event) is Upgraded else head.floor)
    steps = [(head.line, end, step_row(step, delta))]
    return Write(Timeline(head, timeline.branches, after, after, timeline.revision + 1), steps, distance=1)


def _fork(timeline: Timeline) -> Write:
    """Start a line where play stands. The idle ticks since the undo become its first step."""
    old, line, world = timeline.head, timeline.head.lines + 1, timeline.recorded
    new = Branch(f"line {line}", old.line, timeline.owner(*timeline.point), old.position)
    branches = timeline.branches.set(old.line, timeline.branch(old.line)).set(line, new)
    final = old.final + 1 if old.idle and 0 < old.final == old.position else old.final
    head = replace(old, line=line, length=old.position, lines=line, idle=0, final=final)
    write = Write(Timeline(head, branches, world, world, timeline.revision + 1), lines=(old.line, line))
    if not old.idle:
        return write
    idle = idle_step(world, old.idle)
    return joined(write, _append(write.timeline, idle, stored_delta(world, idle.after)))


def _add_idle_tick(timeline: Timeline, step: Step, ms: int) -> Write:
    head, run, after, revision = timeline.head, timeline.run, step.after, timeline.revision + 1
    if head.position != head.length:  # redo stays
        return Write(
            Timeline(
                replace(head, idle=head.idle + ms), timeline.branches, timeline.recorded, after, revision
            )
        )
    clock, end = after.clock, head.position + 1
    is_longer = run and (run.actor, run.rule) == (step.acted, step.rule) and len(run.clocks) <= MAX_IDLE_RUN
    run = IdleRun(step.acted, step.rule, (*run.clocks, clock) if run and is_longer else (clock - ms, clock))
    final = end if 0 < head.final == head.position else head.final  # or the next frame would offer an undo
    head = replace(head, position=end, length=end, final=final)
    timeline = Timeline(head, timeline.branches, after, after, revision, run)
    replaces = (head.line, end - 1) if is_longer else None
    return Write(timeline, [(head.line, end, idle_row(run))], replaces, distance=1)
