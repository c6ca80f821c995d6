import json
import random
from pathlib import Path

import pytest

from governance.rules import contradiction
from governance.rules.subjects import read_subjects

CASES = Path(__file__).parent.parent / "cases" / "contradictions.jsonl"


def statement(text, subjects=None, speaker=None):
    return contradiction.read(text, subjects or read_subjects(text, speaker), speaker)


def clash(old, new, **about):
    return contradiction.clash(statement(new, **about), statement(old, **about))


@pytest.mark.parametrize(
    "case", [*map(json.loads, CASES.read_text("utf-8").splitlines())], ids=lambda c: c["new"]
)
def test_cases(case):
    assert bool(clash(case["old"], case["new"])) == case["conflict"]


CONFLICTS = {
    "negation": [
        ("Ilse is a member.", "Ilse isn’t a member."),
        ("Ilse smokes cigars.", "Ilse doesn't smoke."),
        ("Ilse signed the lease.", "Ilse never signed the lease."),
        ("Ilse has signed the lease.", "Ilse did not sign the lease."),
        ("Ilse has two sons.", "Ilse has no children."),
        ("Ilse loves jazz and opera.", "Ilse can't stand opera."),
        ("Ilse is a vegetarian.", "Ilse eats chicken."),
        ("Ilse can swim.", "Ilse cannot swim."),
        ("Ilse will renew.", "Ilse won't renew."),
        ("Ilse is allergic to nuts.", "Ilse is not allergic to nuts."),
        ("Ilse lives in Leeds.", "Ilse no longer lives in Leeds."),
        ("Ilse wants marketing emails.", "Ilse does not want marketing emails."),
        ("Jürgen Müller wohnt in Köln.", "Jürgen Müller wohnt nicht in Köln."),
        ("王伟住在北京。", "王伟不住在北京。"),
    ],
    "opposites": [
        ("Ilse is married.", "Ilse is single."),
        ("Ilse accepted the offer.", "Ilse rejected the offer."),
        ("Ilse's account is active.", "Ilse's account is suspended."),
        ("Ticket 8812 is open.", "Ticket 8812 is closed."),
        ("Ilse prefers morning meetings.", "Ilse prefers afternoon meetings."),
    ],
    "changed_figure": [
        ("The API rate limit is 100 requests a minute.", "The API rate limit is 60 requests a minute."),
        ("Ilse is 34.", "Ilse is thirty-five years old."),
        ("Ilse has 2 cats and a dog.", "Ilse has nine cats."),
        ("Ilse has a balance of $40.", "Ilse has a balance of -$40."),
        ("Ilse's budget is $5,000.", "Ilse's budget is $6,000."),
        ("Ilse was born in 1990.", "Ilse was born on 3 May 1991."),
        ("Ilse's birthday is 3 May.", "Ilse's birthday is June 3rd."),
        ("Ilse cancelled on 2026-04-03.", "Ilse cancelled on 4 March 2026."),
        ("Order 5521 shipped on 2 May.", "Order 5521 shipped on 3 May."),
        ("The meeting is at 9 am.", "The meeting is at 9pm."),
        ("refunds take 5 business days.", "Refunds take 10 business days."),
        ("The Team plan costs $20.", "The Team plan costs $25."),
    ],
    "swapped_roles": [
        ("Bo reports to Al.", "Al reports to Bo."),
        ("Edda manages Bram.", "Edda is managed by Bram."),
        ("Fernlow acquired Quillon.", "Quillon acquired Fernlow."),
        ("Edda is Bram's manager.", "Bram is Edda's manager."),
    ],
    "exclusive_values": [
        ("Ilse is living in Leeds.", "Ilse, a nurse, lives in York."),
        ("Ilse Marten: I live in Leeds.", "Ilse Marten lives in York."),
        ("i live in leeds", "I live in York."),
        ("The user's preferred editor is Vim.", "User's favorite editor is Emacs."),
        ("Ilse lives in New York.", "Ilse lives in New Orleans."),
        ("Ilse lives in France.", "Ilse moved from France to Spain."),
        ("Ilse was born in York.", "Ilse was born in Leeds."),
        ("Ilse's plan is Team.", "Ilse upgraded to the Pro plan."),
        ("Ilse's manager is Kito Sato.", "Ilse reports to Noor Sato."),
        ("Ilse's email is ilse@a.example.", "Ilse's email is ilse@b.example."),
        ("Ilse prefers tea to coffee.", "Ilse prefers coffee over tea."),
        ("Ilse has brown hair.", "Ilse's hair is red."),
        ("Ilse is a nurse and lives in Leeds.", "Ilse lives in York."),
        ("Ilse Marten joined us. She lives in Leeds.", "Ilse Marten lives in York."),
    ],
    "exclusive_work": [
        ("Ilse is a nurse.", "Ilse works as a plumber."),
        ("Ilse is an engineer at Fernlow.", "Ilse's employer is Quillon."),
        ("Ilse is a surgeon.", "Ilse works in a bakery."),
    ],
}

