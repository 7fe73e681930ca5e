"""Notices a class that was renamed or given another first base, which would find none of its records."""

import sys
from collections.abc import Container
from contextlib import suppress
from operator import attrgetter

from gamestate.model.errors import UpgradeError
from gamestate.model.template import Template, classes_for
from gamestate.saves.steps.references import waiting_commands
from gamestate.state.defaults import defaults_of
from gamestate.state.schema import Schema
from gamestate.state.table import Table
from symbols.parser import normalize


def require_no_rename(old: Table, new: Table, listed: Container[str]) -> None:
    """Refuse a new class if the world uses a declared template that is not listed, and the two may be one.

    They may be if the old class is gone from the program, or if the new one has all its fields.
    """
    was, now = old.schema, new.schema
    added = [name for name in now.declared if name not in was.declared]
    for name in was.declared if added else ():
        if name not in listed and _is_needed(old, now, name):
            fields = set(was[name].fields or ())
            alike = [other for other in added if _has_all(now, other, fields)]
            if candidates := alike or ([] if _has_class(name) else added):
                best = max(candidates, key=lambda other: _likeness(was, name, now, other))
                raise UpgradeError(
                    f"the save uses the template {name}, whose class is not in templates=, and {best} is new. "
                    f"If the class was renamed or given another base, add the step rename_template({name!r}, "
                    f"{best!r}). Otherwise add the class to templates=, or Define({name!r}) if it is gone"
                )


def _is_needed(old: Table, now: Schema, template: str) -> bool:
    """Whether it is the nearest class of a record or of one to come, or play has changed its defaults."""
    to_come = {normalize(command["template"]) for command in waiting_commands(old) if "template" in command}
    return any(
        defaults_of(old.schema.metadata, member).played or member in to_come or any(old.with_template(member))
        for member in old.schema.family(template)
        if next(name for name in now[member].lineage if name in now.declared) == template
    )


def _has_all(schema: Schema, template: str, fields: set[str]) -> bool:
    others = set(schema[template].fields or ())
    return fields <= others if fields else not others


def _likeness(was: Schema, old: str, now: Schema, new: str) -> tuple[bool, int]:
    """The same class under another base is the likeliest, and then the one whose fields differ least."""
    differing = set(was[old].fields or ()) ^ set(now[new].fields or ())
    is_same_class = old.rpartition("(")[2].rstrip(")") == new.rpartition("(")[2].rstrip(")")
    return is_same_class, -len(differing)


def _has_class(template: str) -> bool:
    """Whether a module has one. A class that was replaced may stay in memory for a while."""
    for kind in classes_for(Template, (template,)):
        with suppress(KeyError, AttributeError):
            if attrgetter(kind.__qualname__)(sys.modules[kind.__module__]) is kind:
                return True
    return False
