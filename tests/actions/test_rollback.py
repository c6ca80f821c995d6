"""A rollback takes back a source's deletes, archives, restores, votes and pins."""

import pytest

from governance import clock
from governance.queries.verify import verify_tenant

NOTHING = {"withdrawn": [], "restored": [], "held": [], "reverted": []}


def now():
    return clock.rfc3339(clock.now())


def do(client, memory, *actions):
    for action in actions:
        path, body = ("delete", {}) if action == "delete" else ("feedback", {"action": action})
        client.post(f"/memories/{memory}/{path}", **body).raise_for_status()


@pytest.fixture
def roll_back(world, admin):
    """The lists that are not empty. The preview must agree, and a second rollback find nothing."""

    def run(source, since):
        path, events = f"/sources/{source}/rollback", admin.items("/events", limit=500)
        preview = admin.post(path, since=since, dry_run=True).raise_for_status().json()
        assert admin.items("/events", limit=500) == events
        assert admin.post(path, since=since, reason="leaked").json() == preview
        assert admin.post(path, since=since).json() == NOTHING
        verify_tenant(world.tenant)
        return {name: ids for name, ids in preview.items() if ids}

    return run


def weight(client, memory):
    shown = client.get(f"/memories/{memory}").json()
    return shown["importance"], shown["pinned"]


@pytest.mark.parametrize(
    "acts", [["delete"], ["archive"], ["archive", "delete"], ["delete", "restore", "delete"]]
)
@pytest.mark.parametrize("by", ["crm", "desk"])
def test_what_it_removed_comes_back(crm, reviewer, roll_back, acts, by):
    remover = {"crm": crm, "desk": reviewer}[by]
    earlier, memory = crm.admit("cocoa"), crm.admit("tea", key="drink")
    do(remover, earlier, *acts)
    since = now()
    do(remover, memory, *acts)
    assert (roll_back(by, since), crm.live("drink")) == ({"restored": [memory]}, ["tea"])


def test_it_returns_beside_what_it_stood_beside_and_no_other(world, crm, chat, roll_back):
    world.set_policy(conflict="keep_both")
    aisle, _, tea = (
        crm.admit("aisle", key="seat"),
        chat.admit("window", key="seat"),
        crm.admit("tea", key="drink"),
    )
    since = now()
    for memory in (aisle, tea):
        do(crm, memory, "delete")
    chat.admit("cocoa", key="drink")
    assert roll_back("crm", since) == {"restored": [aisle], "held": [tea]}


def test_a_delete_of_what_another_had_archived_goes_back_to_the_archive(crm, reviewer, roll_back):
    memory, since = crm.admit("tea"), now()
    do(reviewer, memory, "archive")
    do(crm, memory, "delete")
    assert (roll_back("crm", since), crm.status(memory)) == ({"reverted": [memory]}, "archived")


def test_what_another_removed_afterwards_stays_removed(crm, reviewer, roll_back):
    memory, since = crm.admit("tea"), now()
    do(crm, memory, "archive")
    do(reviewer, memory, "delete")
    assert roll_back("crm", since) == {}


def test_a_held_write_that_it_deleted_is_held_again(crm, chat, reviewer, admin, roll_back):
    crm.admit("tea", key="drink")
    held, since = chat.write("cocoa", key="drink"), now()
    do(reviewer, held["memory"]["id"], "delete")
    assert roll_back("desk", since) == {"held": [held["memory"]["id"]]}
    admin.decide(held["review"], "new").raise_for_status()


@pytest.mark.parametrize("onto_a_rival", [False, True])
def test_what_it_restored_goes_again(crm, chat, admin, roll_back, onto_a_rival):
    memory = crm.admit("tea", key="drink")
    do(crm, memory, "delete")
    if onto_a_rival:
        chat.admit("cocoa", key="drink")
    since = now()
    do(crm, memory, "restore")
    assert (roll_back("crm", since), admin.items("/reviews")) == ({"withdrawn": [memory]}, [])
    assert crm.post(f"/memories/{memory}/restore").status_code == 403
    assert admin.post(f"/memories/{memory}/restore").is_success


def test_a_reviewers_decision_is_left_to_its_undo(crm, chat, reviewer, roll_back):
    crm.admit("tea", key="drink")
    review, since = chat.write("cocoa", key="drink")["review"], now()
    reviewer.decide(review, "neither")
    assert roll_back("desk", since) == {}


def test_its_votes_go_and_everyone_elses_stay(world, crm, chat, roll_back):
    memory, other, mail = crm.admit("tea"), crm.admit("cocoa", importance=0.6), world.client("mail")
    start = now()
    do(chat, memory, "important")
    since = now()
    do(chat, memory, *["unimportant"] * 6)  # two more than it takes to reach 0
    do(mail, memory, "important")
    assert (roll_back("chat", since), weight(crm, memory)) == ({"reverted": [memory]}, (0.8, False))
    assert [each["id"] for each in crm.items("/memories")] == [memory, other]
    roll_back("mail", since)
    assert weight(crm, memory) == (0.65, False)
    do(chat, memory, "unimportant", "unimportant")
    roll_back("chat", start)
    assert weight(crm, memory) == (0.5, False)


def test_a_memory_that_it_unpinned_voted_down_and_deleted_is_whole_again(crm, reviewer, roll_back):
    memory = crm.admit("tea")
    do(reviewer, memory, "pin")
    since = now()
    do(crm, memory, "unpin", "unimportant", "delete")
    assert roll_back("crm", since) == {"restored": [memory], "reverted": [memory]}
    assert (crm.status(memory), weight(crm, memory)) == ("active", (0.5, True))


def test_a_preview_suspends_nobody(crm, admin):
    for dry_run, status in ((True, 200), (False, 403)):
        admin.post("/sources/crm/rollback", since=now(), suspend=True, dry_run=dry_run).raise_for_status()
        assert crm.get("/memories").status_code == status
