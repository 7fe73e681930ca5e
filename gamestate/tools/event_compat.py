"""Each load of a game declares its event classes anew, so the tools know an event by its name."""

from collections.abc import Sequence

from gamestate.model.events import Event, from_player
from gamestate.model.message_codec import from_data, to_data
from gamestate.rules.rulebook import Rules
from gamestate.rules.step import Step
from gamestate.state.world import World
from symbols import Symbol


def as_known(event: Event, events: Sequence[type[Event]]) -> Event:
    """The event as one of these classes, if one has its name."""
    kind = type(event)
    if kind not in events and any(known.__name__ == kind.__name__ for known in events):
        known = from_data(to_data(event), Event, events)
        return from_player(known) if event._is_from_player else known
    return event


class LoadedRules(Rules):
    """Rules that also answer the events of an earlier load, which a history or a page may still hold."""

    def step(self, world: World, event: Event, actor: Symbol | str | None = None) -> Step:
        return super().step(world, as_known(event, self.events), actor)
