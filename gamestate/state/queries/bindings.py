"""Finds the class that a template's records are read as."""

import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from contextvars import ContextVar
from functools import lru_cache
from operator import attrgetter
from traceback import walk_stack
from typing import Any, TypeVar

from gamestate.model.absent import ABSENT
from gamestate.model.annotations import is_subclass
from gamestate.model.declarations import declarations, is_one_definition
from gamestate.model.errors import SettingError, UpgradeError, WorldError
from gamestate.model.field_types import UNDECLARED, name_of
from gamestate.model.fields import SLOTS
from gamestate.model.records import HIDDEN
from gamestate.model.suggest import ending_like
from gamestate.model.template import Template, classes_declared, classes_for, constructor, resolved
from gamestate.model.values import same
from gamestate.state.metadata.defaults import defaults_of
from gamestate.state.storage.rows import FIELDS, GAME_KEY, WAITING
from gamestate.state.storage.schema import Schema, Spec
from gamestate.state.storage.table import Table
from symbols.parser import normalize
from symbols.syntax import extends

T = TypeVar("T", bound=Template)

_MAX_CHOICES = 32

in_upgrade_step = ContextVar("in_upgrade_step", default=False)
"""A step runs before the classes apply, so a base that was added since does not count."""


class Binding:
    """A class, with the defaults that one template gives its fields."""

    def __init__(self, kind: type[Template], spec: Spec) -> None:
        self.kind, self.make, self.classes_declared = kind, constructor(kind), classes_declared[0]
        self.names, self.fields = tuple(kind._fields), tuple(kind._fields.values())
        self.defaults: Mapping[str, Any] = spec.defaults
        self.values = [spec.defaults.get(name, ABSENT) for name in self.names]
        # Otherwise each object is filled a field at a time.
        self.fits_slots = len(self.names) <= SLOTS and not spec.is_partial
        self.readers = [
            (at, each.read) for at, each in enumerate(self.fields) if each.read and not each.is_lazy
        ]


def binding(table: Table, template: str, kind: type[Template], key: str = "") -> Binding:
    """That of the most specific class, from `kind` down."""
    spec = table.schema[template]
    try:
        found: Binding = spec.bindings[kind]
        if found.classes_declared == classes_declared[0]:
            return found
    except (KeyError, TypeError):
        pass
    # A choice between the classes of two versions holds only for these rules, and for this world's known classes.
    chooser = checked_class(kind), id(table.checked_by)
    known = classes_declared[0], table.checked_by, [each for each, _ in table.classes().values()]
    if (choice := spec.choices.get(chooser)) and choice[0] == known:
        return choice[1]  # type: ignore[no-any-return]
    if kind._template and kind._template not in spec.lineage:
        require_not_renamed(table, kind._template)
        raise WorldError(f"{key} is a {template}, which is not a {kind.__name__}")
    # With no class given, one that the world does not declare would be another game's.
    declared = [name for name in spec.lineage if kind._template or name in (*table.schema.declared, "person")]
    candidates = classes_for(kind, declared)
    best = _fitting_class(table, spec, candidates)
    found = Binding(_with_other_bases(table, spec, best), spec)
    rivals = (other for other in candidates if other._template == best._template)
    if any(not (is_one_definition(best, other) or _disagreement(spec, other)) for other in rivals):
        if len(spec.choices) >= _MAX_CHOICES:
            spec.choices.clear()
        spec.choices[chooser] = known, found
    else:
        spec.bindings[kind] = found
    return found


