"""The JSON API: one function for each route, whose docstring gives its answer. `requests` has the fields.

These shapes recur:

    event, command  {"type": "Pull", "thing": "house(hall)(lamp(1))"}
    setting         As in a JSON save. With `brief`, a large one is {"$large": {"kind": "list", "count": 900}}.
    record          id, template, settings; then a place's ways, or one of at, carried_by and set_aside
    change          address, part, name, and those of old and new that are there. With `brief`, a change to a
                    collection has its first 20 items (key, old, new) and more.
    node            id, kind (place, instance or game), template. Both are null if it only has others under it.
    way's state     open, door (one that is open), shut or nowhere
    heading         step, event (null for another player's), actor, rule, addresses (which of its texts are
                    addresses), their templates, and a summary if the step is an edit or an upgrade
    effects         Up to 100 commands and 100 changes, counts of both, said, dropped, addresses, next
    outcome         available, refused or failed; for a call of a rule, answered, passed, refused or failed
"""

from collections.abc import Callable
from threading import Lock
from typing import Any

from flask import Blueprint

from gamestate import Step, StoreError, World
from gamestate.history import Entry
from gamestate.inspector import (
    addresses,
    boards,
    fields,
    lines,
    maps,
    records,
    requests,
    search,
    steps,
    values,
)
from gamestate.inspector.preview import Trials
from gamestate.inspector.session import Session
from gamestate.tools.play.undo import has_idle_ticks
from symbols.parser import normalize

Json = dict[str, Any]

MAX_PEOPLE = 200


def routes(session: Session) -> Blueprint:
    """The routes, for one session. They run one at a time, so that each sees a single state."""
    blueprint, lock = Blueprint("api", __name__), Lock()

    def serve(shape: type[requests.Request], handler: Callable[..., Json]) -> Callable[..., Json]:
        def respond(**path: int) -> Json:
            asked = requests.read(shape)
            with lock:
                return handler(session, asked, **path)

        return respond

    for method, path, shape, handler in _ROUTES:
        blueprint.add_url_rule(path, handler.__name__, serve(shape, handler), methods=[method])
    return blueprint


def state(session: Session, asked: requests.Request) -> Json:
    """The revision, the position, what is unsaved, and the rule sets' faults. Most POSTs answer with it too."""
    session.reload()
    source, store, view = session.source, session.store, session.viewpoint(asked.player)
    world = view.world
    won, won_fault = (None, None) if session.read_only or session.upgrade_fault else view.won
    return {
        "session": session.id,
        "source": source.name,
        "saves_to": source.target,
        "saves_history": source.database is not None,
        "unsaved": source.has_unsaved_steps(),
        "left_out": source.left_out,
        "upgraded": source.upgraded,
        "needs_upgrade": session.needs_upgrade,
        "revision": store.revision,
        "position": session.position,
        "first": store.first,
        "length": store.length,
        "line": store.line,
        "can_undo": session.can_undo,
        "can_redo": session.position < store.length,
        "read_only": session.read_only,
        "friend": {"id": str(world.friend.id), "at": str(world.friend.at)} if world.has_friend else None,
        "clock": world.clock,
        "places": len(world.places),
        "instances": len(world.instances),
        "won": won,
        "faults": [text for text in (session.warning, session.upgrade_fault, view.fault, won_fault) if text],
        "rule_sets": [rule_set.status() for rule_set in session.rule_sets],
        "rule_set": session.rule_sets.index(session.rule_set),
    }


def people(session: Session, asked: requests.Request) -> Json:
    """The first 200 `people`."""
    return {"people": [person.printed for person in _world(session, asked).find("person")[:MAX_PEOPLE]]}


def tree(session: Session, asked: requests.Tree) -> Json:
    """The `nodes` under an address, each with `leaf`; `from`, `next`. Over 500 come in pages, ordered by text."""
    world, under = _world(session, asked), asked.under and normalize(asked.under)
    start = addresses.page_before(world, under, asked.before) if asked.before else asked.start
    return addresses.branch(world, under, start)


