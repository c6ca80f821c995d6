"""An erasure of more records than one transaction takes."""

from itertools import count

import pytest
from django.db import connection

from governance.actions import erase as erasing
from governance.actions.erase import applying, searching
from governance.models import Erasure
from governance.queries import probe, verify
from governance.queries.closure import Target
from governance.storage import keyring
from tests.actions.erase.helpers import HER, HIS, all_text, erase, preview, read, spread_her_around
from tests.actions.erase.test_recovery import Crash, assert_finished, crash_at, run_python


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(applying, "BATCH", 5)


@pytest.fixture
def lockers(crm):
    crm.write_all(
        [{"text": f"locker {n}", "key": f"k{n}", "subjects": [HER], "scope": "gym"} for n in range(12)]
    )


def test_it_shows_progress_and_closes_only_its_own_scope(world, new_world, crm, admin, lockers):
    other = crm.admit("Corvin Hale rows.", scope="pool")
    reply = admin.post("/erasures", subject=HER, wait=False)
    assert (reply.status_code, set(reply.json())) == (202, {"id", "status", "subject_salt"})
    uid = reply.json()["id"]
    assert admin.get(f"/erasures/{uid}").json()["progress"] == {"done": 5, "total": 13}
    verify.verify_tenant(world.tenant, deep=True)
    for refused in (
        crm.post("/memories", text="It opens at six.", scope="gym"),
        admin.post("/erasures", memory=other),
    ):
        assert (refused.status_code, refused.json()["code"]) == (503, "erasure_under_way")
    crm.admit("It opens at six.", scope="pool")
    new_world().client("crm").admit("It opens at six.", scope="gym")
    erasing.finish_interrupted()
    assert_finished(world, admin)
    assert (admin.get(f"/erasures/{uid}").json()["progress"], "locker" in all_text(world)) == (None, False)
    crm.admit("It opens at seven.", scope="gym")


def test_neither_the_search_nor_the_probe_holds_the_lock(crm, admin, lockers, monkeypatch):
    locked = []

    def watched(function):
        def call(*arguments, **options):
            locked.append(connection.in_atomic_block)
            result = function(*arguments, **options)
            if not connection.in_atomic_block:
                crm.admit(f"Gate {len(locked)} is red.", scope=f"elsewhere{len(locked)}")
            return result

        return call

    monkeypatch.setattr(searching, "search", watched(searching.search))
    monkeypatch.setattr(probe, "run", watched(probe.run))
    erase(admin, HER)
    assert locked == [False, False]


@pytest.mark.parametrize("previewed", [False, True])
def test_a_write_between_the_search_and_the_lock_is_not_missed(
    world, crm, admin, lockers, monkeypatch, previewed
):
    search, seen = searching.search, {"previewed": preview(admin, HER)["fingerprint"]} if previewed else {}

    def overtaken(*arguments):
        monkeypatch.setattr(searching, "search", search)
        found = search(*arguments)
        crm.admit(f"{HER} keeps wasps.", scope="gym")
        return found

    monkeypatch.setattr(searching, "search", overtaken)
    status = admin.post("/erasures", subject=HER, **seen).status_code
    assert (status, "wasps" in all_text(world)) == ((409, True) if previewed else (201, False))


def test_a_crash_between_any_two_batches_loses_nothing(new_world, monkeypatch):
    for step in count(1, 2):
        world = new_world()
        admin = world.client("ops", "admin")
        citing, _ = spread_her_around(world.client("crm"), world.client("chat"), admin)
        keyring.stock(50)
        with monkeypatch.context() as patch, pytest.raises(Crash):  # noqa: PT012
            crash_at(step, patch)
            erasing.erase(Target(subject=HER), actor=admin.actor)
        halfway = admin.get(f"/erasures/{Erasure.objects.get(tenant=world.tenant, plan__isnull=False).uid}")
        verify.verify_tenant(world.tenant, deep=True)
        erasing.finish_interrupted()
        assert_finished(world, admin)
        assert read(admin, citing)["evidence"] == f"[redacted] {HIS}"
        if not halfway.json()["progress"]:
            break
    assert step > 3


KILLED_HALFWAY = """
import os
from governance.actions import erase
from governance.actions.erase import applying
from governance.queries.closure import Target
applying.BATCH, applying.time.sleep = 4, lambda _: os.kill(os.getpid(), 9)
erase.erase(Target(whole_scope=True, scope="gym"), actor=actor)
"""


def test_it_survives_a_kill(new_installation):
    installation = new_installation().start("--no-worker")
    admin = installation.client("ops", role="admin")
    admin.write_all([{"text": f"locker {n}", "key": f"k{n}", "scope": "gym"} for n in range(20)])
    assert run_python(installation, KILLED_HALFWAY) == -9
    [halfway] = admin.items("/erasures")
    assert halfway["progress"]["done"] == 8
    installation.kill()
    installation.start("--no-worker")
    assert [each["body"]["counts"]["memories"] for each in admin.items("/certificates")] == [20]
    installation.run("verify", "--deep")
