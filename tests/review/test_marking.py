import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from review import marking


def changed(old, new):
    removed, added = marking.differences(old, new)
    return [old[a:b] for a, b in removed], [new[a:b] for a, b in added]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Ada lives in Oslo.", "Ada lives in New York.", (["Oslo"], ["New York"])),
        ("Ada is vegan.", "Ada is not vegan.", ([], ["not"])),
        ("It costs 1,200.50 now", "It costs 1,200.75 now", (["1,200.50"], ["1,200.75"])),
        ("田中は東京に住む", "田中は大阪に住む", (["東京"], ["大阪"])),
        ("Pay Ada", "Pay Аda", (["Ada"], ["Аda"])),
        ("go go", "go go go", ([], ["go"])),
        ("Same.", "Same.", ([], [])),
    ],
)
def test_the_diff_marks_whole_words(old, new, expected):
    assert changed(old, new) == expected


def test_a_small_change_in_a_long_text_stays_small():
    padding = "word " * 1500
    assert changed(f"{padding}red {padding}", f"{padding}blue {padding}") == (["red"], ["blue"])


@pytest.mark.parametrize("character", "\u200b\u202e\u00a0\u00ad\x1b\u3164\U000e0041\ufe0f\r")
def test_invisible_characters_are_named_and_gone(character):
    shown = marking.visible(f"a{character}b")
    assert f"U+{ord(character):04X}" in shown
    assert character not in shown


@pytest.mark.parametrize("text", ["👩‍👩‍👧 ❤️ 👍🏽", "one\r\ntwo\tthree", "東京\u3000大阪"])
def test_ordinary_text_is_left_alone(text):
    assert marking.visible(text) == text


def test_a_word_is_found_whole_before_it_is_found_inside_another():
    assert marking.occurrences("Joanna met ANN", ["ann", ""]) == [(11, 14)]


@given(st.text("<>&\"'ab ", max_size=20), st.lists(st.tuples(st.integers(0, 20), st.integers(0, 5))))
def test_marking_adds_marks_and_changes_nothing_else(text, stretches):
    spans = [(start, start + length) for start, length in stretches]
    bare = re.sub(
        r'<mark class="[a-z ]+">|</mark>', "", marking.marked(text, hit=spans[::2], fault=spans[1::2])
    )
    assert "<" not in bare
    assert html.unescape(bare) == text


CLAUSES = " ".join(f"Clause {n} covers the usual wear of parts." for n in range(300))


def test_changes_far_apart_in_a_long_text_are_marked_alone():
    new = CLAUSES.replace("Clause 3 covers", "Clause 3 waives").replace("280 covers the", "280 covers no")
    assert changed(CLAUSES, new) == (["covers", "the"], ["waives", "no"])


@pytest.mark.parametrize("text", [CLAUSES, "長" * 2000, "<b>" * 700])
def test_folding_loses_no_text(text):
    shown = marking.marked(text, fold=True, added=[(1000, 1004)])
    assert shown.count("unchanged characters") == 2
    assert html.unescape(re.sub("<button.*?</button>|<[^>]+>", "", shown)) == text


@pytest.mark.parametrize("text", ["20\u00a0000", "a\u200cb", "one\r\ntwo", "written [U+00A0]"])
def test_a_rewrite_that_is_left_alone_comes_back_as_it_was(text):
    assert marking.as_typed(marking.spelled_out(text).replace("\n", "\r\n")) == text
