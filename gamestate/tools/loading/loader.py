"""Loads a game from a module or a file, and again whenever it is saved."""

import operator
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, wraps
from itertools import islice
from pathlib import Path
from time import monotonic
from typing import Any

import msgspec
from msgspec.structs import replace

from gamestate.model.annotations import is_subclass
from gamestate.model.commands import Define
from gamestate.model.declarations import Declaration, declarations
from gamestate.model.errors import GameStateError, RuleError, SaveError, SettingError, UpgradeError
from gamestate.model.message import fields_of
from gamestate.model.suggest import suggestion
from gamestate.model.template import Person, Template, classes_for
from gamestate.rules.rulebook import Rules
from gamestate.saves.envelope import FORMAT
from gamestate.saves.files import read_file
from gamestate.saves.io import load, peek
from gamestate.saves.old.format2 import with_play_kept
from gamestate.saves.templates import declared_in, rows_in
from gamestate.saves.upgrade import upgrade, version_of
from gamestate.state.world import World
from gamestate.tools.errors import LoadError, TimedOut
from gamestate.tools.event_compat import LoadedRules
from gamestate.tools.loading.frames import origin_of
from gamestate.tools.loading.modules import Runner, Sources, imported
from gamestate.tools.loading.watchdog import Watchdog
from gamestate.tools.rpc.protocol import RuleProcess, line_in

_NODE = (".js", ".mjs", ".cjs")
_SPEC = re.compile(r"(.*?)(?::\s*([^\W\d]\w*))?", re.DOTALL)


class Game(msgspec.Struct, frozen=True, dict=True):
    """A game's rules, and what its module has beside them. `names` is all that the module defines."""

    rules: Rules
    start: Callable[[], World] | None = None
    upgrades: Mapping[int, Callable[[World], World]] | None = None
    names: Mapping[str, Any] = {}

    @property
    def interchangeable(self) -> Any:
        """The module's list of that name, for a search."""
        return self.names.get("interchangeable", ())

    def version(self) -> int | None:
        """The version that its upgrades and its new world tell. None if it has neither."""
        return version_of(self.upgrades, None, self._new_world)

    def for_world(self, world: World) -> "Game":
        """The game whose upgrades and classes apply to a stored world."""
        return self

    def stored_in(self, path: str) -> World:
        """The world in a save file, as `upgrade` takes it."""
        world = load(path)
        start = self.for_world(world)._new_world if peek(path).format < FORMAT else None
        return with_play_kept(world, start) if start is not None else world

    def upgrade(self, stored: World, version: int | None = None, file: str | None = None) -> World:
        """A stored world, brought up to this game's steps and classes. An error names the `file` that it is from."""
        game = self.for_world(stored)
        try:
            return upgrade(stored, game.upgrades, version, game.templates(stored))
        except UpgradeError as error:
            raise UpgradeError(f"{file}: {error}" if file else str(error)) from error.__cause__

    def templates(self, stored: World | None = None) -> list[type[Template] | Define]:
        """The classes that its saves are brought up to: its module's, and those that its new world declares.

        A `stored` world of the current version is spared those that neither it nor a new world has, since an
        upgrade ends undo. It takes the new world's rows, as `Store.open` does those of `start=`.
        """
        classes = [kind for kind in self.names.values() if is_subclass(kind, Template)]
        classes = own = [kind for kind in classes if kind not in (Template, Person)]
        if classes and stored and self._new_world and stored.version == self._new_world.version:
            known = {declared.template for declared in declared_in(stored)}
            classes = [kind for kind in classes if kind._template in known or stored.find(kind._template)]
        if world := self._new_world:
            listed = {
                base._template for kind in classes for base in kind.__mro__ if issubclass(base, Template)
            }
            for declared in (each for each in declared_in(world) if each.template not in listed):
                newest_first = classes_for(Template, (declared.template,))
                classes += islice((kind for kind in newest_first if _declares(kind, declared)), 1)
        rows = rows_in(self._new_world) if stored and self._new_world else []
        classes = [kind for kind in dict.fromkeys(classes) if kind not in (Template, Person)]
        # With nothing listed, a load would not notice that the world's only class was renamed.
        return [*(classes or (own if stored and declared_in(stored) else ())), *rows]

    @cached_property
    def _new_world(self) -> World | None:
        """Built once, only to be asked about. A game that is played starts from one of its own."""
        try:
            world = self.start() if self.start else None
        except RuleError as error:
            if isinstance(error.__cause__, GameStateError):
                raise  # such as a bad row, which a save would go without
            return None  # its new_world() may need arguments
        return world if isinstance(world, World) else None


