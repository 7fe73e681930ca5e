"""Taking a save there and back."""

from gamestate import Symbol, dumps, loads
from migrations.dressup import export_save, import_save
from tests.legacy.comparing import differences


def exported(world, ids=True):
    """The export of a world that has been through a save of our own."""
    world = loads(dumps(world))
    assert world.check() == []
    return export_save(world, ids=ids)


def round_trip(document):
    return exported(import_save(document).world, ids=False)


def assert_same(expected, actual):
    assert differences(expected, actual) == []


def square(name, world="start"):
    return Symbol(f"world({world})(square({name}))")


def without_ids(value):
    """An export less the marks that keep ids."""
    if isinstance(value, list):
        return [without_ids(item) for item in value]
    if not isinstance(value, dict):
        return value
    plain = {key: without_ids(item) for key, item in value.items() if not key.startswith("gamestateId")}
    return {key: item for key, item in plain.items() if key != "t" or item or not value[key]}
