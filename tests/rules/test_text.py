import pytest

from governance.rules.text import sentences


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
