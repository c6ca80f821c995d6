"""One customer never sees another: every route, with a token that is bound to the scope `acme`.

A new route fails here until it is listed in CALLS, or in TENANT_WIDE.
"""

import re
from types import SimpleNamespace

import pytest

from governance import clock
from governance.actions import tokens
from governance.actions.webhooks import payload
from governance.api.root import api
from governance.models import SEALED_MODELS, Event, Review
from governance.storage import tenants
from tests.support.api import Api, codes

PATHS = api.get_openapi_schema(path_prefix="/")["paths"]
ROUTES = {f"{method.upper()} {path}" for path, methods in PATHS.items() for method in methods}
THEIRS = "zebra"  # in all that `birch` holds
NO_ID = "0" * 16

# What a bound token may call, and with what. Each call is also made with the other scope's name and ids.
CALLS = {
    "GET /memories": [
        {},
        {"q": f"Noor {THEIRS}"},
        {"key": "home"},
        {"subject": "Noor Sato"},
        {"source": "chat"},
        {"date_from": "2000-01-01"},
        {"as_of": "2200-01-01T00:00:00Z", "status": "any"},
        *({"status": status} for status in ("any", "pending", "rejected", "deleted", "superseded")),
    ],
    "GET /memories/{id}": [{}],
    "GET /memories/{id}/provenance": [{}],
    "POST /recall": [{"query": "Where does Noor Sato live?"}, {"query": "What does Pia Moss keep?"}],
    "GET /compiled": [{}],
    "GET /events": [{}, {"key": "home"}, {"type": "token_created"}, {"type": "document_added"}],
    "GET /feedback": [{}],
    "GET /stats": [{}],
    "GET /scopes": [{}, {"prefix": "b"}],
    "GET /me": [{}],
    "GET /sources": [{}],
    "GET /reviews": [{}, {"status": "decided"}],
    "GET /reviews/{id}": [{}],
    "GET /documents/{id}": [{}],
    "GET /document-titles": [{"title": "Call"}],
    "POST /receipts/verify": [{}],
    "POST /memories": [{"text": "Noor Sato lives in Bern.", "key": "city"}],
    "POST /memories/batch": [{"writes": [{"text": "tea"}]}],
    "POST /reservations": [{"key": "home"}],
    "POST /documents": [{"text": "Minutes.", "title": "Call"}],
    "POST /memories/{id}/feedback": [{"action": each} for each in ("important", "pin", "archive", "restore")],
    "POST /memories/{id}/delete": [{}],
    "POST /memories/{id}/restore": [{}],
    "POST /reviews/{id}/decision": [{"choice": "new", "version": "1"}],
    "POST /reviews/{id}/undo": [{}],
    "POST /erasures": [{"subject": "Noor Sato"}],
    "POST /tokens/narrow": [{}],
}
READS = [
    route for route in CALLS if route.startswith("GET") or route in ("POST /recall", "POST /receipts/verify")
]
# What turns a bound token away, with a body that gets past validation.
TENANT_WIDE = {
    "GET /tokens": {},
    "POST /policy/trial": {"settings": {}},
    "POST /tokens": {"source": "chat"},
    "POST /tokens/{id}/rotate": {},
    "POST /tokens/{id}/revoke": {},
    "POST /sources/{name}/rollback": {"since": "2020-01-01T00:00:00Z"},
    "GET /erasures": {},
    "GET /erasures/{id}": {},
    "POST /erasures/{id}/approve": {},
    "POST /erasures/{id}/decline": {},
    "POST /erasures/{id}/resume": {},
    "GET /certificates": {},
    "GET /certificates/{id}": {},
    "GET /certificates/{id}/verification": {},
    "GET /ledger/checkpoint": {},
    "GET /ledger/consistency": {"from": 1},
    "GET /ledger/inclusion": {"seq": 1},
    "GET /metrics": {},
    "GET /export": {},
    "GET /reads": {},
    "GET /reviews/{id}/comments": {},
    "POST /reviews/{id}/comments": {"text": "Looks right."},
    "POST /reviews/{id}/assign": {},
    "POST /erasures/{id}/redact": {},
    "POST /erasures/{id}/lift": {"reason": "They agreed."},
    "GET /policy/suggestions": {},
    "POST /policy/suggestions/{id}/adopt": {},
    "POST /policy/backtest": {"source": "chat", "reasons": ["contradiction"], "choice": "new"},
    "GET /policy/rules": {},
    "POST /policy/rules": {"source": "chat", "reasons": ["contradiction"], "choice": "new"},
    "GET /policy/rules/{id}": {},
    "GET /policy/rules/{id}/verdicts": {},
    "POST /policy/rules/{id}/retire": {},
    "POST /policy/rules/{id}/reopen": {},
    "GET /spot-checks": {},
    "GET /spot-checks/{id}": {},
    "POST /spot-checks/{id}/answer": {"answer": "right"},
    "GET /error-rates": {},
    "GET /holds": {},
    "POST /holds": {"scope": "acme", "reason": "A dispute."},
    "GET /holds/{id}": {},
    "POST /holds/{id}/release": {},
    "POST /people/lookup": {"subject": "Noor Sato"},
}
PUBLIC = {"GET /keys"}


