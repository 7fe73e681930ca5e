from gamestate import Reseed, Set
from tests.inspector.games import CARDS

FACE_DOWN = "table(card(SECRET_facedown))"
READS = [
    ("state", {}),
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
        api.post("dispatch", event={"type": "Draw"}, actor="bob")
        api.post("dispatch", event={"type": "Peek", "card": FACE_DOWN}, actor="bob")
        api.post("edit", id=FACE_DOWN, name="rank", text=start.setting(FACE_DOWN, "rank") + "!")
        answers.append([api.get(route, player="ann", **query) for route, query in READS])
        answers[-1].append(api.post("preview", player="ann", event={"type": "Draw"}))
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
