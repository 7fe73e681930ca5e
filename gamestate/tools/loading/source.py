"""The text of each rule, for showing."""

import inspect

import msgspec

from gamestate.rules.rulebook import OnEvent, Rules
from gamestate.tools.rpc.protocol import ForeignRule


class Source(msgspec.Struct, frozen=True):
    file: str
    line: int | None
    text: str


def sources(rules: Rules) -> dict[str, Source]:
    """The source of each rule that has one, by name. It reads the files, so ask soon after loading them.

    >>> from gamestate.dressup import rules
    >>> sources(rules)["tree_room"].text.startswith("def tree_room(")
    True
    """
    found = {rule.name: _source(inspect.unwrap(rule.on_event)) for rule in rules}
    return {name: source for name, source in found.items() if source}


def _source(on_event: OnEvent) -> Source | None:
    if isinstance(on_event, ForeignRule):
        text = on_event.process.greeting.sources.get(on_event.name)
        return Source(on_event.process.command[-1], None, text) if text else None
    try:
        lines, line = inspect.getsourcelines(on_event)
    except (OSError, TypeError):  # typed at a prompt, or not a function
        return None
    return Source(inspect.getfile(on_event), line, "".join(lines))
