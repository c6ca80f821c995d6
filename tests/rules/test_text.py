import pytest

from governance.rules.text import readings, sentences


@pytest.mark.parametrize(
    "pieces",
    [
        ["We saw Ms. Sato. ", "She left."],
        ["Mx. Lee came with Sra. Ruiz."],
        ["MS. MARTEN IS AWAY."],
        ["It took 5 ms. ", "Noor was glad."],
        ["She has MS. ", "Noor knows."],
        ["He lives on Elm Dr. ", "She does not."],
    ],
)
def test_a_title_stays_with_its_name(pieces):
    assert sentences("".join(pieces)) == pieces


@pytest.mark.parametrize(
    ("written", "decoded"),
    [
        ("Zo%C3%AB+Zo&euml;", "Zoë+Zoë"),
        ("a%00b", "a b"),
        ("&#xd800;", "\ufffd"),
        (f"a&#{'9' * 5000}b", "a b"),
    ],
    ids=["escapes", "nul", "surrogate", "endless"],
)
def test_a_decoded_reading_is_storable_text(written, decoded):
    assert readings(written) == [written, decoded]