def _declares(kind: type[Template], declared: Declaration) -> bool:
    with suppress(SettingError):  # a class from a load that failed
        return declared in declarations(kind).values()
    return False


def load_game(spec: str | os.PathLike[str]) -> Game:
    """Load `module`, `module:name`, `file.py`, `file.py:name`, or a program that speaks the rule protocol.

    The name defaults to `rules`; after a program, it picks one rule. Loading runs the code. A failure is a
    `LoadError` that names its line.

    >>> sorted({rule.name for rule in load_game("gamestate.dressup").rules})[:3]
    ['castle', 'doorway', 'first_visit']
    """
    return _load(os.fspath(spec), {}, operator.call)


def load_function(spec: str, game: Game) -> Callable[..., Any]:
    """A function of the game's by its name, or any at `module:name` or `file.py:name`. It fails as a `RuleError`."""
    target, name = _split(spec)
    names = game.names if name is None else _from_module(target, {}, operator.call, dict)
    return _function(names, name or spec, "the game" if name is None else target)


class Reloader:
    """Holds the last game that loaded from `spec`. It watches that file, and the game's files that it imports.

    Installed libraries are not reloaded, nor are modules that are imported only inside a function. Loaded rules
    accept the events of an earlier load, by their class's name.

    With a `time_limit`, an import is stopped that takes that many seconds more than twice the first one did. The
    first has five times the limit.
    """

    def __init__(self, spec: str | os.PathLike[str], time_limit: float | None = None) -> None:
        self.spec = os.fspath(spec)
        self.error: LoadError | None = None  # why the latest save is not the one in use
        self._sources: Sources = {}
        self._run: Runner = (
            operator.call if time_limit is None else Watchdog(5 * time_limit).run_on_main_thread
        )
        started = monotonic()
        self.game = _load(self.spec, self._sources, self._run)
        if time_limit is not None:
            self._run = Watchdog(time_limit + 2 * (monotonic() - started)).run_on_main_thread

    def poll(self) -> str | None:
        """Load again if a file has changed, and give a sentence to show. It costs a read of each file."""
        now = {path: _contents(path) for path in self._sources}
        if now == self._sources:
            return None
        gone = [path for path, source in now.items() if source is None and self._sources[path] is not None]
        try:
            self.game, self.error = _load(self.spec, now, self._run), None
        except LoadError as error:
            self.error = (
                LoadError(f"cannot load {gone[0]}: there is no such file any more") if gone else error
            )
            return f"{self.error}{'' if str(self.error).endswith('?') else '.'} The last good rules stay."
        finally:
            self._sources = now
        return f"Reloaded {self.spec}."


def _named(names: Mapping[str, Any], name: str, where: object, fits: Callable[[Any], bool], noun: str) -> Any:
    """What a module has under a name, if it is of the right kind."""
    if name not in names:
        fitting = [other for other, value in names.items() if fits(value) and not other.startswith("_")]
        hint = suggestion(name, fitting) or (f"; it has {', '.join(fitting[:8])}" if fitting else "")
        raise LoadError(f"{where} does not define {noun} named {name!r}{hint}")
    if not fits(names[name]):
        raise LoadError(f"{name} in {where} is a {type(names[name]).__name__}, not {noun}")
    return names[name]


def _function(names: Mapping[str, Any], name: str, where: object) -> Callable[..., Any]:
    function = _named(names, name, where, callable, "a function")

    @wraps(function)
    def guarded(*args: Any, **named: Any) -> Any:
        try:
            return function(*args, **named)
        except Exception as error:
            raise RuleError(f"the function {name} failed: {type(error).__name__}: {error}") from error

    return guarded


