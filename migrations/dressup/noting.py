"""The report's notes on what an import copied, and on what it kept without reading."""

from collections.abc import Collection

from gamestate.dressup.layout.plan import Role
from gamestate.dressup.vocabulary import KINDS
from migrations.dressup.legacy import Json
from migrations.dressup.legacy.cells import CROSSINGS
from migrations.dressup.mapping.land import Land
from migrations.dressup.report import Report, note

_READ = ("worldsAway", "worldTemplates", "person", "peopleAway", "scripts", "background")
_SHARERS = {
    **{
        Role("whole castle", name): f"the settings of castle {name}, its rooms, levers and pits"
        for name in "NMD"
    },
    Role("treehouse"): "the settings of the tree houses and their hatches",
    Role("campsite"): "the number of tents",
    Role("livingroom"): "the settings of the living room",
    Role("hut"): "the layout of the hut",
}


def note_copies(report: Report, lands: Collection[Land]) -> None:
    sharing: dict[Role, list[object]] = {role: [] for role in _SHARERS}
    for land in lands:
        for part in land.parts():
            if part.role in sharing:
                sharing[part.role].append(part.id)
    report.copied += [note(_SHARERS[role], *ids) for role, ids in sharing.items() if len(ids) > 1]
    for land in lands:
        for key, things in sorted(land.data.get("off", {}).items()):
            if things and len(places := land.showing[key].values()) > 1:
                count = f"{len(things):,} thing{'s' * (len(things) > 1)}"
                report.copied.append(note(f"{count} in {key}", *(place.id for place in places)))


def note_unread(report: Report, state: Json, lands: Collection[Land]) -> None:
    scripts = state.get("scripts")
    for holder in (scripts, scripts.get("fumola")) if isinstance(scripts, dict) else ():
        if isinstance(holder, dict):
            edited = [*["Common"] * bool(holder.get("common")), *_keys(holder.get("rooms"))]
            if edited:
                where = "scripts" if holder is scripts else "scripts.fumola"
                report.kept.append(note(f"edited rules in {where}, which are not run: {', '.join(edited)}"))
    if templates := _keys(state.get("worldTemplates")):
        report.kept.append(note(f"worldTemplates: {', '.join(templates)}"))
    if others := sorted(key for key in state if key not in _READ):
        report.kept.append(note(f"members of the state: {', '.join(others)}"))
    background = state.get("background", {})
    if "figSize" in background and "figUnit" not in background:
        report.kept.append(
            note("figSize in an older unit, which the old game rescales when it loads the save")
        )
    kinds = {cell["kind"] for land in lands for cell in land.cells.values()} - {*KINDS, *CROSSINGS, "none"}
    if kinds:
        report.kept.append(note(f"unknown kinds of place, which have no insides: {', '.join(sorted(kinds))}"))


def _keys(value: object) -> list[str]:
    return sorted(value) if isinstance(value, dict) else []
