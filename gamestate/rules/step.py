"""The report of one event."""

from collections.abc import Iterable

import msgspec

from gamestate.model.changes import Change
from gamestate.model.commands import Cmd, Emit, Say, Set
from gamestate.model.events import Event, Notice
from gamestate.model.live import Writes
from gamestate.state.patch import diff
from gamestate.state.world import World
from symbols import Symbol
from symbols.symbol import as_symbol, unchecked


class Step(msgspec.Struct, frozen=True):
    """What an event did. `dropped` has a sentence for each waiting list that was dropped when it was due."""

    before: World
    after: World
    event: Event
    acted: str | None  # the actor's address, as text
    rule: str | None  # the name of the rule that answered; a Tick may have none
    log: tuple[tuple[str, Cmd | Writes], ...]  # what ran, in order, after the name of the rule that gave it
    dropped: tuple[str, ...]

    def __hash__(self) -> int:
        return hash((self.after, self.acted, self.rule))  # a command may hold a list, which has no hash

    @property
    def actor(self) -> Symbol | None:
        return None if self.acted is None else unchecked(self.acted)

    @property
    def commands(self) -> list[Cmd]:
        """The commands that ran, those of emitted events and of waiting lists included. An edit is a `Set`."""
        return [
            command for _, ran in self.log for command in (_sets(ran) if isinstance(ran, dict) else [ran])
        ]

    @property
    def changes(self) -> list[Change]:
        return diff(self.before, self.after)

    @property
    def notices(self) -> list[Notice]:
        """In the order that they were raised."""
        return notices_in(self.event, (command for _, command in self.log))

    @property
    def said(self) -> list[str]:
        """Every line, whoever it is for."""
        return [command.text for _, command in self.log if type(command) is Say]

    def said_to(self, player: Symbol | str) -> list[str]:
        """The lines for everyone, and those for this player."""
        return lines_for(player, (command for _, command in self.log))


def _sets(writes: Writes) -> list[Cmd]:
    return [
        Set(unchecked(key), name, value) for name, column in writes.items() for key, value in column.items()
    ]


def notices_in(event: Event, commands: Iterable[object]) -> list[Notice]:
    events = [event, *(command.event for command in commands if type(command) is Emit)]
    return [each for each in events if isinstance(each, Notice)]


def lines_for(player: Symbol | str, commands: Iterable[object]) -> list[str]:
    hearers = None, as_symbol(player)
    return [command.text for command in commands if type(command) is Say and command.to in hearers]
