"""The report's notes on what an import copied, on what it kept without reading, and on what it cannot play."""

from collections.abc import Collection, Iterable

from gamestate.dressup.layout.land import UNSHOWN, Land
from gamestate.dressup.legacy import Json
from gamestate.dressup.legacy.cells import CROSSINGS
from gamestate.dressup.legacy.progress import MARKS
from gamestate.dressup.roles import Role
from gamestate.dressup.templates import CARRIABLE, DECLARED, THINGS
from gamestate.dressup.vocabulary import KINDS
from migrations.dressup.report import Report, first_of, note
from symbols.syntax import heads

_READ = ("worldsAway", "worldTemplates", "person", "peopleAway", "scripts", "background", "backpack")
_PLAYED = (*_READ, "hud", "controls", "music", "access", "dungeon", "deepOcean")
_STATE = {
    "pack": "tools and abilities",
    "days": "night, day and sleep",
    "regrow": "cut plants that grow back",
    "weather": "the weather of each day",
}
_SETTINGS = {
    "story": "a script that the friend acts out",
}
_OF_A_WORLD = {
    *("id", "name", "cols", "rows", "start", "cells", "at", "off", "tpl", "applied"),
    *("unreachable", "below", "ocean", MARKS),
}
_MAX_NAMES = 40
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


def note_unread(report: Report, state: Json) -> None:
    scripts = state.get("scripts")
    for holder in (scripts, scripts.get("fumola")) if isinstance(scripts, dict) else ():
        if isinstance(holder, dict):
            edited = (["Common"] if holder.get("common") else []) + _keys(holder.get("rooms"))
            if edited:
                where = "scripts" if holder is scripts else "scripts.fumola"
                report.kept.append(note(f"edited rules in {where}, which are not run: {', '.join(edited)}"))
    if templates := _keys(state.get("worldTemplates")):
        report.kept.append(note(f"worldTemplates: {', '.join(templates)}"))
    if others := sorted(key for key in state if key not in _READ):
        report.kept.append(note(f"members of the state: {', '.join(others)}"))


def note_unplayed(report: Report, state: Json, lands: Collection[Land], things: set[str]) -> None:
    """What has rules in the old game, or may have, and none here. `things` are the kinds of thing placed."""

    def add(what: str, names: Iterable[str]) -> None:
        if names := sorted(names):
            report.unplayed.append(note(f"{what}: {', '.join(first_of(names, _MAX_NAMES))}"))

    known = {*KINDS, *CROSSINGS, "none", UNSHOWN}
    kinds = {part.role.part for land in lands for part in land.parts() if part.template.startswith("place(")}
    insides = {kind for land in lands for kind in land.insides.rows}
    add("kinds of place that have no insides or rules here", kinds - known - insides)
    add("kinds of thing that have no rules here", things - {*THINGS, *CARRIABLE, *DECLARED})
    add(
        "members of the state",
        (f"{key} ({_STATE[key]})" if key in _STATE else key for key in state if key not in _PLAYED),
    )
    background = state.get("background", {})
    add("settings", (f"{key} ({what})" for key, what in _SETTINGS.items() if background.get(key)))
    add("members of a world", {key for land in lands for key in land.data} - _OF_A_WORLD)
    add("worlds that no way leads into", _cut_off(lands))


def _cut_off(lands: Collection[Land]) -> set[str]:
    """The first land is the player's."""
    away = {land.address.printed for land in list(lands)[1:]}
    if not away:
        return away
    for land in lands:
        prefix = land.address.printed + "("
        outside = {
            to for part in land.parts() for to, _ in part.ways.values() if not to.printed.startswith(prefix)
        }
        away -= {head for to in outside for head in heads(to.printed)}
    return away


def _keys(value: object) -> list[str]:
    return sorted(value) if isinstance(value, dict) else []
