"""Answers each line of a game in play."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

from gamestate import Conflict, Event, Refused, RuleError, Symbol, Tick, World
from gamestate.cli.display.entries import entry_lines
from gamestate.cli.display.maps import map_lines
from gamestate.cli.display.records import record_lines
from gamestate.cli.terminal import counted, say, say_all
from gamestate.cli.textgame import lines, parser, past, render, ways
from gamestate.cli.textgame.choices import Ambiguous
from gamestate.cli.textgame.saves import SaveSlot
from gamestate.cli.textgame.scene import Scene
from gamestate.history import Store
from gamestate.model.message import fields_of
from gamestate.model.suggest import suggestion
from gamestate.tools.play.undo import move_by

HELP = """\
3                    Do what the list numbers 3.
go north, n, go in   Take a way, by its direction or by where it leads.
look [THING]         See this place and what you can do, or one record in full.
inventory, map       See what you carry, or the places around you.
wait [MS]            Let time pass: 1000 ms unless you say, or as in `wait 2s`.
undo [N], redo [N]   Take moves back, or make them again.
why THING [SETTING]  See the step, event and rule that last changed it.
log                  See the latest steps.
lines                List the lines of play. Playing on after an undo starts a new one.
switch LINE          Go to the end of another line.
name LINE            Name this line.
save [FILE]          Save. `save! FILE` replaces a file that is there.
trace FILE           Write the start and every event, for `gamestate replay`.
quit                 Leave.
If the game has a verb of the same name, put a slash before these: `/switch main`."""

_SYNONYMS = {
    "go": ("walk", "move", "climb"),
    "look": ("l", "x", "examine", "show"),
    "inventory": ("i", "inv"),
    "map": ("m",),
    "wait": ("z", "tick"),
    "log": ("history",),
    "lines": ("branches",),
    "help": ("h", "?"),
    "quit": ("q", "exit"),
}
_ALIASES = {alias: verb for verb, aliases in _SYNONYMS.items() for alias in aliases}
# What a player may try for a verb that games often have. These are only suggested.
_OTHER_WORDS = {"take": "pick up", "get": "pick up", "drop": "put down", "stand": "step on"}
_RESERVED = ("save", "save!", "trace", "trace!", "undo", "redo", "quit", "help")
_DURATION = re.compile(r"(?:for )?(\d{1,15}(?:\.\d{1,3})?) ?(ms|milliseconds?|s|secs?|seconds?)?")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_LOGGED = 10


class Session:
    def __init__(self, store: Store, saves: SaveSlot, actor: Symbol | None) -> None:
        self.store, self._saves, self._actor = store, saves, actor
        self._scene = Scene(store.world, store.rules, actor)
        self._listed: Sequence[Event] = ()  # what the numbers on the screen stand for
        self.is_over = False
        self.won: Callable[[World], object] | None = None
        self._verbs: dict[str, Callable[[str], None]] = {
            "go": lambda rest: self._do(ways.read_way(self.scene, rest)),
            "enter": lambda rest: self._do(ways.read_way(self.scene, rest, "in")),
            "leave": lambda rest: self._do(ways.read_way(self.scene, rest, "out")),
            "look": self.look,
            "inventory": lambda rest: render.tell_carried(self.scene),
            "map": self._map,
            "wait": self._wait,
            "undo": lambda rest: self._travel("undo", rest),
            "redo": lambda rest: self._travel("redo", rest),
            "why": self._why,
            "log": self._log,
            "lines": lambda rest: lines.tell(store),
            "switch": self._switch,
            "name": lambda rest: lines.name(store, rest),
            "save": saves.save,
            "save!": lambda rest: saves.save(rest, force=True),
            "trace": saves.trace,
            "trace!": lambda rest: saves.trace(rest, force=True),
            "help": self._help,
            "quit": self.quit,
        }

    @property
    def scene(self) -> Scene:
        if self._scene.whole is not self.store.world or self._scene.rules is not self.store.rules:
            self._scene = Scene(self.store.world, self.store.rules, self._actor)
        return self._scene

    def answer(self, line: str) -> None:
        """Act on a line. What the game turns down is told to the player; other errors are raised."""
        before = self.scene
        try:
            self._obey(line)
        except Ambiguous as question:
            say(question, "warning")
            render.tell_choices(self.scene, question.events)
            if question.has_more:
                say("  There are more: give a fuller name.", "faint")
            self._listed = question.events
        except Refused as refusal:
            say(refusal, "warning")
        except Conflict:
            self._catch_up()
            say("Your move was not made, because of that. Make it again if you still want to.", "warning")
        else:
            if self.scene is not before:
                self._show_news(before)

    def _catch_up(self) -> None:
        """Show what other writers have done to a game in a database."""
        before, revision = self.scene, self.store.revision
        self.store.refresh()
        if self.store.revision != revision:
            say("Another player has moved:", "warning")
            self._tell_changes_since(before)
            self._show_news(before)

    def look(self, rest: str = "") -> None:
        if rest.lower() in ("", "around", "here"):
            self.store.refresh()
            render.tell_place(self.scene)
            self._list_actions()
            self._tell_if_won()
        else:
            thing = parser.find_thing(self.scene, rest.split())
            say_all(record_lines(self.scene.world, thing, hidden=self.scene.hidden_settings(thing)))

    def quit(self, rest: str = "") -> None:
        if rest.lower() not in ("", "game", "the game"):
            raise Refused("Type `quit` alone to end the game, or `leave` to go out of this place.")
        self.is_over = self._saves.may_leave()

    def completions(self) -> Iterator[str]:
        yield from map(self.scene.phrase, self.scene.actions.events)
        yield from self._verbs

    def _obey(self, line: str) -> None:
        scene, tokens = self.scene, line.split()
        word, rest = tokens[0].casefold(), line[len(tokens[0]) :].strip()
        is_ours, word = word in _RESERVED or word.startswith("/"), word.removeprefix("/")
        named = [] if is_ours else parser.named_events(scene, tokens)
        verb = self._verbs.get(_ALIASES.get(word, word))
        is_way = not is_ours and bool(rest or not verb) and ways.is_direction(scene, line)
        if verb or is_way:
            # Only a whole name takes a word of ours: Look(thing) answers `look lamp`, and LogOut never `log`.
            named = [name for name in named if not name.missing and _takes(name.kind, name.rest)]
        if re.fullmatch(r"[0-9]{1,9}\.?", line):
            self._do(self._numbered(int(line.rstrip("."))))
        elif line.startswith("{"):
            self._do(parser.read_json(scene, line))
        elif named:
            event = parser.read_event(scene, named)
            if not named[0].rest and any(field.required for field in fields_of(type(event))):
                say(f"({scene.phrase(event)})", "faint")
            self._do(event)
        elif is_way:
            self._verbs["go"](line)
        elif verb:
            verb(rest)
        else:
            verbs = [*self._verbs, *parser.own_verbs(scene)]
            near = suggestion(_OTHER_WORDS[word] if _OTHER_WORDS.get(word) in verbs else word, verbs)
            raise Refused(
                f'I don\'t know "{tokens[0]:.80}"{near or ". Try `help`, or `look` for what you can do."}'
            )

    def _numbered(self, number: int) -> Event:
        if not 1 <= number <= len(self._listed):
            raise Refused(f"The list has no number {number}: `look` shows it again.")
        say(f"({self.scene.phrase(self._listed[number - 1])})", "faint")
        return self._listed[number - 1]

    def _do(self, event: Event) -> None:
        before = self.scene
        step = self.store.dispatch(before.as_typed(event), actor=self._actor)
        say_all(said := step.said_to(before.viewer) if before.viewer else step.said)
        say_all((shown := before.played(step)).dropped, "warning")
        render.tell_changes(self.scene, changes := shown.changes)
        if not said and all(change.is_bookkeeping for change in changes):
            say("Nothing changes that you can see." if before.has_secrets else "Nothing changes.")

    def _show_news(self, before: Scene) -> None:
        if (self.scene.place, self.scene.viewer) != (before.place, before.viewer):
            say()
            self.look()
            return
        if (board := render.board(self.scene)) != render.board(before):
            say_all(board)
        if list(map(str, self.scene.actions.events)) != list(map(str, self._listed)):
            self._list_actions()
        self._tell_if_won()

    def _tell_if_won(self) -> None:
        try:
            if self.won and self.won(self.store.world):
                say("You have won.", "title")
        except RuleError as error:  # the move stands, and play goes on
            say(error, "warning")

    def _list_actions(self) -> None:
        render.tell_actions(self.scene)
        self._listed = self.scene.actions.events

    def _map(self, rest: str) -> None:
        if self.scene.place is None:
            raise Refused("You are in no place, so there is nothing to draw.")
        scene = self.scene
        say_all(render.board(scene, spare_rows=5) or map_lines(scene.world, self.scene.place, scene.place))

    def _wait(self, rest: str) -> None:
        found = _DURATION.fullmatch(_THOUSANDS.sub("", rest.lower()) or "1000")
        if not found:
            raise Refused("Wait how long? Try `wait 500`, in milliseconds, or `wait 2s`.")
        self._do(Tick(round(Decimal(found[1]) * (1000 if (found[2] or "ms")[0] == "s" else 1))))

    def _travel(self, verb: str, rest: str) -> None:
        store = self.store
        if not re.fullmatch(r"([1-9][0-9]{0,8})?", rest):
            raise Refused(f"Try `{verb}`, or `{verb} 3` for three moves.")
        start, before = store.position, self.scene
        if not move_by(store, int(rest or 1) * (-1 if verb == "undo" else 1)):
            raise Refused(f"There is nothing to {verb}.")
        if not (count := abs(store.position - start)):
            say("Undid the waiting.")
            return
        step = max(start, store.position)
        moves = past.step_phrase(store, self.scene, step) if count == 1 else counted(count, "move")
        say(f"{'Undid' if verb == 'undo' else 'Redid'} {moves}.")
        self._tell_changes_since(before)

    def _switch(self, rest: str) -> None:
        before = self.scene
        lines.switch(self.store, rest)
        self._tell_changes_since(before)

    def _tell_changes_since(self, before: Scene) -> None:
        render.tell_changes(self.scene, self.scene.changes(before.whole, self.scene.whole))

    def _why(self, rest: str) -> None:
        if not rest:
            raise Refused("Why what? Name a thing and a setting, as in `why pit 1 open`.")
        say_all(past.why_lines(self.store, self.scene, *parser.read_settings(self.scene, rest)))

    def _log(self, rest: str) -> None:
        steps = range(self.store.first + 1, self.store.position + 1)[-_LOGGED:]
        entries = (self.scene.entry(self.store, step) for step in steps)
        say_all([line for entry in entries for line in entry_lines(entry)] or ["No steps yet."])

    def _help(self, rest: str) -> None:
        say_all(map(parser.usage, parser.own_events(self.scene)))
        say(HELP)


def _takes(kind: type[Event], tokens: Sequence[str]) -> bool:
    fields = fields_of(kind)
    return bool(fields) if tokens else not any(field.required for field in fields)
