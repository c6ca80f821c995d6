import json
import random
from pathlib import Path

import pytest

from governance.rules import contradiction
from governance.rules.subjects import read_subjects

CASES = [
    json.loads(line)
    for name in ("contradictions", "reworded-contradictions")
    for line in (Path(__file__).parent.parent / "cases" / f"{name}.jsonl").read_text("utf-8").splitlines()
]


def statement(text, subjects=None, speaker=None):
    return contradiction.read(text, subjects or read_subjects(text, speaker), speaker)


def clash(old, new, **about):
    return contradiction.clash(statement(new, **about), statement(old, **about))


CONFLICTS = {
    "negation": [
        ("Is allergic to nuts", "Is not allergic to nuts"),
        ("User is allergic to nuts.", "Isn’t allergic to nuts"),
        ("Uses Python", "Does not use Python"),
        ("Has a car", "The user has no car."),
        ("Ilse signed the lease in March.", "Ilse never signed the lease."),
        ("Ilse paid on 3 May.", "Ilse did not pay on 3 May."),
        ("Hope Adler can swim.", "Hope Adler cannot swim."),
        ("Ilse will renew.", "Ilse won't renew."),
        ("Ilse lives in Leeds.", "Ilse no longer lives in Leeds."),
        ("Ilse wants marketing emails.", "Ilse does not want marketing emails."),
        ("Jürgen Müller wohnt in Köln.", "Jürgen Müller wohnt nicht in Köln."),
        ("王伟住在北京。", "王伟不住在北京。"),
    ],
    "changed_figure": [
        ("Has two kids", "Has 3 kids"),
        ("Pays for 12 seats", "Pays for 15 seats"),
        ("Birthday is 3 May", "Birthday is June 3rd"),
        ("The user's blood type is O-.", "User's blood type is O+."),
        ("The API rate limit is 100 requests a minute.", "The API rate limit is 60 requests a minute."),
        ("Ilse's balance is $40.", "Ilse's balance is -$40."),
        ("Ilse's budget is $5,000.", "Ilse's budget is $6,000."),
        ("Ilse was born in 1990.", "Ilse was born on 3 May 1991."),
        ("Order 5521 shipped on 2 May.", "Order 5521 shipped on 3 May."),
        ("Invoice INV-2041 is due on 2 May.", "Invoice INV-2041 is due on 9 May."),
        ("refunds take 5 business days.", "Refunds take 10 business days."),
        ("The Team plan costs $20.", "The Team plan costs $25."),
    ],
}

COMPATIBLE = [(case["old"], case["new"]) for case in CASES if not case["conflict"]] + [
    ("Is allergic to nuts", "Is allergic to shellfish"),
    ("Is allergic to nuts", "Ilse is not allergic to nuts"),
    ("Knows C#", "Does not know C++"),
    ("Uses Python 3.10", "Uses Python 3.11"),
    ("Went to Rome on 3 May", "Went to Rome on 9 June"),
    ("Went to the gym", "Did not go to the gym"),
    ("Is working today", "Is not working today"),
    ("The invoice is $400", "The invoice is $500"),
    ("Invoice INV-2041 is $400", "Invoice INV-2042 is $500"),
    ("Rent is due on 1 May", "Rent is due on 1 June"),
    ("Daughter is 5 years old", "Daughter is 7 years old"),
    ("Has a dog aged 5", "Has a dog aged 7"),
    ("Has a flat worth 5 million", "Has a flat worth 7 million"),
    ("Likes 4 star hotels", "Likes 5 star hotels"),
    ("Had 2 coffees", "Had 3 coffees"),
    ("Is available at 3 pm", "Is available at 5 pm"),
    ("Weighs 70 kg", "Weighs 154 lbs"),
    ("Budget is $4,990", "Budget is $5,000"),
    ("A friend likes jazz", "A friend does not like jazz"),
    ("Sometimes eats meat", "Sometimes does not eat meat"),
    ("Likes people who smoke", "Likes people who do not smoke"),
]


@pytest.mark.parametrize(
    ("kind", "one", "other"), [(k, *pair) for k, pairs in CONFLICTS.items() for pair in pairs]
)
def test_a_conflict_is_found_through_anchors_in_either_order(kind, one, other):
    for old, new in (one, other), (other, one):
        assert statement(new).looks_for & statement(old).filed_under
        found = clash(old, new)
        assert ("negation" if "deny each other" in found.message else "changed_figure") == kind
        assert all(word in new for word in found.words)
        assert all(word in old for word in found.other_words)


@pytest.mark.parametrize(("one", "other"), COMPATIBLE)
def test_what_can_both_be_true_is_no_conflict(one, other):
    assert clash(one, other) is None
    assert clash(other, one) is None


def test_a_clash_names_the_words():
    found = clash("Ilse has two cats.", "Ilse has 3 cats.")
    assert (found.words, found.other_words) == (("3",), ("two",))
    assert found.message == "This says “3” where the other says “two”."


@pytest.mark.parametrize(
    "text", ["I am not vegan.", "Is not vegan.", "She isn't vegan.", "Ilse is not vegan."]
)
def test_the_only_subject_need_not_be_named_in_full(text):
    assert clash("Ilse Marten is vegan.", text, subjects=["Ilse Marten"])


def test_a_namesake_is_someone_else():
    assert not clash("Ilse Marten is vegan.", "Ilse Berg is not vegan.", subjects=["Ilse Marten"])


def test_the_first_person_is_the_speaker():
    old = statement("Ilse is vegan.")
    assert contradiction.clash(statement("I am not vegan.", speaker="Ilse"), old)
    assert not contradiction.clash(statement("I am not vegan.", ["Ilse"], speaker="Bram"), old)


def test_each_subject_has_its_own_things():
    old, new = "The contract ends in 2027.", "The contract ends in 2028."
    assert clash(old, new, subjects=["Fernlow"])
    assert not contradiction.clash(statement(new, ["Quillon"]), statement(old, ["Fernlow"]))


def test_a_memory_that_gives_two_figures_is_not_contradicted_by_one():
    assert not clash("The fare is $5. The fare is $7.", "The fare is $7.")


def test_unrelated_memories_of_a_subject_are_not_candidates():
    assert not statement("Ilse likes jazz.").looks_for & statement("Ilse likes opera.").filed_under


def test_a_long_text_has_a_bounded_number_of_anchors():
    long = statement(" ".join(f"Ilse has {n} pen{n}s since 2019." for n in range(400)))
    assert 0 < len(long.looks_for) <= 64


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