def call(client, route, fields, uid=NO_ID):
    method, path = route.split()
    send = client.get if method == "GET" else client.post
    return send(re.sub(r"\{.*?\}", uid, path), **fields)


def narrowed(parent, scope="acme", **fields):
    return Api(parent.post("/tokens/narrow", scope=scope, **fields).raise_for_status().json()["token"])


@pytest.fixture(
    params=["narrowed agent", "narrowed admin", "stored agent", "stored reviewer", "stored auditor"]
)
def bound(request, world, chat):
    """Of the source that also serves `birch`, which is the hardest case."""
    kind, role = request.param.split()
    if kind == "narrowed":
        return narrowed(world.client("chat", role))
    return Api(tokens.create("chat", role, actor=world.operator, scope="acme")[1])


def serve_birch(world, chat, reviewer):
    """All that can happen in another scope, and the ids that it leaves."""
    there, said = {"scope": "birch"}, f"Pia Moss keeps a {THEIRS}."
    document = chat.post("/documents", text=said, title="Call", audience="tenant", **there).json()["id"]
    cited = chat.admit(said, evidence=said, document=document, **there)
    home = chat.admit(f"Noor Sato lives in {THEIRS} street.", key="home", audience="private", **there)
    holder = chat.admit(f"Noor Sato lives near a {THEIRS}.", key="home", **there)
    held = chat.write(f"Noor Sato lives with a {THEIRS}.", key="home", **there)
    chat.post(f"/memories/{holder}/feedback", action="important", reason=THEIRS, **there).raise_for_status()
    chat.post(f"/memories/{home}/delete", reason=THEIRS, **there).raise_for_status()
    world.client(f"{THEIRS}-bot").admit(THEIRS, **there)
    # The source forgets the scope: twice on a write, of which one is turned down, and once on a document.
    forgotten, rejected = (chat.write(f"Noor Sato owes a {THEIRS} {sum_}.") for sum_ in ("fee", "fine"))
    assert "missing_scope" in codes(forgotten)
    transcript = chat.post("/documents", text=f"A {THEIRS} called.", title="Call").json()["id"]
    chat.post("/erasures", subject=f"Ann {THEIRS}", **there).raise_for_status()
    results = (held, forgotten, rejected)
    return SimpleNamespace(
        memories=[cited, home, holder, *(each["memory"]["id"] for each in results)],
        reviews=[each["review"] for each in results],
        documents=[document, transcript],
        reject=lambda: reviewer.decide(rejected["review"], "old", reason=THEIRS).raise_for_status(),
    )


@pytest.fixture
def ours(chat):
    shared = chat.admit("Refunds take a week.", key="refunds", shared=True)
    document = chat.post("/documents", text="Noor Sato lives in Oslo.", title="Call", scope="acme").json()[
        "id"
    ]
    said = "Noor Sato lives in Oslo."
    memory = chat.admit(said, key="home", evidence=said, document=document, scope="acme")
    review = chat.write("Noor Sato lives in Rome.", key="home", scope="acme")["review"]
    return SimpleNamespace(memories=[memory, shared], reviews=[review], documents=[document], shared=shared)


def ids_for(route, found):
    return getattr(found, route.split("/")[1]) if "{" in route else [NO_ID]


def rows_outside(world):
    acme = tenants.scope_digest(world.tenant, "acme")
    sealed = [model.objects.exclude(scope=acme) for model in SEALED_MODELS.values()]
    kinds = [*sealed, Review.objects.exclude(memory__scope=acme)]
    return [list(rows.filter(tenant=world.tenant).order_by("id").values()) for rows in kinds]


def test_every_route_has_been_thought_about():
    assert {*CALLS, *TENANT_WIDE, *PUBLIC} == ROUTES


def test_another_scope_leaves_no_trace_in_any_read(world, bound, ours, chat, reviewer):
    def view():
        replies = {
            (route, str(fields), uid): call(bound, route, fields, uid)
            for route in READS
            for fields in CALLS[route]
            for uid in ids_for(route, ours)
        }
        return {asked: reply.raise_for_status().text for asked, reply in replies.items()}

    with clock.at(clock.now()):
        before = view()
        theirs = serve_birch(world, chat, reviewer)
        assert view() == before
        theirs.reject()
        after = view()
    assert "Oslo" in after["GET /compiled", "{}", NO_ID]
    assert "Refunds" in after["GET /compiled", "{}", NO_ID]
    # A source's trust is the one thing that its scopes share.
    assert [asked for asked in before if after[asked] != before[asked]] in (
        [],
        [("GET /sources", "{}", NO_ID)],
    )