def _load(spec: str, sources: Sources, run: Runner) -> Game:
    target, name = _split(spec)
    if isinstance(target, str) or target.suffix.lower() == ".py":
        return _python_game(target, name, sources, run)
    return _foreign_game(target, name, sources, run)


def _python_game(target: Path | str, name: str | None, sources: Sources, run: Runner) -> Game:
    def game_in(names: Mapping[str, Any]) -> Game:
        rules = _named(names, name or "rules", target, lambda value: isinstance(value, Rules), "Rules")
        for event in rules.events:
            fields_of(event)  # resolved now, while the names that it uses are this load's
        start = _function(names, "new_world", target) if "new_world" in names else None
        upgrades = names.get("upgrades")  # it may also be a module, which holds them under the same name
        upgrades = getattr(upgrades, "upgrades", upgrades)
        return Game(LoadedRules(rules), start, upgrades if isinstance(upgrades, Mapping) else None, names)

    return _from_module(target, sources, run, game_in)  # type: ignore[no-any-return]


def _foreign_game(file: Path, name: str | None, sources: Sources, run: Runner) -> Game:
    """The game that the program names in its greeting, with the program's rules in place of its own."""
    sources[file] = _contents(file)
    if file.suffix.lower() not in _NODE and not os.access(file, os.X_OK):
        raise LoadError(
            f"cannot load {file}: rules are in Python, in JavaScript, or in a file that is executable"
        )
    try:
        # With this option, Node prints where it is when it has to be stopped.
        process = RuleProcess(["node", "--trace-sigint", file] if file.suffix.lower() in _NODE else [file])
        for other in map(file.parent.joinpath, process.greeting.files):
            sources.setdefault(other, _contents(other))
        if (base := process.greeting.game) is None:
            raise RuleError('its greeting names no "game" to take the views from')
        beside = file.parent / base
        spec = str(beside) if base.partition(":")[0].endswith(".py") else base
        game = _python_game(*_split(spec), sources, run)
        rules = process.over(game.rules, *filter(None, [name]))
    except RuleError as error:
        raise LoadError(_located_in_output(str(error), file)) from None
    return replace(game, rules=LoadedRules(rules))


def _split(spec: str) -> tuple[Path | str, str | None]:
    """A file or a module's name, and the name within it."""
    target, name = _SPEC.fullmatch(spec.strip()).groups()  # type: ignore[union-attr]
    path = Path(os.path.abspath(os.path.expanduser(target)))
    is_module = all(part.isidentifier() for part in target.split("."))
    if not is_module and os.path.isfile(path / "__init__.py"):
        return path / "__init__.py", name
    if os.path.isfile(path):
        return path, name
    if is_module and path.suffix.lower() not in (".py", *_NODE):
        return target, name
    raise LoadError(f"cannot load {target!r}: there is no such file")


def _from_module(
    target: Path | str, sources: Sources, run: Runner, take: Callable[[Mapping[str, Any]], Any]
) -> Any:
    try:
        with imported(target, sources, run) as module:
            return take({name: value for name, value in vars(module).items() if not name.startswith("__")})
    except LoadError:
        raise
    except TimedOut as error:
        raise LoadError(f"cannot load {target}: {error}") from None
    except (Exception, SystemExit) as error:
        where, message = origin_of(error) or target, str(error)
        if isinstance(error, SyntaxError) and Path(error.filename or "") in sources and error.lineno:
            where, message = f"{error.filename}, line {error.lineno}", error.msg
        raise LoadError(f"cannot load {where}: {type(error).__name__}: {message.rstrip('.')}") from error


def _located_in_output(output: str, file: Path) -> str:
    """The first `path:line` in the program's folder, and the first error, where its output has them."""
    error = re.search(r"^\w*Error\b.*", output, re.MULTILINE)
    return (
        f"cannot load {line_in(output, file) or file}: {(error[0] if error else output).rstrip().rstrip('.')}"
    )


def _contents(path: Path) -> bytes | None:
    try:
        return read_file(path)
    except SaveError:  # an editor may remove the file for a moment as it saves
        return None
