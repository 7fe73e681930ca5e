"""Plans for a world that exists already, made as the importer would make them."""

from collections.abc import Callable, Iterable

from gamestate import GAME, Symbol, World
from gamestate.dressup.layout.doorways import add_doorways, add_floors
from gamestate.dressup.layout.insides import Insides
from gamestate.dressup.layout.land import APART, Land
from gamestate.dressup.layout.plan import Existing
from gamestate.dressup.legacy import Json, kept_by
from gamestate.dressup.legacy.cells import free_id, spell_ways, square_key
from gamestate.dressup.legacy.own import global_settings
from gamestate.dressup.roles import NUMBERED_BY, place_kind
from gamestate.dressup.vocabulary import CASTLES
from gamestate.model.squares import STEPS

_PLANNED_BY = (*NUMBERED_BY.values(), "crossHole", "crossStairs")


def world_ids(world: World) -> dict[Symbol, str]:
    """Each `world(…)`, with the id that it had in the old game, or a new one."""
    roots = [id for id in world.places if id.kind == "world" and id.owner is None]
    ids = {root: kept_by(world, root).get("id") for root in roots}
    for root in sorted(ids, key=lambda root: root.name != "start"):
        ids[root] = ids[root] or free_id("w", [id for id in ids.values() if id])
    return {root: str(id) for root, id in ids.items()}


def old_settings(world: World) -> Json:
    """The global settings of the save that a world came from."""
    kept = kept_by(world, GAME)
    was_in = (
        kept_by(world, kept["world"]).get("members", {}) if kept.get("world", GAME) in world.places else {}
    )
    return global_settings(kept.get("state", {}).get("background", {}), was_in, kept.get("own", {}))


def lands_of(
    world: World, existing: Existing | None = None, members: Callable[[Symbol, str], Json] | None = None
) -> dict[str, Land]:
    """A land for each `world(…)`, by its old id. `members` gives a land's data apart from its cells."""
    settings, insides, ids = old_settings(world), Insides.of(world), world_ids(world)
    owned: dict[Symbol | None, list[Symbol]] = {}
    for id in world.places:
        owned.setdefault(id.owner, []).append(id)
    lands = {}
    for root, old_id in ids.items():
        places = owned.get(root, [])
        data = members(root, old_id) if members else _members(world, root)
        data["cells"] = {key: _square_cell(world, id) for id in places if (key := square_key(id, root))}
        apart = kept_by(world, root).get(APART)
        land = lands[old_id] = Land(old_id, root, data, settings, insides, existing, apart)
        _plan_elsewhere(world, land, (id.name for id in places if id.kind == "elsewhere"))
        add_doorways(land)
    add_floors(lands)
    return lands


def own_settings_in(world: World) -> Existing:
    return lambda id: world.own_settings(id) if id in world.places else None


def bare_cell(world: World, id: Symbol) -> Json:
    """As much of a cell as planning its place needs."""
    settings = world.own_settings(id)
    members = {name: settings[name] for name in _PLANNED_BY if name in settings}
    return {"kind": str(place_kind(world[id].template)), **members, **kept_by(world, id).get("rest", {})}


def _square_cell(world: World, id: Symbol) -> Json:
    cell = bare_cell(world, id)
    return cell | spell_ways(cell["kind"], [dir for dir in STEPS if world.has_way(id, dir)])


def _members(world: World, root: Symbol) -> Json:
    members: Json = kept_by(world, root).get("members", {})
    return members | {"start": square_key(world.setting(root, "start", None), root)}


def _plan_elsewhere(world: World, land: Land, names: Iterable[object]) -> None:
    for name in names:
        if isinstance(name, str):
            land.elsewhere(name)
    for castle in CASTLES:
        if land.address.child("elsewhere", "castle").child("castle", castle) in world:
            land.castle(castle, None)
