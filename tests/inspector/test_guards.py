import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gamestate.inspector.guards import MAX_REQUEST
from tests.house import HALL, LAMP

TICK = {"event": {"type": "Tick", "ms": 1}}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "localhost.elsewhere.example:8642"},
        {"Host": "localhost:1@elsewhere.example"},
        {"Host": ""},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "null"},
        {"Host": "localhost:8642", "Origin": "http://localhost:3000"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_hosts_and_origins_can_neither_read_nor_play(api, headers):
    for response in (
        api.http.get("/api/state", headers=headers),
        api.http.post("/api/dispatch", json=TICK, headers=headers),
    ):
        assert (response.status_code, response.json["error"]["type"]) == (403, "Forbidden")
    assert api.get("state")["length"] == 0


@pytest.mark.parametrize("host", ["127.0.0.1:8642", "localhost:8642", "localhost"])
def test_its_own_origin_is_served(api, host):
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    assert api.http.post("/api/dispatch", json=TICK, headers=headers).status_code == 200


def test_a_form_or_a_link_cannot_change_anything(api):
    assert api.http.post("/api/save", data="{}", content_type="text/plain").status_code == 415
    api.get("save", 405)


def test_the_page_may_load_only_its_own_files(api):
    with api.http.get("/") as page:
        policy = page.headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in policy
    assert api.http.get("/static/../guards.py").status_code == 404


def test_a_large_request_is_refused(api):
    assert api.post("switch", 413, line="x" * MAX_REQUEST)["type"] == "RequestEntityTooLarge"


def test_commands_are_not_events(api):
    assert "unknown type" in api.post("dispatch", 400, event={"type": "Flip", "id": str(LAMP)})["message"]


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[]",
        b"null",
        b'{"event": {"type": "\xff"}}',
        b'{"event": {"type": "\\ud800"}}',
        b'{"event": {"type": "Tick", "ms": NaN}}',
        b'{"event": {"type": "Tick", "ms": 1e999}}',
        b'{"event": {"type": "Tick", "ms": ' + b"9" * 5000 + b"}}",
        b'{"event": {"type": ' + b"[" * 100_000 + b"]" * 100_000 + b"}}",
    ],
    ids=lambda body: ascii(body[:40]),
)
def test_a_malformed_body_is_a_400(api, body):
    response = api.http.post("/api/dispatch", data=body, content_type="application/json")
    assert (response.status_code, set(response.json["error"])) == (400, {"type", "message"})


def test_an_unknown_field_is_answered_with_the_valid_ones(api):
    assert "step, player, brief" in api.post("goto", 400, stpe=1)["message"]
    assert "count, player, brief, from" in api.http.get("/api/steps?start=1").json["error"]["message"]


ODD = st.sampled_from(
    [str(HALL), str(LAMP), "game", "~seed", "", "(", "\0", "a(" * 300, "main", "Tick", "N", "é"]
)
VALUES = ODD | st.sampled_from([0, 1, -1, 2**53, 2**63, 10**30, 1.5, True, None]) | st.lists(ODD, max_size=1)
EVENTS = st.one_of(
    st.fixed_dictionaries({"type": st.just(kind)} | dict.fromkeys(fields, VALUES))
    for kind, fields in {
        "Pull": ["thing"],
        "Leave": ["place", "dir"],
        "Tick": ["ms"],
        "Arrive": ["place"],
    }.items()
)
FIELDS = {
    "GET tree": "under from",
    "GET search": "q from",
    "GET record": "id",
    "GET contents": "id from",
    "GET why": "id from",
    "GET map": "at inside cols col row",
    "GET events": "at actor about from",
    "GET source": "rule",
    "GET steps": "from count",
    "GET steps/1": "from",
    "GET steps/" + "9" * 5000: "",
    "POST preview": "event at actor from",
    "POST dispatch": "event actor expect",
    "POST undo": "",
    "POST goto": "step",
    "POST switch": "line",
    "POST rules": "rule_set",
}


@pytest.mark.parametrize("route", FIELDS, ids=lambda route: route[:20])
@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_no_request_is_a_500(api, route, data):
    method, path = route.split()
    fields = {name: EVENTS if name == "event" else VALUES for name in FIELDS[route].split()}
    asked = data.draw(st.fixed_dictionaries({}, optional=fields))
    response = api.http.open(
        f"/api/{path}", method=method, **{"json" if method == "POST" else "query_string": asked}
    )
    assert response.status_code < 500
    assert ("error" in response.json) == (response.status_code != 200)
