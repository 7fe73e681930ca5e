from gamestate import Leave, Reseed, Set, diff
from gamestate.dressup import default_world, rules
from gamestate.state.views.redaction import changes_seen
from gamestate.tools.play import view
from tests.inspector.client import DRESSUP
from tests.inspector.games import CARDS

FACE_DOWN = "table(card(SECRET_facedown))"
READS = [
    ("state", {}),
    ("people", {}),
    ("lines", {}),
    ("rules", {}),
    ("tree", {}),
    ("tree", {"under": "table"}),
    ("search", {"q": "a"}),
    *(
        (path, {"id": id})
        for path in ("record", "contents", "why")
        for id in ("table", "deck", "bob", "game")
    ),
    ("map", {}),
    ("tiles", {"at": "table"}),
    ("events", {}),
    ("steps", {}),
    *((f"steps/{number}", {}) for number in (1, 2, 3)),
]


def test_worlds_that_differ_in_what_a_player_may_not_see_give_them_the_same_answers(api_on, game):
    world, path = game(CARDS)
    answers = []
    for start in (world, world.apply(Set(FACE_DOWN, "rank", "SECRET-other"), Reseed(9))):
        api = api_on(start, path)
        api.session.id = "the same"  # it is random, and says nothing of the world
        api.post("dispatch", event={"type": "Draw"}, actor="bob")
        api.post("dispatch", event={"type": "Peek", "card": FACE_DOWN}, actor="bob")
        api.post("edit", id=FACE_DOWN, name="rank", text=start.setting(FACE_DOWN, "rank") + "!")
        answers.append([api.get(route, player="ann", **query) for route, query in READS])
        answers[-1] += [
            api.get("value", 400, player="ann", id="table(hidden(1))", name="rank"),
            api.get("form", 400, player="ann", id="table(hidden(1))", name="rank"),
            api.post("preview", player="ann", event={"type": "Draw"}),
            api.post("dispatch", player="ann", event={"type": "Tick", "ms": 1}),
            api.post("dispatch", 400, player="ann", event={"type": "Reveal"}),
            api.post("undo", player="ann"),
        ]
    assert answers[0] == answers[1]
    assert "SECRET" not in str(answers)


def test_a_player_names_a_hidden_thing_by_its_stand_in_only_and_edits_nothing(api_on, game):
    api = api_on(*game(CARDS))
    api.get("record", 404, player="ann", id=FACE_DOWN)
    api.get("value", 404, player="ann", id=FACE_DOWN, name="rank")
    api.post("dispatch", 422, player="ann", event={"type": "Peek", "card": FACE_DOWN})
    api.post("edit", 409, player="ann", id=FACE_DOWN, name="rank", text="x")
    played = api.post("dispatch", player="ann", event={"type": "Peek", "card": "table(hidden(1))"})
    assert played["said"] == ["SECRET-facedown"]


def test_a_view_that_cannot_be_made_shows_nothing_and_says_why(api_on, game):
    api = api_on(*game(CARDS + "rules.visible('deck')(lambda world, viewer, deck: 1 / 0)"))
    for player, cause in (("ann", "ZeroDivisionError"), ("nobody", "nobody has that address")):
        state = api.get("state", player=player)
        assert (state["places"], cause in state["faults"][0]) == (0, True)


def test_a_players_move_compares_their_views_once_however_often_it_is_drawn(api_on, game, monkeypatch):
    api, compared = api_on(*game(CARDS)), []
    monkeypatch.setattr(view, "changes_seen", lambda *views: compared.append(views) or changes_seen(*views))
    changes = api.post("dispatch", player="ann", event={"type": "Draw"})["changes"]
    assert [api.get("steps/1", player="ann")["changes"] for _ in range(2)] == [changes, changes]
    assert len(compared) == 1
    assert "SECRET" in str(changes) and "SECRET" not in str(api.get("steps/1", player="bob"))


def test_in_a_game_with_no_secrets_a_players_changes_need_no_diff_of_whole_views(api_on, monkeypatch):
    world = default_world()
    api, me = api_on(world, DRESSUP), str(world.friend.id)
    monkeypatch.delattr(view, "changes_seen")
    played = api.post("dispatch", player=me, event=Leave(world.friend.at, "E"))
    views = (rules.seen_by(side, me) for side in (world, api.session.world))
    assert played["changes"] == [change.to_json() for change in diff(*views)] != []
