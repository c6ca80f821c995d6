"""Versions of sentencex split differently, so only the index, which is then rebuilt, may depend on one."""

from importlib.metadata import version

import pytest
import sentencex

from governance.actions import reindex
from governance.queries.verify import verify_tenant
from governance.storage import terms

CAT = "Noor Sato has a cat."


@pytest.mark.parametrize(
    "split", [lambda _, line: [line], lambda _, line: line.split()], ids=["less", "more"]
)
def test_a_document_verifies_under_another_splitter(world, crm, monkeypatch, split):
    document = crm.post("/documents", text=f"We met Dr. Ito. {CAT} It rained.").json()["id"]
    memory = crm.admit(CAT, evidence=CAT, document=document)
    before = crm.get(f"/memories/{memory}").json()["receipt"]
    monkeypatch.setattr(sentencex, "segment", split)
    verify_tenant(world.tenant)
    assert crm.get(f"/memories/{memory}").json()["receipt"] == before
    assert crm.post("/receipts/verify").json() == {"checked": 1, "failed": []}
    assert f"sentences={version('sentencex')}" in terms.VERSION  # so the next start does this:
    reindex.rebuild_tenant(world.tenant)
    verify_tenant(world.tenant, deep=True)
