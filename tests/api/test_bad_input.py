"""Bad input gets a 4xx that names the cause, and stores nothing."""

import json

import pytest

from governance import limits


def nested(levels):
    return {"a": nested(levels - 1)} if levels else 1


@pytest.fixture(autouse=True)
def _nothing_is_stored(crm, admin):
    before = admin.items("/events")
    yield
    assert admin.items("/events") == before


BAD_FIELDS = [
    ("text", "a\0b", "NUL"),
    ("text", "half \ud83d", "surrogate"),
    ("text", " \n\u200b", "blank"),
    ("text", 7, "string"),
    ("text", "é" * (limits.TEXT // 2 + 1), str(limits.TEXT)),
    ("key", "k" * (limits.KEY + 1), str(limits.KEY)),
    ("evidence", "e" * (limits.EVIDENCE + 1), str(limits.EVIDENCE)),
    ("metadata", nested(limits.METADATA_LEVELS + 1), "levels"),
    ("metadata", {"a": "m" * limits.METADATA}, str(limits.METADATA)),
    ("metadata", {"a\0": 1}, "NUL"),
    ("metadata", {"a": float("nan")}, "JSON"),
    ("tags", ["fine", "\ud83d"], "surrogate"),
    ("importance", 1.5, "less than or equal to 1"),
    ("importance", float("nan"), ""),
    ("ttl_seconds", 0, "greater than 0"),
    ("date", "next week", "date such as"),
    ("audience", "everyone", "pattern"),
    ("supersedes", ["0" * 16], "no memory"),
    ("source", "someone else", "unknown field"),
]


@pytest.mark.parametrize(("field", "value", "cause"), BAD_FIELDS, ids=range(len(BAD_FIELDS)))
def test_a_bad_field_is_named(crm, field, value, cause):
    reply = crm.http.post("/memories", content=json.dumps({"text": "tea", field: value}))
    problem = reply.json()
    assert (reply.status_code, reply.headers["Content-Type"]) == (422, "application/problem+json")
    assert (problem["code"], problem["detail"].startswith(field), cause in problem["detail"]) == (
        "invalid",
        True,
        True,
    )


@pytest.mark.parametrize("path", ["/memories", "/memories/batch", "/recall", "/documents"])
@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"text": ', 400, "not valid JSON"),
        (b'{"text": "caf\xe9"}', 400, "UTF-8"),
        (b"[" * 100_000, 400, "nested"),
        (b"[]", 422, "object"),
        (b'{"\\ud83d": 1}', 422, ""),
        (b" " * (limits.REQUEST + 1), 413, str(limits.REQUEST)),
    ],
    ids=["cut", "latin-1", "deep", "list", "half a character", "large"],
)
def test_a_bad_body(crm, path, body, status, cause):
    reply = crm.http.post(path, content=body)
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)


def test_too_many_writes(crm):
    reply = crm.post("/memories/batch", writes=[{"text": "tea"}] * (limits.BATCH + 1))
    assert (reply.status_code, "1000" in reply.json()["detail"]) == (413, True)


@pytest.mark.parametrize(
    "query",
    [
        "q=a%00b",
        "q=%ED%A0%BD",
        "colour=red",
        "limit=501",
        "cursor=x",
        "status=gone",
        "as_of=yesterday",
        "key=",
    ],
)
def test_a_bad_query_field_is_named(crm, query):
    reply = crm.get(f"/memories?{query}")
    assert (reply.status_code, reply.json()["detail"].startswith(query.partition("=")[0])) == (422, True)


@pytest.mark.parametrize(("path", "status"), [("/memories/%00", 404), ("/nothing", 404), ("/recall", 405)])
def test_a_bad_route_is_a_problem_too(crm, path, status):
    reply = crm.get(path)
    assert (reply.status_code, reply.json()["status"]) == (status, status)
