"""Ready steps for bringing a game's old saves to its next version. Each is a function from World to World.

>>> from gamestate import WorldBuilder, dumps, loads
>>> builder = WorldBuilder(version=1)
>>> _ = builder.make("torch", at=builder.place("house(hall)", "room"), settings={"lit": True})
>>> to_2 = compose(rename_template("torch", "lamp"), rename_setting("lit", "on"))
>>> world = loads(dumps(builder.build()), upgrades={1: to_2})
>>> world.version, [world[lamp].settings for lamp in world.find("lamp")]
(2, [{'on': True}])
"""

from migrations.addresses import rename_address
from migrations.places import remove_place, split_place
from migrations.settings import add_default, rename_setting
from migrations.steps import Upgrade, compose
from migrations.templates import rename_template

__all__ = [
    "Upgrade",
    "add_default",
    "compose",
    "remove_place",
    "rename_address",
    "rename_setting",
    "rename_template",
    "split_place",
]
