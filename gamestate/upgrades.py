"""Ready steps for bringing a game's old saves to its next version. Each is a function from World to World.

>>> from gamestate import WorldBuilder, dumps, loads
>>> builder = WorldBuilder(version=1)
>>> _ = builder.make("torch", at=builder.place("house(hall)", "room"), settings={"lit": True})
>>> to_2 = compose(rename_template("torch", "lamp"), rename_setting("lit", "on"))
>>> world = loads(dumps(builder.build()), upgrades={1: to_2})
>>> world.version, [world[lamp].settings for lamp in world.find("lamp")]
(2, [{'on': True}])
"""

from gamestate.saves.steps.addresses import rename_address
from gamestate.saves.steps.composition import Upgrade, compose
from gamestate.saves.steps.dataclasses import rename_dataclass
from gamestate.saves.steps.events import rename_event, reshape_event
from gamestate.saves.steps.places import remove_place, split_place
from gamestate.saves.steps.settings import add_default, change_setting, rename_setting
from gamestate.saves.steps.templates import rename_template

__all__ = [
    "Upgrade",
    "add_default",
    "change_setting",
    "compose",
    "remove_place",
    "rename_address",
    "rename_dataclass",
    "rename_event",
    "rename_setting",
    "rename_template",
    "reshape_event",
    "split_place",
]