def find(session: Session, asked: requests.Search) -> Json:
    """The nodes `found` whose address or template has every word, exact matches first; `next`."""
    return search.search(_world(session, asked), asked.q, asked.start)


def record(session: Session, asked: requests.OfRecord) -> Json:
    """`record`, its `own` settings' names, their `types` and enum `members`, `ways`, `place` and `lineage`."""
    return records.record(_world(session, asked), asked.id, asked.brief)


def value(session: Session, asked: requests.Value) -> Json:
    """A setting's `items` (key, value), `count`, `size`, `next`."""
    whole = fields.setting(_world(session, asked), asked.id, asked.name)
    return values.page(values.item_at(whole, asked.positions()), asked.start)


def form(session: Session, asked: requests.OfSetting) -> Json:
    """The `text` to start editing a setting from, and its `choices` (label, text) if there are only a few."""
    return fields.form(_world(session, asked), asked.id, asked.name, asked.positions())


def contents(session: Session, asked: requests.OfRecord) -> Json:
    """`contents` (nodes, in order of arrival), `count`, `next`."""
    return records.contents(_world(session, asked), asked.id, asked.start)


def why(session: Session, asked: requests.OfRecord) -> Json:
    """`settings` (setting, and entry: the heading of the step that last changed it, or null), `next`."""
    # The store knows them only for its own world, and they may be steps that a player did not see.
    causes = None if asked.player or session.read_only else session.causes
    return records.why(session.viewpoint(asked.player), causes, asked.id, asked.start)


def map_(session: Session, asked: requests.Map) -> Json:
    """`kind` (grid or graph), `of`, and `places`: id, template, col, row, things, people, and ways as [dir, to, state].

    A grid has `size` and `centre`. A graph has `partial` and `has_grid`, and each place says if it is `beyond`
    the part that is drawn. Things and people are counted up to 100, and a place has at most 24 ways.
    """
    world = _world(session, asked)
    place = maps.focus_of(world, asked.at)
    square = maps.square_around(world, place) if place else None
    if square is None and asked.inside is False:
        square = maps.nearest_square(world, place)
    if square is None or (asked.inside and str(square.owner) != place):
        return maps.graph(world, place, square)
    return maps.grid(world, square, asked.cols, asked.rows, asked.col, asked.row)


def tiles(session: Session, asked: requests.Tiles) -> Json:
    """A `board` or null: its `window` (left, top, columns, rows), `walls`, `values` and `tint` by rows, and
    `places`, `things` and `marks`, each with col and row.
    """
    world = _world(session, asked)
    around = None if asked.col is None or asked.row is None else (asked.col, asked.row)
    address = asked.at or maps.focus_of(world, None)
    return {"board": boards.board(world, address, (asked.cols, asked.rows), around, asked.grid)}


def events(session: Session, asked: requests.Events) -> Json:
    """`events` (event, addresses, templates, outcome, reason), `times` by rule in ms, `imagined`, `next`.

    `unchosen` has an event of each type that no player chooses, with blanks for its required fields.
    """
    trials = Trials(session.viewpoint(asked.player), asked.at, asked.actor)
    return trials.events(asked.about and normalize(asked.about), asked.start, asked.offers)


def preview(session: Session, asked: requests.Preview) -> Json:
    """`outcome`, `reason`, `effects` or null, and the first 20 `calls` (rule, outcome, view). It plays nothing."""
    view = session.viewpoint(asked.player)
    return Trials(view, asked.at, asked.actor).preview(view.read(asked.event), asked.start, asked.brief)


def rules(session: Session, _: requests.Request) -> Json:
    """`rules` (name, and on: up to 20 of event, template, at)."""
    return {"rules": session.rule_set.listing()}


def source(session: Session, asked: requests.Source) -> Json:
    """A rule's `source` (file, line, text), or null."""
    return {"source": session.rule_set.source(asked.rule)}


def window(session: Session, asked: requests.Steps) -> Json:
    """`steps` (headings), `next`."""
    return steps.window(session.viewpoint(asked.player), session.store, asked.start, asked.count)


