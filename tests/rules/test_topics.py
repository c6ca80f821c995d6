import pytest

from governance.rules import topics


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Noor Sato never cooks.", "I never cooks."),
        ("NOOR’s brother visits Noor Sato, and Sato's aunt.", "my brother visits I, and my aunt."),
        ("The Noordam's captain sails.", "The Noordam's captain sails."),
        ("", ""),
    ],
)
def test_subjects_are_left_out_of_a_topic(text, expected):
    assert topics.without_names(text, ["Noor Sato"]) == expected


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("Noor loves dogs.", False),
        ("Noor is a nurse.", False),
        ("Noor hates tacos.", True),
        ("I don't.", True),
    ],
)
def test_only_a_denial_opposes_a_taste(other, expected):
    taste = "Noor likes tacos."
    assert topics.can_oppose(taste, other) == topics.can_oppose(other, taste) == expected


def test_two_facts_can_oppose():
    assert topics.can_oppose("Noor is a nurse.", "Noor flies planes.")
