from datetime import timedelta

import pytest

from governance import clock
from governance.actions.policy import set_policy
from governance.errors import Forbidden
from governance.management import worker
from tests.actions.erase.helpers import HER, add_document, all_text, read, sentences
from tests.privacy.helpers import delete, hold, retain


def test_it_is_off_until_it_is_set(world, crm):
    delete(crm, crm.admit("The gate is red."))
    assert retain(world, 5000) == 0
    world.set_policy(retention_days=30)
    assert any(chore.name.startswith(f"retention of {world.name}") for chore in worker.chores())


def test_it_erases_what_has_been_inactive_for_long_enough_and_nothing_else(world, crm, chat, admin):
    world.set_policy(retention_days=30)
    old = crm.admit("Oslo", key="city")
    active, late = crm.admit("Lima", key="city", supersedes=[old]), crm.admit("The lift is broken.")
    waiting = chat.write("Rome", key="city")["memory"]["id"]
    gone = delete(crm, crm.admit(f"{HER} takes insulin.", scope="u1"), reason="Diabetes", scope="u1")
    with clock.at(clock.now() + timedelta(days=20)):
        delete(crm, late)
    assert (retain(world, 29), retain(world, 31), retain(world, 31)) == (0, 2, 0)
    statuses = [admin.status(each) for each in (old, gone, active, waiting, late)]
    assert statuses == ["erased", "erased", "active", "pending", "deleted"]
    assert not any(word in all_text(world) for word in ("quarrie", "diabetes", "oslo"))
    [certificate] = admin.items("/certificates")
    assert (certificate["body"]["kind"], certificate["body"]["counts"]["memories"]) == ("retention", 2)
    assert admin.get(f"/certificates/{certificate['body']['id']}/verification").json()["valid"]
    crm.admit(f"{HER} rows.", scope="u1")  # nobody asked to be forgotten


def test_one_of_two_admins_cannot_erase_alone_by_shortening_it(world, admin):
    world.set_policy(second_admin=True, retention_days=30)
    set_policy({"retention_days": 60}, actor=admin.actor)
    for allowed in (60, 0):
        set_policy({"retention_days": allowed}, actor=admin.actor)
        with pytest.raises(Forbidden, match="second admin"):
            set_policy({"retention_days": 1}, actor=admin.actor)


def test_an_active_memory_keeps_the_sentence_that_both_cite(world, crm):
    world.set_policy(retention_days=1)
    said = "The gate is red."
    document = add_document(crm, said)
    delete(crm, crm.admit(said, evidence=said, document=document))
    active = crm.admit(said, evidence=said, document=document)
    assert retain(world, 2) == 1
    assert (read(crm, active)["status"], sentences(crm, document)) == ("active", [said])


def test_holds_stop_it_until_they_are_released(world, crm, admin):
    world.set_policy(retention_days=1)
    written = {"u1": f"{HER} rows.", "u2": "Likes tea.", "u3": "Likes rum.", "u4": "Likes jam."}
    memories = [delete(crm, crm.admit(text, scope=scope), scope=scope) for scope, text in written.items()]
    holds = [hold(admin, subject=HER), hold(admin, scope="u2"), hold(admin, memory=memories[2])]
    assert retain(world, 2) == 1
    assert [admin.status(each) for each in memories] == ["deleted"] * 3 + ["erased"]
    for each in holds:
        admin.post(f"/holds/{each}/release").raise_for_status()
    assert retain(world, 2) == 3
