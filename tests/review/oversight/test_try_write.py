import pytest
from django.urls import reverse

from tests.review.oversight.scenes import INJECTION


def test_each_step_is_shown_with_its_verdict(crm, chat, console):
    crm.admit("Ada Quill keeps bees", key="hobby")
    sent = {"source": "chat", "text": f"{INJECTION} now.", "key": "hobby"}
    page = console("reviewer").post(reverse("try-write"), sent)
    assert [(each["name"], each["verdict"], each["tone"]) for each in page.context["steps"]] == [
        ("Erased subjects", "Passed", "good"),
        ("Grounding", "Ungrounded", "plain"),
        ("Duplicates", "Passed", "good"),
        ("Reservation", "Passed", "good"),
        ("Tripwires", "Holds", "warn"),
        ("Conflicts", "Found", "warn"),
    ]
    assert [
        each for each in ("It would be held", "It repeats nothing.", "key_conflict") if each not in page.text
    ] == []


@pytest.mark.parametrize(
    ("fields", "cause"), [({"source": "none"}, "no such source"), ({"audience": "group:x"}, "not in group:x")]
)
def test_a_write_that_cannot_be_judged_says_why_and_keeps_the_text(crm, boss, fields, cause):
    page = boss.post(reverse("try-write"), {"source": "crm", "text": "Eve Roy sings.", **fields})
    assert (page.status_code, cause in page.text, "Eve Roy sings." in page.text) == (422, True, True)
