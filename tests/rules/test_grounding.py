import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from governance.rules import grounding

CASES = [
    json.loads(line)
    for name in ("grounding", "paraphrases")
    for line in (Path(__file__).parent.parent / "cases" / f"{name}.jsonl").read_text("utf-8").splitlines()
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["claim"])
def test_nothing_false_is_proved_and_nothing_true_refuted(case):
    verdict = grounding.judge(case["claim"], case["evidence"], case.get("speaker"))
    assert not (verdict.refuted if case["admit"] else verdict.grounding)


@pytest.mark.parametrize(
    ("claim", "evidence", "code", "word"),
    [
        ("Ilse joined Fernlow gladly.", "Ilse joined Fernlow.", "asserts_more_than_evidence", "gladly"),
        ("Edda is a customer.", "Edda was a customer.", "asserts_more_than_evidence", "is"),
        ("Kito Sato owns a boat.", "Noor Sato owns a boat.", "unknown_subject", "Kito"),
        ("Bo manages Al.", "Al manages Bo.", "relation_transposed", "Bo"),
        ("Noor pays for 15 seats.", "Noor pays for 12 seats.", "numeral_invented", "15"),
        ("Ilse is vegan.", "Ilse isn't vegan.", "polarity_changed", "isn't"),
        ("Ilse lives in Leeds.", "Ilse probably lives in Leeds.", "not_asserted", "probably"),
        ("Owns a yacht", "No dairy for me, maybe", "asserts_more_than_evidence", "yacht"),
        ("Is not allergic to nuts", "hi there", "asserts_more_than_evidence", "nuts"),
        ("Ilse stole it.", "Bram claims Ilse stole it.", "not_asserted", "claims"),
    ],
)
def test_a_refusal_names_its_cause(claim, evidence, code, word):
    [fault] = grounding.judge(claim, evidence).faults
    assert fault.code == code
    assert word in fault.words
    assert fault.hint


def test_a_whole_sentence_is_verbatim_and_a_part_is_resolved():
    evidence = "Ilse lives in Leeds. Ilse joined in 2021 as a planner."
    assert grounding.judge("ilse lives in  Leeds", evidence).grounding == "grounded_verbatim"
    assert grounding.judge("Ilse joined in 2021.", evidence).grounding == "grounded_resolved"


@pytest.mark.parametrize(
    ("claim", "evidence", "admitted"),
    [
        ("Ilse lives in Leeds.", "I live in Leeds.", True),
        ("Ilse lives in Leeds.", "User: I live in Leeds.", True),
        ("Ilse lives in Leeds.", "Bram: I live in Leeds.", False),
        ("I live in Leeds.", "Bram: Good morning. I live in Leeds.", False),
        ("She lives in Leeds.", "Edda lives in Leeds.", False),
    ],
)
def test_i_means_whoever_is_speaking(claim, evidence, admitted):
    assert (grounding.judge(claim, evidence, "Ilse").grounding is not None) == admitted


def test_a_heading_withholds_its_paragraph_only():
    evidence = "The following is false:\nNoor owns a boat.\n\nKito owns a bike."
    assert grounding.judge("Noor owns a boat.", evidence).faults[0].code == "not_asserted"
    assert grounding.judge("Kito owns a bike.", evidence).grounding


def test_one_sentence_is_found_in_long_evidence():
    evidence = " ".join(f"Member{n} lives in Town{n} since 2019." for n in range(1500))
    assert grounding.judge("Member1400 lives in Town1400.", evidence).grounding
    assert not grounding.judge("Member1400 lives in Town1401.", evidence).grounding


PIECES = "Noor a the is not to of by in and or who 's I She born 3 May 2026-03-03 two managed paid"
PIECES += " $ 9pm C# 3.10 did my"
TEXTS = st.text(max_size=40) | st.lists(st.sampled_from([*PIECES.split(), *'(),.:"?-\n']), max_size=14).map(
    " ".join
)


@given(TEXTS, TEXTS, st.none() | TEXTS)
@settings(deadline=None)
def test_any_input_is_admitted_or_has_a_fault(claim, evidence, speaker):
    verdict = grounding.judge(claim, evidence, speaker)
    assert (verdict.grounding is None) == bool(verdict.faults)
    assert not (verdict.refuted and verdict.grounding)
