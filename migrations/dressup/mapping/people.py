"""People: the one being played, whose look lies at the top of the state, and those who are away."""

from typing import Any

from gamestate import Call, Instance, Placed, SetAside, Symbol, Text, World, WorldBuilder
from gamestate.dressup.legacy import KEPT, Json, kept_by
from gamestate.dressup.legacy.cells import free_id, square_key
from gamestate.dressup.templates import COSTUMES, FRIEND, person_template
from gamestate.dressup.vocabulary import FROM_SQUARE, ON_PLATE, TRIPS
from migrations.dressup.mapping import Faults, as_members
from migrations.dressup.mapping.squares import Lands, square_part
from migrations.dressup.report import Report, note

LOOK = (
    *("face", "hair", "body", "shirt", "hands", "pants", "undies", "shoes"),
    *("costume", "rightHand", "rightShoe", "visible"),
)
_COSTUMES = {FRIEND: "none", "person": "none"} | {person_template(costume): costume for costume in COSTUMES}


def person_address(id: str) -> Symbol:
    return Call(Text("person"), Text(id))


def read_people(builder: WorldBuilder, state: Json, at: Symbol, lands: Lands, report: Report) -> Symbol:
    """Make everyone, taking them out of the state. Gives the friend."""
    person, look = state.get("person", {}), {key: state.pop(key) for key in LOOK if key in state}
    friend = _make(builder, person.get("id", "p1"), person, {"look": look}, {}, Placed(at))
    builder.play_as(friend)
    for id, other in state.get("peopleAway", {}).items():
        look, place = ({key: other.pop(key)} if key in other else {} for key in ("look", "place"))
        square = square_part(lands, place.get("place"))
        made = _make(
            builder, id, other, look, place | {"away": True}, Placed(square.id) if square else SetAside()
        )
        if place.get("place") and not square:
            report.dangling.append(note("a person's square is gone, so they are set aside", made))
    report.people = 1 + len(state.get("peopleAway", ()))
    state |= {key: {} for key in ("person", "peopleAway") if key in state}
    return friend


def write_people(world: World, state: Json, lands: Lands, faults: Faults) -> None:
    people = [world.instances[id] for id in world.find("person")]
    ids = {person.id: kept_by(world, person.id).get("id") for person in people}
    for person in sorted(people, key=lambda person: person.id != world.friend.id):
        kept = kept_by(world, person.id)
        id = ids[person.id] = kept.get("id") or free_id("p", [id for id in ids.values() if id])
        members = as_members(person.id, person.settings, faults, skip=(FROM_SQUARE, ON_PLATE, TRIPS))
        look = _look(person, members.pop("look", None), faults)
        if not kept:
            name = person.id.name if person.id.name != id and isinstance(person.id.name, str) else ""
            members = {"name": name, "template": False, "from": None} | members
        playing = person.id == world.friend.id
        swapped = not kept or playing == bool(kept.get("away"))
        members = {**({"id": id} if swapped else {}), **members, **kept.get("rest", {})}
        if playing:
            state |= (look or {}) | ({"person": members} if members else {})
            for axis in "xy":
                if axis in (kept.get("place") or ()):
                    state.setdefault("background", {})[f"fig{axis.upper()}"] = kept["place"][axis]
        else:
            if look is not None:
                members["look"] = look
            state.setdefault("peopleAway", {})[id] = members | _place(person, kept, swapped, lands, faults)


def _make(builder: WorldBuilder, id: str, members: Json, look: Json, kept: Json, where: Any) -> Symbol:
    rest = {key: members.pop(key) for key in ("look", KEPT, FROM_SQUARE, ON_PLATE, TRIPS) if key in members}
    settings = members | look | {KEPT: kept | {"id": id, "rest": rest}}
    return builder.make(_template(look.get("look")), where, id=person_address(id), settings=settings)


def _template(look: Json | None) -> str:
    costume = (look or {}).get("costume")
    kind = costume.get("kind") if isinstance(costume, dict) else None
    return person_template(kind) if kind in COSTUMES else FRIEND


def _look(person: Instance, look: Any, faults: Faults) -> Json | None:
    if not isinstance(look, dict | None):
        faults.append((person.id, "has a look that is not a map"))
        return None
    if person.template not in _COSTUMES:
        faults.append((person.id, f"has the template {person.template}, which is no costume of the old game"))
    elif _COSTUMES[person.template] != _COSTUMES[_template(look)]:
        worn = (look or {}).get("costume")
        costume = (worn if isinstance(worn, dict) else {}) | {"kind": _COSTUMES[person.template]}
        return (look or {}) | {"costume": costume}
    return look


def _place(person: Instance, kept: Json, swapped: bool, lands: Lands, faults: Faults) -> Json:
    was = square_part(lands, kept.get("place"))
    if not swapped and person.where == (Placed(was.id) if was else SetAside()):
        return {"place": kept["place"]} if "place" in kept else {}
    if isinstance(person.where, SetAside):
        return {"place": None}
    for land in lands.values():
        if isinstance(person.where, Placed) and (key := square_key(person.where.at, land.address)):
            land.data.setdefault("id", land.id)
            return {"place": {"x": 0, "y": 0} | (kept.get("place") or {}) | {"world": land.id, "key": key}}
    faults.append((person.id, "is not being played, so can only be on a square or set aside"))
    return {}