def require_not_renamed(table: Table, template: str) -> None:
    """Refuse a class that would miss records, since theirs has been renamed or has gained it as a base."""
    if not (names := old_names(table.schema, template)):
        return
    extending = () if in_upgrade_step.get() else _extending(template, classes_declared[0])
    for name in sorted(name for name in names if name in extending):
        known = table.classes().get(name, (None,))[0]  # the program may have another version of it too
        if not (known and is_current(known)) or template in (b._template for b in declarations(known)):
            raise UpgradeError(
                f"this world's {name} was saved without the base {template}, which its class has now. "
                "Load the world with that class in templates="
            )
    used = [name for name in names if is_used(table, table.schema.family(name))]
    if names := [name for name in used if not _has_class(name, without=__name__)]:
        old = repr(names[0]) if len(names) == 1 else "OLD_NAME"
        raise UpgradeError(
            f"this world lacks the template {template}, and has no class for {' or '.join(names)}. If the class "
            f"was renamed or given another base, add the step rename_template({old}, {template!r}). "
            "Otherwise load the world with all your classes in templates="
        )


def require_not_misnamed(schema: Schema, template: str) -> None:
    """Refuse a text that names no template, but is like one or like its end."""
    is_view = schema.is_partial or schema.family(HIDDEN)  # which lacks the templates of what it hides
    if is_view or schema.family(template) or template in (GAME_KEY, HIDDEN):
        return
    meant = ending_like(template, tuple(schema.names()))
    if meant and not _has_class(template, without=__name__):
        raise WorldError(
            f"this world has no template {template}; did you mean {' or '.join(meant[:3])}? "
            f"If {template} is yet to come, define it from the start, as with builder.template"
        )


def old_names(schema: Schema, template: str) -> list[str]:
    """The templates whose records may belong to one of the game's classes, though the world does not say so.

    They are those whose classes have it as a base and, if the world lacks it, those that have no class.
    """
    if (found := schema.old_names.get(key := f"{classes_declared[0]} {template}")) is None:
        is_new = not schema.family(template) and _has_class(template, without="gamestate.")
        classes = [name for name in schema.declared if is_new and is_from_class(schema, name)]
        found = [name for name in classes if not _has_class(name, without=__name__)]
        extending = _extending(template, classes_declared[0]).intersection(schema.declared)
        found = schema.old_names[key] = found + [
            name for name in extending if not schema.is_a(name, template)
        ]
    return found


@lru_cache(maxsize=1024)
def _extending(template: str, classes_so_far: int) -> frozenset[str]:
    """Those whose names do not tell that their classes extend it. If it has several classes, all must agree."""
    families = [
        {kind._template for kind in classes_for(base) if is_current(kind)}
        for base in filter(is_current, classes_for(Template, (template,)))
    ]
    names = set.intersection(*families or [set()])
    return frozenset(name for name in names if not (extends(name, template) or extends(template, name)))


def is_from_class(schema: Schema, template: str) -> bool:
    """A row has fields of its own only where a step has let it hold any value."""
    fields, bases = schema.metadata.get(FIELDS + template), schema[template].lineage[1:]
    if not fields or defaults_of(schema.metadata, template).of_class:
        return fields is not None
    is_opened = all(UNDECLARED in (kind, kind[0]) for kind in fields.values())
    return not (is_opened and any(base in schema.declared for base in bases))


def is_used(table: Table, templates: Collection[str]) -> bool:
    """Whether a record has one of them, or will get it from a waiting command."""
    commands = (
        command for key in table.metadata(WAITING) for command in table.get(WAITING + key)["commands"]
    )
    to_come = {normalize(command["template"]) for command in commands if "template" in command}
    return any(template in to_come or any(table.with_template(template)) for template in templates)


def _has_class(template: str, without: str) -> bool:
    """Outside the modules whose names start as `without`."""
    return any(
        getattr(in_its_module(kind), "_template", template) == template
        for kind in classes_for(Template, (template,))
        if not kind.__module__.startswith(without)
    )


def is_current(kind: type[Template]) -> bool:
    """False for one that stands in for others, or that its module has declared again."""
    return kind.__module__ != __name__ and in_its_module(kind) in (kind, None)


def in_its_module(kind: type[Template]) -> object:
    """What has the class's name now, if anything has. A class that was replaced may stay in memory for a while."""
    with suppress(KeyError, AttributeError):
        return attrgetter(kind.__qualname__)(sys.modules[kind.__module__])
    return None


