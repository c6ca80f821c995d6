"""A write that forgets its scope waits for a person."""

from governance.actions.write.missing_scope import _ANY_SCOPE
from governance.storage import sql
from tests.support.api import codes


def test_it_is_held_from_a_source_that_has_used_a_scope(chat, crm, reviewer):
    chat.admit("Opens at nine")
    chat.admit("Prefers dark mode", scope="acme")
    held = chat.write("Is allergic to peanuts")
    assert (held["outcome"], codes(held)) == ("quarantined", ["missing_scope"])
    assert "peanuts" not in crm.get("/compiled", scope="birch").text
    crm.admit("Closes at five")  # another source is judged by its own habits
    reviewer.decide(held["review"], "new").raise_for_status()
    assert "peanuts" in crm.get("/compiled", scope="birch").text


def test_shared_says_that_it_is_meant(chat):
    chat.admit("Prefers dark mode", scope="acme")
    assert chat.write("Refunds take a week", shared=True)["outcome"] == "admitted"
    assert chat.write("Refunds take a week")["outcome"] == "duplicate"
    assert chat.write("tea", shared=True, scope="acme")["detail"] == "shared: is for a write without `scope`"


def test_the_hint_can_be_followed(chat):
    chat.admit("Prefers dark mode", scope="acme")
    chat.post(f"/memories/{chat.write('Refunds take a week')['memory']['id']}/delete").raise_for_status()
    chat.admit("Refunds take a week", shared=True)


def test_a_batch_is_judged_in_order_and_a_dry_run_starts_no_habit(chat):
    writes = [
        {"text": "tea", "scope": "acme", "dry_run": True},
        {"text": "milk"},
        {"text": "tea", "scope": "acme"},
        {"text": "cocoa"},
    ]
    assert [codes(each) for each in chat.write_all(writes)] == [[], [], [], ["missing_scope"]]


def test_it_cannot_replace_a_shared_memory_unseen(chat):
    shared = chat.admit("Refunds take a week", key="refunds")
    chat.admit("Prefers dark mode", scope="acme")
    assert codes(chat.write("Refunds take a day", key="refunds", supersedes=[shared])) == ["missing_scope"]
    assert chat.status(shared) == "active"


def test_the_question_is_answered_by_an_index(chat):
    if sql.is_sqlite():
        plan = sql.query(f"EXPLAIN QUERY PLAN {_ANY_SCOPE}", [chat.actor.source.id])
        assert "memory_scopes_of_source" in str(plan)
    assert sql.query(_ANY_SCOPE, [chat.actor.source.id]) == [(None,)]
