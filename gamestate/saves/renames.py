"""Notices a class that was renamed or given another first base, which would find none of its records."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from gamestate.model.errors import SettingError, UpgradeError
from gamestate.model.template import Person, Template, classes_for, resolved
from gamestate.state.metadata.defaults import defaults_of
from gamestate.state.queries.bindings import in_its_module, is_used
from gamestate.state.storage.schema import Schema
from gamestate.state.storage.table import Table


def require_no_rename(old: Table, new: Table, listed: Collection[str]) -> None:
    """Refuse a world that uses a declared template which is not listed, if a new class may be its new name."""
    was, now = old.schema, new.schema
    for name in [name for name in was.declared if name in now.declared] if listed else ():
        if name not in listed and (names := _new_names(was, now, name)) and _is_needed(old, now, name):
            fields = set(was[name].fields or ())
            fits = {other: (_last(other) == _last(name), -len(fields ^ own)) for other, own in names.items()}
            best = [other for other in names if fits[other] == max(fits.values())]
            to = repr(best[0]) if len(best) == 1 else "NEW_NAME"
            raise UpgradeError(
                f"the save uses the template {name}, whose class is not in templates=, and {' or '.join(best)} is new. "
                f"If the class was renamed or given another base, add the step rename_template({name!r}, "
                f"{to}). Otherwise add the class to templates=, or Define({name!r}) if it is gone"
            )


def _new_names(was: Schema, now: Schema, template: str) -> dict[str, set[str]]:
    """The templates that this one may have become, with their fields."""
    fields, classes = set(was[template].fields or ()), classes_for(Template, (template,))
    added = {name: set(now[name].fields or ()) for name in now.declared if name not in was.declared}
    # A class that only rules make is not among those of a game's first world.
    new = added if classes else dict(_undeclared(now, Template)) | added
    alike = {name: own for name, own in new.items() if (fields <= own if fields else not own)}
    return alike or ({} if any(in_its_module(kind) is kind for kind in classes) else added)


def _is_needed(old: Table, now: Schema, template: str) -> bool:
    """Whether it is the nearest class of a record or of one to come, or play has changed its defaults."""
    members = [
        member
        for member in old.schema.family(template)
        if next(name for name in now[member].lineage if name in now.declared) == template
    ]
    return is_used(old, members) or any(defaults_of(old.schema.metadata, member).played for member in members)


def _last(template: str) -> str:
    """The part that a class's own name gives, which stays under another base."""
    return template.rpartition("(")[2].rstrip(")")


def _undeclared(schema: Schema, base: type[Template]) -> Iterator[tuple[str, set[str]]]:
    """The template and the fields of each class of the program that a world lacks."""
    for kind in base.__subclasses__():
        if kind is not Person and kind._template not in schema.declared and in_its_module(kind) is kind:
            with suppress(SettingError):
                yield kind._template, set(resolved(kind)._fields)
        yield from _undeclared(schema, kind)
