import pytest
from django.urls import reverse

from governance.actions import users
from governance.actions.reviews import claim
from governance.errors import Damaged
from governance.models import Review
from governance.queries.queue import QueueFilter
from tests.teamwork.test_comments import check

FRAGMENT = {"HX-Request": "true"}


def assign(client, held, user):
    return client.post(f"/reviews/{held['review']}/assign", user=user)


def test_only_its_assignee_is_handed_a_review(world, held, reviewer, console, desk):
    colleague = console()
    claim.take(held["review"], actor=colleague.actor)
    assert assign(reviewer, held, desk.actor.name).json()["assignee"] == desk.actor.name
    assert claim.take_next(QueueFilter(), actor=colleague.actor) is None
    assert claim.take_next(QueueFilter(), actor=desk.actor).uid == held["review"]
    assert [len(reviewer.items("/reviews", assignee=e.actor.name)) for e in (desk, colleague)] == [1, 0]
    for client, which, shown in ((desk, "mine", True), (colleague, "mine", False), (desk, "nobody", False)):
        assert ("Drinks coffee" in client.get(reverse("queue"), {"assigned": which}).text) == shown
    assert assign(reviewer, held, None).json()["assignee"] is None
    check(world)


def test_it_goes_only_to_someone_who_may_decide_it(world, new_world, held, reviewer):
    for name in (world.user("auditor").username, new_world().user("admin").username, "desk"):
        assert assign(reviewer, held, name).json()["code"] == "unknown_user"
    name = world.user("reviewer").username
    own = world.client(name, "reviewer").write("Drinks milk", key="drink", scope="u1")
    assert assign(reviewer, own, name).json()["code"] == "own_write"
    reviewer.decide(held["review"], "old").raise_for_status()
    assert assign(reviewer, held, name).status_code == 409


@pytest.mark.parametrize("role", [None, "auditor", "admin"])
def test_it_ends_with_the_right_to_decide_even_across_an_undo(world, held, reviewer, role):
    name = world.user("reviewer").username
    assign(reviewer, held, name).raise_for_status()
    reviewer.decide(held["review"], "old").raise_for_status()
    users.grant(name, role, actor=world.operator) if role else users.remove(name, actor=world.operator)
    reopened = reviewer.post(f"/reviews/{held['review']}/undo").json()
    assert reopened["assignee"] == (name if role == "admin" else None)
    check(world)


@pytest.mark.parametrize("forged", ["", "mallory"])
def test_verify_finds_an_assignment_that_the_ledger_does_not_have(world, held, reviewer, forged):
    name, row = world.user("reviewer").username, Review.objects.filter(uid=held["review"])
    assign(reviewer, held, name).raise_for_status()
    row.update(assignee=forged)
    try:
        with pytest.raises(Damaged, match=f"the ledger says {name}"):
            check(world)
    finally:
        row.update(assignee=name)


def test_the_console_comments_and_assigns(held, desk, console):
    uid = held["review"]
    panel = desk.post(reverse("review-comments", args=[uid]), {"text": "<b>Sure?</b>"}, headers=FRAGMENT)
    assert "&lt;b&gt;Sure?" in panel.text
    desk.post(reverse("review-assign", args=[uid]), {"user": desk.actor.name})
    auditor = console("auditor")
    for page in (reverse("review", args=[uid]), reverse("memory", args=[held["memory"]["id"]])):
        shown = auditor.get(page).text
        assert "&lt;b&gt;Sure?" in shown
        assert f"to {desk.actor.name}" in shown
        assert "Add comment" not in shown
    assert auditor.post(reverse("review-comments", args=[uid]), {"text": "Hm"}).status_code == 403
