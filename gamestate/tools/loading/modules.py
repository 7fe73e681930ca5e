"""Imports a game's own modules afresh, from their source: cached bytecode goes by size and whole seconds."""

import importlib
import linecache
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from threading import Lock
from types import CodeType, ModuleType

from gamestate.rules.rulebook import Rules, unregister
from gamestate.tools.loading.frames import INSTALLED

Sources = dict[Path, bytes | None]
"""The files that a load has read, with what they held. None is for one that is gone."""
Runner = Callable[[Callable[[], ModuleType]], ModuleType]
"""Calls what runs a module's code, perhaps in another thread."""

_OURS = ("gamestate", "symbols")
_importing = Lock()  # sys.path and sys.modules belong to the whole process
_is_nested = ContextVar("is_nested", default=False)


class _SourceLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, sources: Sources) -> None:
        super().__init__(name, path)
        self._sources = sources

    def get_code(self, fullname: str) -> CodeType:
        source = self._sources[Path(self.path)] = self.get_data(self.path)
        linecache.cache.pop(self.path, None)  # it, too, goes by size and time
        return self.source_to_code(source, self.path)


class _OwnFiles:
    """Finds the modules that lie in the game's folder, and are not libraries."""

    def __init__(self, root: Path, sources: Sources) -> None:
        self._root, self._sources = root, sources

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path or [str(self._root), *sys.path[:2]])
        if name.partition(".")[0] in _OURS or not (spec and isinstance(spec.loader, SourceFileLoader)):
            return None
        file = Path(spec.loader.path)
        if not file.is_relative_to(self._root) or INSTALLED.intersection(file.parts):
            return None
        spec.loader = _SourceLoader(name, str(file), self._sources)
        return spec


@contextmanager
def imported(target: Path | str, sources: Sources, run: Runner) -> Iterator[ModuleType]:
    """The module in a file, or of a name. If it or the `with` block fails, the last good modules stay."""
    if isinstance(target, str):
        name, folders = target, [Path.cwd()]
    else:
        name, folders = _name_in_package(target)
    top = name.partition(".")[0]
    with _alone(), _searching(folders):
        importlib.invalidate_caches()
        found = PathFinder.find_spec(top) if top not in _OURS and top not in sys.stdlib_module_names else None
        home = found and (next(iter(found.submodule_search_locations or ()), None) or found.origin)
        own = bool(home) and not INSTALLED.intersection(Path(str(home)).parts)
        with _afresh(top if own else None, _OwnFiles(Path(str(home)).parent if own else folders[0], sources)):
            yield run(lambda: importlib.import_module(name) if name else _run(Path(target), sources))


@contextmanager
def _alone() -> Iterator[None]:
    """One load at a time. A game may load another as it is imported, from the thread that a `Runner` gave it."""
    with nullcontext() if _is_nested.get() else _importing:
        token = _is_nested.set(True)
        try:
            yield
        finally:
            _is_nested.reset(token)


def _name_in_package(file: Path) -> tuple[str, list[Path]]:
    """A file's dotted name (empty outside a package), and the folders that its imports may start from."""
    parts, root = [] if file.stem == "__init__" else [file.stem], file.parent
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        parts, root = [root.name, *parts], root.parent
    if root == file.parent or "." in file.stem or file.suffix != ".py" or parts[0] in sys.stdlib_module_names:
        return "", [file.parent]
    return ".".join(parts), [root, file.parent]


def _run(file: Path, sources: Sources) -> ModuleType:
    name = f"<{file.stem}>".replace(".", "_")  # so that a file called random.py hides nothing
    spec = spec_from_loader(name, loader := _SourceLoader(name, str(file), sources))
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    loader.exec_module(module)
    return module


@contextmanager
def _searching(folders: list[Path]) -> Iterator[None]:
    """The folders come first on the path for now, and last from then on, for imports inside functions."""
    entries = list(map(str, folders))
    sys.path[:0] = entries
    try:
        yield
    finally:
        for entry in entries:
            sys.path.remove(entry)
        sys.path += [entry for entry in entries if entry not in sys.path]


@contextmanager
def _afresh(package: str | None, finder: _OwnFiles) -> Iterator[None]:
    """Hide the package, and what earlier loads imported. What the program itself imported comes back after."""
    earlier = _loaded_here()
    theirs = {name for name in list(sys.modules) if name.partition(".")[0] == package} - earlier
    hidden = {name: sys.modules.pop(name) for name in earlier | theirs}
    # After the finders of built-in and frozen modules, as the usual one is.
    sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
    keep = False
    try:
        yield
        keep = not theirs
    finally:
        sys.meta_path.remove(finder)
        fresh = _loaded_here()
        _restore_shared_rules(fresh)
        if not keep:
            for name in fresh:
                del sys.modules[name]
        sys.modules.update({name: old for name, old in hidden.items() if not keep or name not in fresh})


def _loaded_here() -> set[str]:
    loaders = {name: getattr(values.get("__spec__"), "loader", None) for name, values in _namespaces()}
    return {name for name, loader in loaders.items() if isinstance(loader, _SourceLoader)}


def _restore_shared_rules(fresh: set[str]) -> None:
    """A file may add to the rules that it imports from a library. Left there, they would outrank its next save."""
    others = (list(values.values()) for name, values in _namespaces() if name not in fresh)
    for rules in {value for values in others for value in values if type(value) is Rules}:
        unregister(rules, lambda function: getattr(function, "__module__", None) in fresh)


def _namespaces() -> list[tuple[str, dict[str, object]]]:
    return [(name, vars(module)) for name, module in list(sys.modules.items()) if type(module) is ModuleType]
