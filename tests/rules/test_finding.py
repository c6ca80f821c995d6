"""The rules by which a person is found, where a store adds nothing to the test."""

import pytest

from governance.rules import names, phones
from governance.rules.clues import Clues


@pytest.mark.parametrize(
    ("longer", "another"),
    [
        ("Ann Lee García", True),
        ("Ann Lee McDonald", True),
        ("MARY ANN LEE", True),
        ("Ann Lee PhD", False),
        ("CEO Ann Lee", False),
    ],
)
def test_letters_after_a_name_make_nobody_else(longer, another):
    assert names.is_another_party(longer, "Ann Lee") == another


def test_a_table_of_figures_gives_no_more_numbers_than_it_has_figures():
    assert list(phones.numbers("1 " * 5000)) == []
    assert len(list(phones.numbers(" ".join(str(10**7 + n) for n in range(500))))) == 500


def test_a_list_of_phone_numbers_is_read_line_by_line():
    listed = "\n".join(f"202 555 01{n}" for n in range(30, 50))
    assert names.Matcher(["+1 202-555-0143"]).without_names(listed).split("\n")[12:15] == [
        "202 555 0142",
        "[redacted]",
        "202 555 0144",
    ]


@pytest.mark.parametrize(
    "name", ["Mr", "王", "7", "🙂", "A B", "O'", "สมชาย ใจดี", "राम शर्मा", "Lee, ", "٠١٢٣٤٥٦٧٨٩"]
)
def test_any_name_finds_itself_and_survives_broken_escapes(name):
    assert names.Matcher([name]).names(name)
    assert Clues([name]).why([name]) is not None
    assert Clues([name]).why([r"\ud800 \xff \u12 +00 (0)"]) is None
