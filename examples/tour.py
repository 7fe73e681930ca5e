"""The main job from end to end: migrate an old save, play it, save it, load it and compare.

python examples/tour.py
"""

import io
import sys
import tempfile
from pathlib import Path

from gamestate import Event, Fall, Leave, Pull, World, load, save
from gamestate.dressup import rules
from migrations.dressup import export_save, import_save


def play(world: World, event: Event) -> World:
    step = rules.step(world, event)
    print(event)
    for change in step.changes:
        print("   ", change)
    return step.after


def main() -> None:
    print("1. Migrate a save of the old game\n")
    imported = import_save(Path(__file__).with_name("legacy-save.json"))
    world = imported.world
    print(imported.report)

    print("\n2. Walk from D4 to the trap room, pull a lever, and fall into the dungeon\n")
    for way in ("E", "in", "door 3"):
        world = play(world, Leave(world.friend.at, way))
    trap_room = world.friend.at
    world = play(world, Pull(trap_room.child("lever", "L")))
    world = play(world, Fall(trap_room.child("pit", 1)))

    print("\n3. Save, load and compare\n")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tour.gsave")
        save(world, path)
        loaded = load(path)
        print(f"Saved {path.stat().st_size:,} bytes. The loaded world is equal: {loaded == world}")
    print(f"The friend is now at {loaded.friend.at}")
    print(f"The world from before the walk still has them at {imported.world.friend.at}")

    print("\n4. Export, to go on in the old game\n")
    background = export_save(loaded)["state"]["background"]
    print({key: background[key] for key in ("kind", "castleRoom", "castleLeverL_3N")})


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console has an arrow
    main()
