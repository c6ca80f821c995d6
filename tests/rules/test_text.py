import pytest

from governance.rules.text import erasure_terms, filed_terms, readings, sentences, terms, words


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


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("C#, C++ or C.", "c# c++ or c"),
        ("O- and AB+, pre- and post-op", "o- and ab+ pre and post op"),
        ("Python 3.10. 2 more", "python 3.10 2 more"),
        ("INV-2041: $5,000 at 9:30", "inv-2041 5,000 at 9:30"),
        ("1,2,3 Kowal-Nowak", "1 2 3 kowal nowak"),
    ],
)
def test_what_is_one_word(written, read):
    assert words(written) == read.split()


@pytest.mark.parametrize(
    ("asked", "text", "found"),
    [
        ("2041", "INV-2041", True),
        ("ticket-8812", "ticket 8812", True),
        ("5000", "$5,000", True),
        ("INV-2041", "INV-2042 and 2041", False),
        ("10", "3.10", False),
        ("C", "C#", False),
    ],
)
def test_what_a_text_is_found_by(asked, text, found):
    assert filed_terms(text).issuperset(terms(asked)) == found


@pytest.mark.parametrize(
    ("name", "text"),
    [("Kowal", "Kowal-Nowak"), ("Anna Kowal", "anna.kowal@x.example"), ("Li", "Li+"), ("R2", "R2.5-D2")],
)
def test_a_names_terms_are_among_those_of_a_text_that_holds_it(name, text):
    assert set() < set(erasure_terms(name)) <= set(erasure_terms(text))
