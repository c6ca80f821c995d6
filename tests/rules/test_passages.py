from hypothesis import given
from hypothesis import strategies as st

from governance.rules import passages

TEXTS = st.lists(
    st.sampled_from(["Tea.", "1.", "\n", "word", "x" * 300, "住在北京。", " "]), max_size=80
).map(" ".join)


@given(TEXTS | st.text(), st.integers(1, 300))
def test_pieces_are_bounded_in_number_and_leave_no_letter_out(text, at_most):
    for cut in (passages.spans, passages.sentences):
        spans = cut(text, at_most)
        covered = {at for start, end in spans for at in range(start, end)}
        assert 1 <= len(spans) <= at_most
        assert covered >= {at for at, character in enumerate(text) if character.isalpha()}


def test_a_passage_has_the_sentences_on_both_sides_of_the_best_one():
    said = [(start, start + 10) for start in range(0, 100, 10)]
    assert passages.around(said, [5, 6, 0], size=30, count=2) == [(40, 70), (0, 30)]


def test_names_are_left_out_unless_nothing_else_is_said():
    assert passages.without_names("Noor Sato's cat likes Noor.", ["Noor Sato"]) == "cat likes"
    assert passages.without_names("Noor", ["Noor Sato"]) == "Noor"
