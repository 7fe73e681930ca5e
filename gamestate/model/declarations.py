"""What a class says of its template, as data that a world can hold."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import msgspec
from msgspec.structs import astuple

from gamestate.model.absent import ABSENT
from gamestate.model.annotations import file_of
from gamestate.model.errors import WorldError
from gamestate.model.frozen import FrozenMap
from gamestate.model.template import Person, Template, resolved
from gamestate.model.values import same, sorted_map
from symbols.syntax import cached_heads, extends

_CACHE = "_declarations"


class Declaration(msgspec.Struct, frozen=True, dict=True):
    """What a class adds to the templates that it extends. `fields` is None if any setting is allowed.

    `bases` is empty where the template's name says all that it extends.
    """

    template: str
    fields: FrozenMap | None
    defaults: FrozenMap
    bases: tuple[str, ...] = ()

    _class: ClassVar[type[Template] | None] = None  # where that is known


def lineage_of(template: str, bases: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    """A template and all that it extends, through its bases and its name. Each comes before what it extends.

    >>> lineage_of("item(letter)(sealed)", {"item(letter)": ["item", "secret"]})
    ('item(letter)(sealed)', 'item(letter)', 'item', 'secret')
    """

    def parents(name: str) -> Iterator[str]:
        return reversed(dict.fromkeys([*bases.get(name, ()), *cached_heads(name)[1:2]]))

    found, seen, path = [], {template}, [(template, parents(template))]
    while path:
        if (parent := next(path[-1][1], None)) is None:
            found.append(path.pop()[0])
        elif parent not in seen:
            seen.add(parent)
            path.append((parent, parents(parent)))
    return tuple(reversed(found))


def declarations(kind: type[Template]) -> Mapping[type[Template], Declaration]:
    """Those of a class and of all its bases. Each comes after those that it extends."""
    kind = resolved(kind)
    if _CACHE not in vars(kind):
        bases = list(_bases(kind))
        found = {other: declared for base in bases for other, declared in declarations(base).items()}
        own = _declaration(kind, bases, {declared.template: declared for declared in found.values()})
        vars(own)["_class"] = kind
        setattr(kind, _CACHE, found | {kind: own})
    return getattr(kind, _CACHE)  # type: ignore[no-any-return]


def add_class(known: dict[str, type[Template]], kind: type[Template]) -> None:
    """Note the class of each template that `kind` declares. Raises `WorldError` if another class has that name."""
    for new, declared in declarations(kind).items():
        old = known.setdefault(declared.template, new)
        if old is not new and not (
            is_one_definition(old, new) and same(astuple(declarations(old)[old]), astuple(declared))
        ):
            raise name_clash(old, new)


def is_one_definition(one: type[Template], other: type[Template]) -> bool:
    """Whether one `class` statement made both: in a reload, or in a file that is both run and imported."""
    is_one_module = one.__module__ == other.__module__ or file_of(one) == file_of(other) is not None
    return is_one_module and one.__qualname__ == other.__qualname__


def name_clash(one: type[Template], other: type[Template]) -> WorldError:
    return WorldError(
        f"two classes, {_full_name(one)} and {_full_name(other)}, are both the template {one._template}: "
        "rename one, or give it template=. If one is a later version of the other, pass it in templates="
    )


def _full_name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def _bases(kind: type[Template]) -> Iterator[type[Template]]:
    """A base whose template is the class's own, or lies under it, only lends its fields."""
    for base in kind.__mro__[1:]:
        if issubclass(base, Template) and base._template and not extends(base._template, kind._template):
            yield base


def _declaration(
    kind: type[Template], ancestors: list[type[Template]], known: dict[str, Declaration]
) -> Declaration:
    direct = [a for a in ancestors if not any(b is not a and issubclass(b, a) for b in ancestors)]
    bases = tuple(base._template for base in direct)
    if len(bases) == 1 and extends(kind._template, bases[0]):
        bases = ()
    graph = {name: declared.bases for name, declared in known.items()} | {kind._template: bases}
    fields: dict[str, Any] = {}
    defaults: dict[str, Any] = {}
    for name in reversed(lineage_of(kind._template, graph)):
        if name in known:
            fields |= known[name].fields or {}
            defaults |= known[name].defaults
    fields = {name: info.kind for name, info in kind._fields.items() if not same(info.kind, fields.get(name))}
    defaults = {
        name: value
        for name, value in kind._defaults.items()
        if name in kind._own_defaults or not same(value, defaults.get(name, ABSENT))
    }
    return Declaration(
        kind._template, None if kind is Person else sorted_map(fields), sorted_map(defaults), bases
    )
