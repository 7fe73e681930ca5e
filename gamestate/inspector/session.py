"""What is being inspected: one store, and the rule sets that it can be played with."""

from collections.abc import Sequence
from typing import Any

import msgspec

from gamestate import GameStateError
from gamestate.inspector.sources import Source
from gamestate.tools.loading import Reloader
from gamestate.tools.source import sources

MOST_REGISTRATIONS = 20


class UnknownRules(GameStateError):
    """No rule, or no rule set, is as a request names it."""


class RuleSet:
    """One `--rules`, loaded again whenever its files are saved."""

    def __init__(self, spec: str) -> None:
        self._reloader = Reloader(spec)
        self._notice: str | None = None
        self._reloads = 0
        self._adopt()

    def poll(self) -> None:
        if notice := self._reloader.poll():
            self._notice = notice
            if self._reloader.error is None:
                self._reloads += 1
                self._adopt()

    def status(self) -> dict[str, Any]:
        failed = self._reloader.error is not None
        return {
            "name": self._reloader.spec,
            "reloads": self._reloads,
            "notice": self._notice,
            "failed": failed,
        }

    def listing(self) -> list[dict[str, Any]]:
        """Each rule's name, and what it is registered for."""
        listed: dict[str, list[dict[str, Any]]] = {}
        for rule in self.game.rules:
            on = {"event": rule.event.__name__, "template": rule.template, "at": rule.at}
            listed.setdefault(rule.name, []).append(on)
        return [{"name": name, "on": on[:MOST_REGISTRATIONS]} for name, on in listed.items()]

    def source(self, name: str) -> dict[str, Any] | None:
        if all(rule.name != name for rule in self.game.rules):
            raise UnknownRules(f"no rule is named {name!r:.200}")
        return msgspec.structs.asdict(self._sources[name]) if name in self._sources else None

    def _adopt(self) -> None:
        self.game = self._reloader.game
        self._sources = sources(self.game.rules)  # now, while the files still say what was loaded


class Session:
    def __init__(self, source: Source, rule_sets: Sequence[RuleSet]) -> None:
        self.source, self.store, self.rule_sets = source, source.store, rule_sets
        self.use(0)

    def use(self, index: int) -> None:
        """Go on in the same world, with another rule set."""
        if index >= len(self.rule_sets):
            raise UnknownRules(f"the rule sets are numbered from 0 to {len(self.rule_sets) - 1}, not {index}")
        self.rule_set = self.rule_sets[index]
        self.store.rules = self.rule_set.game.rules

    def reload(self) -> None:
        for rule_set in self.rule_sets:
            rule_set.poll()
        self.store.rules = self.rule_set.game.rules
