"""The JSON API: one small function for each route. docs/inspector.md describes them."""

from collections.abc import Callable
from threading import Lock
from typing import Any

from flask import Blueprint

from gamestate import Event, event_from_json
from gamestate.inspector import addresses, maps, records, requests, steps, trials
from gamestate.inspector.session import Session
from symbols.parser import normalize

Json = dict[str, Any]


def routes(session: Session) -> Blueprint:
    """The routes, for one session. They run one at a time, so that each sees a single state."""
    blueprint, lock = Blueprint("api", __name__), Lock()

    def serve(shape: type[requests.Empty], handler: Callable[..., Json]) -> Callable[..., Json]:
        def respond(**path: int) -> Json:
            asked = requests.read(shape)
            with lock:
                return handler(session, asked, **path)

        return respond

    for method, path, shape, handler in _ROUTES:
        blueprint.add_url_rule(path, handler.__name__, serve(shape, handler), methods=[method])
    return blueprint


def state(session: Session, _: requests.Empty) -> Json:
    session.reload()
    store, world = session.store, session.store.world
    return {
        "source": session.source.name,
        "saves_to": session.source.target,
        "unsaved": session.source.is_unsaved(),
        "revision": store.revision,
        "position": store.position,
        "first": store.first,
        "length": store.length,
        "line": store.line,
        "can_undo": store.can_undo,
        "can_redo": store.can_redo,
        "friend": {"id": str(world.friend.id), "at": str(world.friend.at)} if world.has_friend else None,
        "clock": world.clock,
        "places": len(world.places),
        "instances": len(world.instances),
        "rule_sets": [rule_set.status() for rule_set in session.rule_sets],
        "rule_set": session.rule_sets.index(session.rule_set),
    }


def tree(session: Session, asked: requests.Tree) -> Json:
    return addresses.branch(session.store.world, asked.under and normalize(asked.under), asked.start)


def search(session: Session, asked: requests.Search) -> Json:
    return addresses.search(session.store.world, asked.q, asked.start)


def record(session: Session, asked: requests.OfRecord) -> Json:
    return records.record(session.store.world, asked.id)


def contents(session: Session, asked: requests.OfRecord) -> Json:
    return records.contents(session.store.world, asked.id, asked.start)


def why(session: Session, asked: requests.OfRecord) -> Json:
    return records.causes(session.store, asked.id, asked.start)


def map_(session: Session, asked: requests.Map) -> Json:
    world = session.store.world
    place = maps.focus_of(world, asked.at)
    square = maps.square_around(world, place) if place else None
    if square is None or asked.inside:
        return maps.graph(world, place, square)
    return maps.grid(world, square, asked.cols, asked.rows, asked.col, asked.row)


def events(session: Session, asked: requests.Events) -> Json:
    world = trials.standing_at(session.store.world, asked.at)
    about = asked.about and normalize(asked.about)
    listed = trials.events(world, session.store.rules, asked.actor, about, asked.start)
    return listed | {"imagined": world is not session.store.world}


def preview(session: Session, asked: requests.Preview) -> Json:
    world = trials.standing_at(session.store.world, asked.at)
    return trials.preview(world, session.store.rules, _event(session, asked.event), asked.actor, asked.start)


def rules(session: Session, _: requests.Empty) -> Json:
    return {"rules": session.rule_set.listing()}


def source(session: Session, asked: requests.Source) -> Json:
    return {"source": session.rule_set.source(asked.rule)}


def window(session: Session, asked: requests.Steps) -> Json:
    return steps.window(session.store, asked.start, asked.count)


def step(session: Session, asked: requests.Paged, number: int) -> Json:
    entry = session.store.entry(number)
    return steps.heading(entry) | steps.effects(entry, asked.start)


def lines(session: Session, _: requests.Empty) -> Json:
    return steps.lines(session.store)


def dispatch(session: Session, asked: requests.Dispatch) -> Json:
    session.reload()
    played = session.store.dispatch(_event(session, asked.event), asked.actor, asked.expect)
    report = {"step": session.store.position, "rule": played.rule, "dropped": played.dropped}
    return report | steps.effects(played) | {"state": state(session, asked)}


def undo(session: Session, asked: requests.Empty) -> Json:
    store = session.store  # a tick is a step here like any other
    if store.world.clock != store.at(store.position).clock:  # idle ticks after an undo, which are no step yet
        store.goto(store.position)
    elif store.can_undo:
        store.goto(store.position - 1)
    else:
        store.undo()  # which says why not
    return state(session, asked)


def redo(session: Session, asked: requests.Empty) -> Json:
    store = session.store
    if store.can_redo:
        store.goto(store.position + 1)
    else:
        store.redo()  # which says why not
    return state(session, asked)


def goto(session: Session, asked: requests.Goto) -> Json:
    session.store.goto(asked.step)
    return state(session, asked)


def switch(session: Session, asked: requests.Switch) -> Json:
    session.store.switch(asked.line)
    return state(session, asked)


def use_rules(session: Session, asked: requests.UseRules) -> Json:
    session.use(asked.rule_set)
    return state(session, asked)


def save(session: Session, asked: requests.Save) -> Json:
    session.source.save(asked.overwrite)
    return state(session, asked)


def save_aside(session: Session, asked: requests.Empty) -> Json:
    path = session.source.save_aside()
    return state(session, asked) | {"saved_to": path}


def _event(session: Session, data: object) -> Event:
    return event_from_json(data, session.store.rules.events)


_ROUTES: tuple[tuple[str, str, type[requests.Empty], Callable[..., Json]], ...] = (
    ("GET", "/state", requests.Empty, state),
    ("GET", "/tree", requests.Tree, tree),
    ("GET", "/search", requests.Search, search),
    ("GET", "/record", requests.OfRecord, record),
    ("GET", "/contents", requests.OfRecord, contents),
    ("GET", "/why", requests.OfRecord, why),
    ("GET", "/map", requests.Map, map_),
    ("GET", "/events", requests.Events, events),
    ("POST", "/preview", requests.Preview, preview),
    ("GET", "/rules", requests.Empty, rules),
    ("GET", "/source", requests.Source, source),
    ("GET", "/steps", requests.Steps, window),
    ("GET", "/steps/<int:number>", requests.Paged, step),
    ("GET", "/lines", requests.Empty, lines),
    ("POST", "/dispatch", requests.Dispatch, dispatch),
    ("POST", "/undo", requests.Empty, undo),
    ("POST", "/redo", requests.Empty, redo),
    ("POST", "/goto", requests.Goto, goto),
    ("POST", "/switch", requests.Switch, switch),
    ("POST", "/rules", requests.UseRules, use_rules),
    ("POST", "/save", requests.Save, save),
    ("POST", "/save-aside", requests.Empty, save_aside),
)