def checked_class(kind: Any) -> type[Template]:
    if not is_subclass(kind, Template):
        raise WorldError(f"a typed read takes a subclass of Template, not {kind!r:.200}")
    return kind  # type: ignore[no-any-return]


def _with_other_bases(table: Table, spec: Spec, kind: type[Template]) -> type[Template]:
    """One id gives one object. So where the program has a record's bases but not its class, that extends them all."""
    schema = table.schema
    declared = [name for name in spec.lineage if name in (*schema.declared, "person")]
    bases = [kind]
    for name in declared:
        if not any(schema.is_a(name, base._template) or schema.is_a(base._template, name) for base in bases):
            with suppress(WorldError, UpgradeError):
                bases.append(_fitting_class(table, spec, classes_for(Template, (name,))))
    if len(bases) == 1:
        return kind
    bases.sort(key=lambda base: spec.lineage.index(base._template))
    name = "And".join(base.__name__ for base in bases)
    return resolved(type(name, tuple(bases), {}, template=declared[0]))


def _fitting_class(table: Table, spec: Spec, candidates: list[type[Template]]) -> type[Template]:
    if not candidates:
        raise WorldError(f"no class has been declared for the template {spec.template}")
    # Reloading a game's code declares its classes again.
    candidates = [other for other in candidates if other._template == candidates[0]._template]
    errors = [_disagreement(spec, other) for other in candidates]
    if fitting := [other for other, error in zip(candidates, errors, strict=True) if not error]:
        # Another game's class may have the same name, and only some of the fields or other defaults.
        if len(fitting) == 1:
            return fitting[0]
        return _likeliest(table, spec, fitting)
    raise UpgradeError(
        f"the class {candidates[0].__name__} does not fit this world's {spec.template}: {errors[0]}. "
        "Load the world with templates=[...], which brings it up to the classes. "
        "An upgrade step runs before that, so it reads with `find` and `setting`"
    )


def _likeliest(table: Table, spec: Spec, classes: list[type[Template]]) -> type[Template]:
    """Of two that are as likely, it takes the newer. If two modules declare them, it raises."""
    template = classes[0]._template
    given = table.classes().get(template, (None,))[0]

    def rank(kind: type[Template]) -> tuple[int, ...]:
        is_given = given is not None and is_one_definition(kind, given)
        return len(kind._fields), _has_defaults(kind, spec), _is_callers(kind), is_given

    best = max(classes, key=rank)
    for other in classes if in_its_module(best) is best else ():
        if in_its_module(other) is other and not is_one_definition(best, other) and rank(other) == rank(best):
            raise WorldError(
                f"this world's {template} may be the {best.__name__} of {best.__module__} or of "
                f"{other.__module__}: give the class to the read, or load the world with it in templates="
            )
    return best


def _is_callers(kind: type[Template]) -> bool:
    """Whether the code that is reading declares or imports it."""
    scopes = (frame.f_globals for frame, _ in walk_stack(sys._getframe()))
    return any(
        scope.get("__name__") == kind.__module__ or scope.get(kind.__name__) is kind for scope in scopes
    )


def _has_defaults(kind: type[Template], spec: Spec) -> bool:
    return same({name: spec.defaults[name] for name in kind._fields if name in spec.defaults}, kind._defaults)


def _disagreement(spec: Spec, kind: type[Template]) -> str | None:
    try:
        fields = resolved(kind)._fields
    except SettingError as error:
        return str(error)
    for name, field in fields.items():
        if spec.fields is None or name not in spec.fields:
            return f"the world does not declare the field {name!r}"
        if not same(spec.fields[name], field.kind):
            was, now = name_of(spec.fields[name]), name_of(field.kind)
            return f"the field {name!r} is {was} in the world, and {now if now != was else 'another'} in the class"
    return None
