"""Vectors are text: sealed under the memory's key, gone with it, and made again when missing."""

import pytest

from governance import judges
from governance.actions.judging import backlog
from governance.actions.write import write
from governance.errors import Unavailable
from governance.judges.base import Answer
from governance.models import Finding, Memory, Vector
from governance.queries import unseal
from tests.support.api import codes

OLD, NEW = "Lives in Austin", "Moved from Austin to Denver"


@pytest.fixture(autouse=True)
def _moved(judge):
    judge.opposes(OLD, NEW)


def stored(world):
    return list(Vector.objects.filter(record__in=Memory.objects.filter(tenant=world.tenant).values("id")))


def test_a_vector_is_sealed_and_goes_with_an_erasure(world, judge, crm, admin):
    memory = crm.admit(OLD)
    [vector], [plain] = stored(world), judge.vectors([OLD])
    assert len(vector.sealed) > len(plain)
    assert plain[:16] not in bytes(vector.sealed)
    assert vector.key_id == Memory.objects.get(uid=memory).key_id
    admin.post("/erasures", memory=memory).raise_for_status()
    assert stored(world) == []


def test_an_erasure_takes_the_sentence_that_a_finding_quotes(world, crm, admin):
    old = crm.admit(f"Has two cats\n{OLD}")
    assert crm.write(NEW)["reasons"][0]["other_words"] == [OLD]
    admin.post("/erasures", memory=old).raise_for_status()
    assert [e.content.other_words for e in unseal.rows(Finding.objects.filter(tenant=world.tenant))] == [[]]


def test_a_redacted_memory_gets_a_new_vector_and_loses_its_span(world, judge, crm, admin):
    judge.answer = Answer.SUPPORTED
    crm.admit("Ida Berg rows.")
    memory = crm.admit(OLD, evidence="Ida Berg came by. We are at home here.")
    admin.post("/erasures", subject="Ida Berg").raise_for_status()
    assert (stored(world), Memory.objects.get(uid=memory).support["span"]) == ([], None)
    assert codes(crm.write(NEW)) == ["model_contradiction"]


@pytest.mark.parametrize("cause", ["written on rules", "another model", "damaged"])
def test_a_missing_vector_is_made_when_its_scope_is_written_to(world, judge, crm, cause):
    crm.admit(OLD)
    [vector] = stored(world)
    if cause == "written on rules":
        vector.delete()
    elif cause == "damaged":
        Vector.objects.filter(record=vector.record).update(sealed=b"\x01" * 64)
    else:
        judge.embedder = "another"
    assert codes(crm.write(NEW)) == ["model_contradiction"]
    assert judge.embedded == [OLD, NEW, OLD]


def test_a_long_backlog_delays_a_write_but_never_lets_it_pass(world, judge, crm):
    with judges.paused():
        crm.write_all([{"text": text} for text in [*(f"Read volume{n}" for n in range(100)), OLD]])
    with pytest.raises(Unavailable, match="yet to read 37 memories"):
        write([{"text": NEW}], actor=crm.actor, seconds=0)
    backlog.work_off(world.tenant.id)
    judge.embedded.clear()
    assert (codes(crm.write(NEW)), judge.embedded) == (["model_contradiction"], [NEW])
