"""One `--rules`: loaded again whenever its files are saved, and run so that no fault in it stops the inspector."""

import inspect
from collections.abc import Callable
from functools import partial
from types import CodeType
from typing import Any, NamedTuple, TypeVar

import msgspec

from gamestate import Event, GameStateError, Refused, RuleError, Rules, Step, Symbol, World
from gamestate.tools.errors import TimedOut
from gamestate.tools.loading.frames import origin_of
from gamestate.tools.loading.loader import Reloader
from gamestate.tools.loading.source import sources
from gamestate.tools.loading.watchdog import Watchdog
from gamestate.tools.rpc.protocol import TIMEOUT, NoAnswer, RuleProcess

T = TypeVar("T")

TIME_LIMIT = 3.0  # seconds
MAX_REGISTRATIONS = 20
MAX_STOPS = 5
_RETRY_TIMEOUT = 0.3  # seconds for an event that is only tried, by a program that has hung before


class UnknownRules(GameStateError):
    """No rule, or no rule set, is as a request names it."""


class Upgrade(NamedTuple):
    stored: World
    world: World  # `stored` itself if it needs no upgrade, or if that failed
    fault: str | None = None


class RuleSet:
    def __init__(self, spec: str, time_limit: float = TIME_LIMIT) -> None:
        self._reloader, self.time_limit = Reloader(spec, time_limit), time_limit
        self._notice: str | None = None
        self._reloads = 0
        self._stops: list[str] = []  # where this load's code has had to be stopped
        self._hung: RuleProcess | None = None
        self._upgrade: Upgrade | None = None  # the last one that was asked for
        self._adopt()

    def poll(self) -> None:
        if notice := self._reloader.poll():
            self._notice = notice
            if self._reloader.error is None:
                self._reloads += 1
                self._adopt()

    def run(self, what: str, work: Callable[[], T], *, is_patient: bool = False) -> T:
        """Run the game's code under the time limit. A fault in it is a `RuleError` with its file and line."""
        try:
            return self._watchdog.run(work, is_patient=is_patient)
        except TimedOut as error:
            self._note_stop(error)
            raise
        except Refused:
            raise
        except RuleError as error:
            if isinstance(error.__cause__, NoAnswer) and self._hung is None:
                self._hung = error.__cause__.process
                self._note_stop(error)
            raise type(error)(_located(str(error), origin_of(error) or self._definition(error))) from error
        except (Exception, SystemExit) as error:
            origin = origin_of(error)
            if isinstance(error, GameStateError) and origin is None:  # the request is at fault, not the game
                raise
            raise RuleError(_located(f"{what} failed: {type(error).__name__}: {error}", origin)) from error

    def step(
        self, rules: Rules, world: World, event: Event, actor: Symbol | str | None, *, is_played: bool = False
    ) -> Step:
        """A step of these rules, or of ones made from them. One that is only tried gives up early on a known loop."""
        if self._hung:
            self._hung.timeout = TIMEOUT if is_played else _RETRY_TIMEOUT
        return self.run(type(event).__name__, lambda: rules.step(world, event, actor), is_patient=is_played)

    def upgraded(self, stored: World) -> Upgrade:
        """A world brought up to the classes and upgrades of the last reload. Opening it saw to the first load's."""
        if not self._reloads:
            return Upgrade(stored, stored)
        if self._upgrade is None or self._upgrade.stored is not stored:
            try:
                world = self.run("the upgrade", partial(self.game.upgrade, stored))
                self._upgrade = Upgrade(stored, world)
            except GameStateError as error:
                self._upgrade = Upgrade(stored, stored, str(error))
        return self._upgrade

    def has_won(self, world: World) -> bool | None:
        """None if the game has no `won`."""
        won = self.game.names.get("won")
        return self.run("won", lambda: bool(won(world))) if callable(won) else None

    def status(self) -> dict[str, Any]:
        return {
            "name": self._reloader.spec,
            "reloads": self._reloads,
            "notice": self._notice,
            "failed": self._reloader.error is not None,
            "stops": self._stops,
        }

    def listing(self) -> list[dict[str, Any]]:
        """Each rule's name, and what it is registered for."""
        listed: dict[str, list[dict[str, Any]]] = {}
        for rule in self.game.rules:
            on = {"event": rule.event.__name__, "template": rule.template, "at": rule.at}
            on |= {"when": "after"} if rule.is_listener else {}
            listed.setdefault(rule.name, []).append(on)
        return [{"name": name, "on": on[:MAX_REGISTRATIONS]} for name, on in listed.items()]

    def source(self, name: str) -> dict[str, Any] | None:
        if all(rule.name != name for rule in self.game.rules):
            raise UnknownRules(f"no rule is named {name!r:.200}")
        return msgspec.structs.asdict(self._sources[name]) if name in self._sources else None

    def _adopt(self) -> None:
        self.game = self._reloader.game
        self.played: Rules = _PlayedRules(self)
        self._sources = sources(self.game.rules)  # now, while the files still say what was loaded
        self._watchdog = Watchdog(self.time_limit, _names(self.game.rules))
        self._stops, self._hung, self._upgrade = [], None, None

    def _note_stop(self, error: RuleError) -> None:
        self._stops = [*dict.fromkeys([*self._stops, str(error)])][-MAX_STOPS:]

    def _definition(self, error: RuleError) -> str | None:
        """Where the rule at fault is written. A command that cannot apply fails after its rule has returned."""
        source = self._sources.get(error._rule or "")
        return f"{source.file}, line {source.line}" if source and source.line else None


class _PlayedRules(Rules):
    """What the store plays with."""

    def __init__(self, rule_set: RuleSet) -> None:
        super().__init__(rule_set.game.rules)
        self._rule_set = rule_set

    def step(self, world: World, event: Event, actor: Symbol | str | None = None) -> Step:
        return self._rule_set.step(self._rule_set.game.rules, world, event, actor, is_played=True)


def _names(rules: Rules) -> dict[CodeType, str]:
    named: list[tuple[Any, str]] = [(r.view, f"the view of the rule {r.name}") for r in rules if r.view]
    named += [(r.on_event, f"the rule {r.name}") for r in rules]
    return {
        code: name
        for function, name in named
        if (code := getattr(inspect.unwrap(function), "__code__", None))
    }


def _located(message: str, origin: str | None) -> str:
    return message if origin is None else f"{message.rstrip('.')} (at {origin})"