def test_no_call_reaches_another_scope_or_tells_of_it(world, bound, ours, chat, reviewer):
    theirs = serve_birch(world, chat, reviewer)
    theirs.reject()
    before = rows_outside(world)
    hidden = [THEIRS, "birch", *theirs.memories, *theirs.reviews, *theirs.documents]

    for route, calls in CALLS.items():
        for fields in calls:
            unknown = call(bound, route, fields)
            assert [each for each in hidden if each in unknown.text] == [], route
            for uid in ids_for(route, theirs) if "{" in route else ():
                reply = call(bound, route, fields, uid)
                assert (reply.status_code, reply.text) == (404, unknown.text), route
            for uid in ids_for(route, ours):
                assert call(bound, route, fields, uid).status_code < 500, route
                elsewhere = call(bound, route, fields | {"scope": "birch"}, uid).json()
                if elsewhere.get("detail") != "scope: unknown field":
                    assert elsewhere["code"] in ("scope_bound", "forbidden"), route
    for route, fields in TENANT_WIDE.items():
        assert (route, call(bound, route, fields).json()["code"]) == (route, "scope_bound")
    assert rows_outside(world) == before


def test_ids_inside_a_body_tell_nothing_either(world, ours, chat, reviewer):
    theirs, bound = serve_birch(world, chat, reviewer), narrowed(chat)
    before = rows_outside(world)
    bodies = [
        ("/memories", theirs.memories, lambda uid: {"text": "tea", "supersedes": [uid]}),
        ("/memories", theirs.documents, lambda uid: {"text": "tea", "evidence": "tea", "document": uid}),
        ("/erasures", [*theirs.memories, ours.shared], lambda uid: {"memory": uid}),
        ("/erasures", theirs.documents, lambda uid: {"document": uid}),
        ("/erasures", theirs.memories, lambda uid: {"subject": "Noor Sato", "include": [uid]}),
        ("/erasures", theirs.memories, lambda uid: {"subject_id": uid}),
    ]
    for path, uids, body in bodies:
        unknown = bound.post(path, **body(NO_ID))
        assert 400 <= unknown.status_code < 500
        assert {bound.post(path, **body(uid)).text.replace(uid, NO_ID) for uid in uids} == {unknown.text}
    assert bound.write("Refunds take a day.", supersedes=[ours.shared])["outcome"] == "refused"
    assert rows_outside(world) == before


def test_a_write_meets_nothing_of_another_scope(world, ours, chat, reviewer, admin):
    serve_birch(world, chat, reviewer)
    chat.admit("Orla Finch sails.", scope="birch")
    admin.post("/erasures", subject="Orla Finch", scope="birch").raise_for_status()
    texts = [f"Pia Moss keeps a {THEIRS}.", f"Noor Sato owes a {THEIRS} fee.", "Orla Finch sails."]
    results = narrowed(chat).write_all([{"text": text} for text in texts])
    assert [(each["outcome"], each["reasons"], each["memory"]["scope"]) for each in results] == [
        ("admitted", [], "acme")
    ] * 3


def test_each_write_of_a_batch_is_bound(chat):
    writes = [
        {"text": "tea", "scope": "birch"},
        {"text": "tea", "shared": True},
        {"text": "tea", "scope": "acme"},
    ]
    assert [codes(each) for each in narrowed(chat).write_all(writes)] == [
        ["scope_bound"],
        ["scope_bound"],
        [],
    ]


def test_an_erasure_request_stays_in_the_scope(chat, admin):
    kept = chat.admit("Noor Sato lives in Bern.", scope="birch")
    gone = chat.admit("Noor Sato lives in Oslo.", scope="acme")
    bound = narrowed(chat)
    assert bound.post("/erasures", subject="Noor Sato", scope="").json()["code"] == "scope_bound"
    assert bound.post("/erasures", subject="Noor Sato", dry_run=True).status_code == 403
    request = bound.post("/erasures", subject="Noor Sato").json()["id"]
    admin.post(f"/erasures/{request}/approve").raise_for_status()
    assert (admin.status(kept), admin.status(gone)) == ("active", "erased")


def test_a_bound_reviewer_decides_in_its_scope(ours, reviewer):
    bound = narrowed(reviewer)
    bound.decide(ours.reviews[0], "edit", text="Noor Sato lives in Pisa.").raise_for_status()
    assert [(each["text"], each["scope"]) for each in reviewer.items("/memories", key="home")] == [
        ("Noor Sato lives in Pisa.", "acme")
    ]


def test_a_webhook_names_no_scope_and_no_text(world, ours, chat, reviewer):
    serve_birch(world, chat, reviewer).reject()
    events = Event.objects.filter(tenant=world.tenant)
    sent = [payload.of(each, "review.opened") for each in events.exclude(review=None)]
    sent += [payload.of(each, "erasure.requested") for each in events.filter(type="erasure_requested")]
    assert len(sent) > 4
    assert [word for word in (THEIRS, "birch", "acme", "Noor") if word.encode() in b"".join(sent)] == []
