import csv
import io

import pytest
from django.urls import reverse

from governance.models import Memory
from governance.queries import ledger

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1+1", "\r=1+1", "  =1+1", "＝1+1"]


def rows(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("name", ["audit-csv", "deletions-csv"])
def test_reasons_stay_text_in_a_spreadsheet(crm, boss, name):
    plain = ['a "b", c\n=1+1', "期限切れ"]
    for n, reason in enumerate(FORMULAS + plain):
        crm.post(f"/memories/{crm.admit(f'Bin {n} is empty.')}/delete", reason=reason).raise_for_status()
    found = rows(boss.get(reverse(name), {"type": "deleted"}))
    assert [row["reason"] for row in found] == [f"'{each}" for each in FORMULAS] + plain


def test_the_csv_streams_the_whole_log_in_order(world, crm, boss):
    crm.write_all([{"text": f"Crate {n} is full.", "subjects": [f"Crate {n}"]} for n in range(520)])
    response = boss.get(reverse("audit-csv"))
    assert response.streaming
    size = ledger.head(actor=world.operator).size
    assert [int(row["seq"]) for row in rows(response)] == list(range(1, size + 1))


def test_the_deletions_audit_says_who_and_why(scene, boss):
    found = {row["type"]: row for row in rows(boss.get(reverse("deletions-csv")))}
    assert (found["deleted"]["actor"], found["deleted"]["reason"].strip()) == ("crm", "Over")
    assert found["erased"]["reason"].strip() == "Left"
    assert "admitted" not in found


def test_filters_narrow_the_log(scene, boss):
    def types(**query):
        return [event.type for event, *_ in boss.get(reverse("audit"), query).context["rows"]]

    assert types(key="hobby", source="chat") == ["rejected", "quarantined"]
    assert types(actor="crm", type="deleted") == ["deleted"]
    assert types(until="2020-01-01T00:00") == []


@pytest.mark.parametrize(
    "query", [{"since": "soon"}, {"until": "0001-01-01T00:00+14:00"}, {"type": "none"}, {"cursor": "x"}]
)
def test_a_bad_filter_is_an_error_and_not_the_whole_log(boss, query):
    response = boss.get(reverse("audit"), query)
    assert response.status_code == 422
    assert "Tenant created</span>" not in response.text


def test_the_log_names_a_memory_by_its_text_and_a_damaged_one_by_its_id(crm, boss):
    uid = crm.admit("The gate is red.")
    assert "The gate is red." in boss.get(reverse("audit")).text
    rows = Memory.objects.filter(uid=uid)
    sealed = bytes(rows.get().sealed)
    rows.update(sealed=sealed[:-1] + bytes([sealed[-1] ^ 1]))
    page = boss.get(reverse("audit"))
    rows.update(sealed=sealed)
    assert (page.status_code, f">{uid}</a>" in page.text) == (200, True)