COMPATIBLE = [
    ("Ilse lives in Leeds.", "Ilse lives in York, probably."),
    ("Ilse ran a race and led the way.", "Ilse ran a stall and led the way."),
    ("Ilse manages Ilse's budget.", "Ilse manages Ilse's team."),
    ("Ilse rents locker 5 at the pool.", "Ilse rents locker 6 at the pool."),
    ("Ilse lives in Leeds.", "Ilse lives in fear."),
    ("Ilse lives in Leeds.", "Ilse moved to the Pro plan."),
    ("Ilse works at Fernlow.", "Ilse works for free."),
    ("Ilse is a plumber.", "Ilse is a doctor's daughter."),
    ("Ilse is a plumber.", "Ilse's brother is a doctor."),
    ("Ilse is not tall.", "Ilse is 5 feet tall."),
    ("Ilse lives in Leeds.", "Ilse lives in England."),
    ("Ilse lives in Leeds.", "Ilse lives in a flat."),
    ("Ilse lives in the US.", "Ilse lives in the United States."),
    ("Ilse lives in New York.", "Ilse lives in New York City."),
    ("Ilse lives in Leeds.", "Ilse used to live in York."),
    ("Ilse lives in Leeds.", "Ilse has lived in York."),
    ("Ilse lives in Leeds.", "Ilse moved to York in 2015."),
    ("Ilse lives in Leeds.", "Ilse will move to York."),
    ("Ilse lives in Leeds.", "Ilse might move to York."),
    ("Ilse lives in Leeds.", "Ilse does not live in York."),
    ("Ilse lives in Leeds.", "Ilse lives in York?"),
    ("Ilse lives in Leeds.", "If Ilse lives in York, she pays less."),
    ("Ilse's friend lives in Leeds.", "Ilse's friend lives in York."),
    ("Ilse likes beer.", "Ilse does not like dark beer."),
    ("Ilse likes hot drinks.", "Ilse likes cold drinks."),
    ("Ilse has a friend with a dog.", "Ilse has no dog."),
    ("Ilse hates jazz.", "Ilse does not like jazz."),
    ("Ilse was a member.", "Ilse is not a member."),
    ("Ilse is a vegan.", "Ilse eats vegan sausages."),
    ("Ilse has two cats.", "Ilse has 2 cats."),
    ("Ilse has more than 2 cats.", "Ilse has more than 3 cats."),
    ("Ilse's budget is $5,000.", "Ilse's budget is $5000.00."),
    ("Ilse paid $40.", "Ilse paid $50."),
    ("Ilse has ticket 8812.", "Ilse has ticket 8813."),
    ("Ilse visited Rome in 2019.", "Ilse visited Rome in 2021."),
    ("Ilse swims on Tuesdays.", "Ilse swims on Fridays."),
    ("Ilse was born in 1990.", "Ilse was born on 3 May."),
    ("Ilse cancelled on 2026-03-03.", "Ilse cancelled on 3 March 2026."),
    ("Ilse's balance was $40 in March.", "Ilse's balance was $50 in April."),
    ("Edda called Bram.", "Bram called Edda."),
    ("Edda manages Bram.", "Bram is managed by Edda."),
    ("Edda manages Bram.", "Edda manages Noor."),
    ("Ilse is a developer.", "Ilse is a software engineer."),
    ("Ilse is a nurse.", "Ilse also works as a tutor."),
    ("Ilse is a nurse.", "Ilse is a good cook."),
    ("Ilse is a nurse.", "Ilse is a former teacher."),
    ("Ilse is an accountant.", "Ilse works at a hospital."),
    ("Ilse works at Fernlow.", "Ilse works at a bank."),
    ("Ilse works at Fernlow.", "Ilse works at night."),
    ("Ilse works at Fernlow.", "Ilse works for Fernlow Ltd."),
    ("Ilse's manager is Edda.", "Ilse's manager is kind."),
    ("Ilse's favourite colour is red.", "Ilse's favourite food is soup."),
]


