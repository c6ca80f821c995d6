"""Crashes and restores."""

import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count

import pytest
from django.db import connection, connections
from django.test.utils import CaptureQueriesContext

from governance.actions import erase as erasing
from governance.errors import Unavailable
from governance.models import KEYRING, Erasure, ErasureRecord, Event
from governance.queries import erasures, verify
from governance.queries.closure import Target
from governance.storage import keyring, transactions
from tests.actions.erase.helpers import HER, HIS, all_text, erase, read, spread_her_around
from tests.support.api import codes


class Crash(BaseException):
    pass


def crash_at(step, patch):
    """The steps are the moments just before and just after each commit, in either database."""
    steps, writing = count(), transactions.writing

    @contextmanager
    def crashing(*alias):
        with writing(*alias):
            yield
            if next(steps) == step:
                raise Crash
        if next(steps) == step:
            raise Crash

    ours = threading.current_thread()  # the read log's thread commits too, and would take a step
    patch.setattr(
        transactions,
        "writing",
        lambda *alias: (crashing if threading.current_thread() is ours else writing)(*alias),
    )


def assert_finished(world, admin):
    [erasure] = Erasure.objects.filter(tenant=world.tenant, plan__isnull=False)
    assert admin.items("/certificates") == [erasures.certificate_of(erasure)]
    assert ErasureRecord.objects.get(tenant_uid=world.tenant.uid).certificate == erasure.certificate
    assert Event.objects.filter(tenant=world.tenant, type="erasure_certified").count() == 1
    assert all(check["passed"] for check in erasures.verify_live(erasure, actor=admin.actor))
    assert "quarrie" not in all_text(world)
    verify.verify_tenant(world.tenant, deep=True)


def test_a_crash_at_any_step_ends_in_one_certificate(new_world, monkeypatch):
    left_as = set()
    for step in count(1):
        world = new_world()
        admin = world.client("ops", "admin")
        spread_her_around(world.client("crm"), world.client("chat"), admin)
        keyring.stock(50)  # drawing keys is a commit too, but no step of the erasure
        with monkeypatch.context() as patch:
            crash_at(step, patch)
            try:
                erasing.erase(Target(subject=HER), actor=admin.actor)
                break
            except Crash:
                left_as.add(Erasure.objects.get(tenant=world.tenant, plan__isnull=False).status)
        verify.verify_tenant(world.tenant)
        erasing.finish_interrupted()
        assert_finished(world, admin)
    assert left_as == {"applied", "probed", "certified"}


def interrupted(crm, chat, admin, monkeypatch, step):
    spread_her_around(crm, chat, admin)
    keyring.stock(50)
    with monkeypatch.context() as patch, pytest.raises(Crash):  # noqa: PT012
        crash_at(step, patch)
        erasing.erase(Target(subject=HER), actor=admin.actor)


def test_a_crash_before_the_first_commit_changes_nothing(world, crm, chat, admin, monkeypatch):
    interrupted(crm, chat, admin, monkeypatch, step=0)
    erasing.finish_interrupted()
    assert ("insulin" in all_text(world), admin.items("/certificates")) == (True, [])


def test_several_processes_may_finish_it_at_once(world, crm, chat, admin, monkeypatch):
    interrupted(crm, chat, admin, monkeypatch, step=1)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: erasing.finish_interrupted(), range(4)))
    assert_finished(world, admin)


def test_a_busy_journal_delays_the_certificate_but_not_its_salt(world, crm, admin, monkeypatch):
    def busy():
        raise Unavailable("busy", code="journal_busy")

    crm.admit(f"{HER} takes insulin.")
    with monkeypatch.context() as patch:
        patch.setattr(transactions, "clear_journals", busy)
        reply = admin.post("/erasures", subject=HER)
        erasing.finish_interrupted()
    assert (reply.status_code, "subject_salt" in reply.json(), admin.items("/certificates")) == (
        503,
        True,
        [],
    )
    assert admin.post(f"/erasures/{reply.json()['erasure']}/resume").json()["status"] == "certified"
    assert_finished(world, admin)


def test_the_workers_chore_reads_no_finished_erasure(crm, admin):
    crm.admit(f"{HER} takes insulin.")
    erase(admin, HER)
    [finished] = admin.items("/erasures")
    with CaptureQueriesContext(connections[KEYRING]) as ring, CaptureQueriesContext(connection) as main:
        erasing.finish_interrupted()
    assert all("WHERE" in query["sql"] for query in (ring[0], main[0]))
    assert not any(finished["id"] in query["sql"] for query in [*ring, *main])


def run_python(installation, code):
    setup = "import django; django.setup(); from governance.queries.actors import operator"
    setup += "; actor = operator('default')"
    environment = installation.environment | {"DJANGO_SETTINGS_MODULE": "review.project.settings"}
    return subprocess.run([sys.executable, "-c", f"{setup}\n{code}"], env=environment).returncode


KILLED_WHILE_ERASING = """
import os
from governance.actions import erase
from governance.queries import closure, probe
probe.run = lambda *arguments, **options: os.kill(os.getpid(), 9)
erase.erase(closure.Target(subject="Ilse Marten"), actor=actor)
"""


def test_a_killed_erasure_finishes_at_the_next_start_and_keeps_refusing(new_installation):
    installation = new_installation().start("--no-worker")
    admin = installation.client("ops", role="admin")
    admin.admit("Ilse Marten keeps bees.")
    installation.kill()
    assert run_python(installation, KILLED_WHILE_ERASING) == -9
    installation.start("--no-worker")
    assert len(admin.items("/certificates", subject="Ilse Marten")) == 1
    assert codes(admin.write("ilse marten's plan is team")) == ["previously_erased"]
    assert installation.files_holding("marten") == []


def test_an_older_database_gets_the_later_erasures_again(new_installation, tmp_path):
    installation = new_installation(DATABASE_URL="").start("--no-worker")
    crm, admin = installation.client("crm"), installation.client("ops", role="admin")
    citing, quoting = spread_her_around(crm, installation.client("chat"), admin)
    twice = crm.admit("Mira Voss sings.", evidence=f"{HER} is away. Tomas Brandt rows. Mira Voss sings.")
    database = installation.home / "memdocket.sqlite3"
    with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(tmp_path / "old")) as copy:
        source.backup(copy)
    crm.admit(f"{HER} keeps bees.")
    admin.post(f"/erasures/{admin.items('/erasures')[0]['id']}/approve").raise_for_status()
    erase(admin, "Tomas Brandt")
    issued = admin.items("/certificates")
    installation.kill()

    for file in installation.home.glob(f"{database.name}*"):
        file.unlink()
    shutil.copy(tmp_path / "old", database)
    assert "memdocket restore" in installation.run("verify", check=False).stderr
    assert (
        run_python(
            installation, "from governance.actions import checkpoint; checkpoint.restart_log(actor=actor)"
        )
        == 0
    )
    installation.start("--no-worker")
    assert admin.items("/certificates") == issued
    assert [read(admin, each)["evidence"] for each in (citing, quoting, twice)] == [
        f"[redacted] {HIS}",
        "[redacted] Noor Sato has a cat.",
        "[redacted] Mira Voss sings.",
    ]
    assert codes(crm.write(f"{HER} is back.")) == ["previously_erased"]
    installation.run("verify", "--deep")