def step(session: Session, asked: requests.Paged, number: int) -> Json:
    """A step's heading and effects."""
    view = session.viewpoint(asked.player)
    entry = view.entry(session.store, number)
    return steps.heading(view, entry) | steps.effects(entry, asked.start, asked.brief)


def list_lines(session: Session, _: requests.Request) -> Json:
    """The newest 100 `lines` and the current one (name, length, forks_at, parent, forks_from), `count`."""
    return lines.listing(session.store)


def dispatch(session: Session, asked: requests.Dispatch) -> Json:
    """`step`, `rule`, the effects, and the new `state`."""
    session.reload()
    view = session.viewpoint(asked.player)
    view.require_valid()
    step = session.dispatch(view.read(asked.event), view.player or asked.actor, asked.expect)
    if view.has_secrets and not has_idle_ticks(session.store):
        played: Step | Entry = session.viewpoint(asked.player).entry(session.store, session.position)
    else:
        played = view.played(step)
    effects = steps.effects(played, 0, asked.brief)
    return {"step": session.position, "rule": played.rule, **effects, "state": state(session, asked)}


def edit(session: Session, asked: requests.Edit) -> Json:
    if asked.player:
        raise StoreError("A player's view cannot be edited: show the whole world first.")
    new = fields.edited(session.world, asked.id, asked.name, asked.positions(), asked.text)
    session.edit(asked.id, asked.name, new)
    return state(session, asked)


def undo(session: Session, asked: requests.Request) -> Json:
    session.undo()
    return state(session, asked)


def redo(session: Session, asked: requests.Request) -> Json:
    session.redo()
    return state(session, asked)


def goto(session: Session, asked: requests.Goto) -> Json:
    session.goto(asked.step)
    return state(session, asked)


def switch(session: Session, asked: requests.Switch) -> Json:
    session.switch(asked.line)
    return state(session, asked)


def use_rules(session: Session, asked: requests.UseRules) -> Json:
    session.use(asked.rule_set)
    return state(session, asked)


def save(session: Session, asked: requests.Save) -> Json:
    session.source.save(asked.overwrite)
    return state(session, asked)


def save_aside(session: Session, asked: requests.SaveAside) -> Json:
    session.save_aside(asked.history)
    return state(session, asked)


def _world(session: Session, asked: requests.Request) -> World:
    return session.viewpoint(asked.player).world


_ROUTES: tuple[tuple[str, str, type[requests.Request], Callable[..., Json]], ...] = (
    ("GET", "/state", requests.Request, state),
    ("GET", "/people", requests.Request, people),
    ("GET", "/tree", requests.Tree, tree),
    ("GET", "/search", requests.Search, find),
    ("GET", "/record", requests.OfRecord, record),
    ("GET", "/value", requests.Value, value),
    ("GET", "/form", requests.OfSetting, form),
    ("GET", "/contents", requests.OfRecord, contents),
    ("GET", "/why", requests.OfRecord, why),
    ("GET", "/map", requests.Map, map_),
    ("GET", "/tiles", requests.Tiles, tiles),
    ("GET", "/events", requests.Events, events),
    ("POST", "/preview", requests.Preview, preview),
    ("GET", "/rules", requests.Request, rules),
    ("GET", "/source", requests.Source, source),
    ("GET", "/steps", requests.Steps, window),
    ("GET", "/steps/<int:number>", requests.Paged, step),
    ("GET", "/lines", requests.Request, list_lines),
    ("POST", "/dispatch", requests.Dispatch, dispatch),
    ("POST", "/edit", requests.Edit, edit),
    ("POST", "/undo", requests.Request, undo),
    ("POST", "/redo", requests.Request, redo),
    ("POST", "/goto", requests.Goto, goto),
    ("POST", "/switch", requests.Switch, switch),
    ("POST", "/rules", requests.UseRules, use_rules),
    ("POST", "/save", requests.Save, save),
    ("POST", "/save-aside", requests.SaveAside, save_aside),
)