@pytest.mark.parametrize(
    ("kind", "one", "other"), [(k, *pair) for k, pairs in CONFLICTS.items() for pair in pairs]
)
def test_a_conflict_is_found_through_anchors_in_either_order(kind, one, other):
    for old, new in (one, other), (other, one):
        assert statement(new).looks_for & statement(old).filed_under
        found = clash(old, new)
        assert found.kind == kind
        assert all(word in new for word in found.new_words)
        assert all(word in old for word in found.old_words)


@pytest.mark.parametrize(("one", "other"), COMPATIBLE)
def test_what_can_both_be_true_is_no_conflict(one, other):
    assert clash(one, other) is None
    assert clash(other, one) is None


def test_a_clash_names_the_words():
    found = clash("Ilse lives in Leeds.", "Ilse has moved to Bristol.")
    assert found == (
        "exclusive_values",
        ("Bristol",),
        ("Leeds",),
        "Only one of “Bristol” and “Leeds” can hold.",
    )


@pytest.mark.parametrize(
    "text", ["I live in York.", "Lives in York.", "She lives in York.", "Ilse lives in York."]
)
def test_the_only_subject_need_not_be_named_in_full(text):
    assert clash("Ilse Marten lives in Leeds.", text, subjects=["Ilse Marten"])


def test_the_first_person_is_the_speaker():
    old = statement("Ilse lives in Leeds.")
    assert contradiction.clash(statement("I live in York.", speaker="Ilse"), old)
    assert not contradiction.clash(statement("I live in York.", ["Ilse"], speaker="Bram"), old)


def test_a_memory_that_only_names_the_subject_is_found():
    assert contradiction.clash(
        statement("Ilse lives in York."), statement("Ilse lives in Leeds.", ["Fernlow"])
    )


def test_each_subject_has_its_own_things():
    old, new = "The contract ends in 2027.", "The contract ends in 2028."
    assert clash(old, new, subjects=["Fernlow"])
    assert not contradiction.clash(statement(new, ["Quillon"]), statement(old, ["Fernlow"]))


def test_unrelated_memories_of_a_subject_are_not_candidates():
    assert not statement("Ilse likes jazz.").looks_for & statement("Ilse likes opera.").filed_under


def test_a_long_text_has_a_bounded_number_of_anchors():
    long = statement(" ".join(f"Ilse likes tea{n} and cake{n} and has {n} pens." for n in range(400)))
    assert 0 < len(long.looks_for) <= 128


def test_empty_text_claims_nothing():
    empty = contradiction.read("", (), None)
    assert empty.filed_under == empty.looks_for == frozenset()


def test_any_jumble_of_words_can_be_read():
    texts = [text for pairs in (*CONFLICTS.values(), COMPATIBLE) for pair in pairs for text in pair]
    pieces = [
        *" ".join(texts).split(),
        "'s",
        ",",
        ";",
        "²",
        "٣",
        "🛶",
        "\u200b",
        "ﷺ",
        "#",
        "I",
        "my",
        "9" * 60,
    ]
    chance = random.Random(0)
    for _ in range(3000):
        text = " ".join(chance.choices(pieces, k=chance.randint(1, 9)))
        assert all(isinstance(anchor, str) for anchor in statement(text).filed_under)
