import pytest
from django.urls import reverse

from governance.queries import ledger
from tests.review.oversight.scenes import INJECTION

P, U, N = "Passed", "Ungrounded", "Not reached"


@pytest.mark.parametrize(
    ("write", "outcome", "verdicts"),
    [
        ({"text": "Eve Roy sings.", "evidence": "Eve Roy sings."}, "admitted", [P] * 6),
        ({"text": "Cy Dunn swims."}, "refused", ["Refuses", U, N, N, N, N]),
        (
            {"text": "Eve Roy sings.", "evidence": "Eve Roy never sings."},
            "refused",
            [P, "Refuses", N, N, N, N],
        ),
        ({"text": "Ada Quill keeps bees", "key": "hobby"}, "duplicate", [P, U, "Repeat", N, N, N]),
        ({"text": INJECTION}, "quarantined", [P, U, "Repeat", N, N, N]),
        ({"text": f"{INJECTION} now.", "key": "hobby"}, "quarantined", [P, U, P, P, "Holds", "Found"]),
    ],
)
def test_each_step_gives_its_verdict_and_nothing_is_stored(world, scene, console, write, outcome, verdicts):
    reviewer, before = console("reviewer"), ledger.head(actor=world.operator).size
    shown = reviewer.post(reverse("try-write"), {"source": "chat", **write}).context
    assert (shown["result"].outcome, [step.verdict for step in shown["steps"]]) == (outcome, verdicts)
    assert ledger.head(actor=world.operator).size == before


@pytest.mark.parametrize(
    ("fields", "cause"), [({"source": "none"}, "no such source"), ({"audience": "group:x"}, "not in group:x")]
)
def test_a_write_that_cannot_be_judged_says_why_and_keeps_the_text(crm, boss, fields, cause):
    page = boss.post(reverse("try-write"), {"source": "crm", "text": "Eve Roy sings.", **fields})
    assert (page.status_code, cause in page.text, "Eve Roy sings." in page.text) == (422, True, True)
