"""Each type that a public call returns can be imported from a public package."""

import importlib
import inspect
import re
import sys

import pytest

PACKAGES = [
    "symbols",
    "gamestate",
    "gamestate.history",
    "gamestate.upgrades",
    "gamestate.tools",
    "gamestate.dressup",
    "migrations.dressup",
]
PUBLIC = {
    f"{name}.{member}": getattr(importlib.import_module(name), member)
    for name in PACKAGES
    for member in importlib.import_module(name).__all__
}
UNDOCUMENTED = {"Edits"}  # in `Step.log`, whose public form is `Step.commands`


def results(public):
    """The annotation of each public result or attribute, with the module in which it was written."""
    if inspect.isfunction(public):
        yield public.__annotations__.get("return"), public.__module__
    for kind in public.__mro__ if inspect.isclass(public) else ():
        for name, annotation in vars(kind).get("__annotations__", {}).items():
            if not name.startswith("_"):
                yield annotation, kind.__module__
        for name, member in vars(kind).items():
            function = getattr(member, "fget", getattr(member, "__func__", member))
            if inspect.isfunction(function) and (
                not name.startswith("_") or name in ("__iter__", "__getitem__")
            ):
                yield from results(function)


def our_classes(annotation, module):
    for path in re.findall(r"[A-Za-z_][\w.]*", str(annotation)):
        owner, _, name = path.rpartition(".")
        scope = sys.modules.get(owner) or getattr(sys.modules[module], owner, sys.modules[module])
        found = getattr(scope, name, None)
        if inspect.isclass(found) and found.__module__.split(".")[0] in (
            "symbols",
            "gamestate",
            "migrations",
        ):
            yield found


@pytest.mark.parametrize("package", PACKAGES)
def test_every_returned_type_is_exported(package):
    returned = {
        kind
        for name, public in PUBLIC.items()
        if name.rpartition(".")[0] == package
        for result in results(public)
        for kind in our_classes(*result)
    }
    exported = {id(public) for public in PUBLIC.values()}
    assert returned
    assert {kind.__name__ for kind in returned if id(kind) not in exported} <= UNDOCUMENTED
