"""The numbers are published test numbers, or python-stdnum's own examples."""

import random

import pytest

from governance.rules.tripwires import find_personal_data
from tests.support.api import codes

CARD = "4111 1111 1111 1111"


@pytest.mark.parametrize(
    "marked",
    [
        f"Pays with [{CARD}].",
        "[5555-5555-5555-4444] 12/27",
        "Use [378282246310005], please",
        "card_number=[4012888888881881]",
        "Ｐａｙ [４１１１ １１１１ １１１１ １１１１]",
        "Pay [4111\u00a01111\u200b 1111 1111]",
        "On day 120 [4111111111111111] was charged",
        "Salary goes to [GB82 WEST 1234 5698 7654 32] from May",
        "iban:[de89370400440532013000]",
        "Routing number [111000025]",
        "Filed under [536-90-4399].",
        "Her SSN is [536904399]",
        "NHS number [943 476 5919]",
        "CPF [390.533.447-05]",
        "Su DNI es [54362315K]",
        "PESEL: [44051401359]",
        "Aadhaar [2341 2341 2346]",
        "身份证[360426199101010071]",
    ],
)
def test_it_finds(marked):
    text = marked.replace("[", "").replace("]", "")
    found = find_personal_data(text)
    assert (found.start, found.end) == (marked.index("["), marked.index("]") - 1)


@pytest.mark.parametrize(
    "text",
    [
        "Pays with 4111 1111 1111 1112.",
        "GB82 WEST 1234 5698 7654 33",
        "The card ends in 1111.",
        "Order number 4111111111111111",
        "pi is not 3.4111111111111111",
        "https://example.com/p/4111111111111111",
        "Call 536 904 399 or 943 476 5919",
        "Part A-536-90-4399",
    ],
)
def test_it_passes(text):
    assert find_personal_data(text) is None


@pytest.mark.parametrize(
    "shape",
    [
        "+49 ### ########",
        "+86 1## #### ####",
        "(###) ###-####",
        "17###########",
        "17##############",
        "INV-####-######",
        "978-#-##-######-#",
        "########-####-####-####-############",
        "#########",
    ],
)
def test_ordinary_numbers_never_trip_it(shape):
    draw = random.Random(0)
    for _ in range(200):
        number = "".join(str(draw.randrange(10)) if each == "#" else each for each in shape)
        assert find_personal_data(f"Noted {number} today.") is None, number


def test_the_policy_admits_holds_or_refuses(world, crm, admin):
    crm.admit(f"Pays with {CARD}", scope="off")
    world.set_policy(personal_data="hold")
    held = crm.write(f"Pays with {CARD}", scope="hold")
    assert (held["outcome"], codes(held)) == ("quarantined", ["personal_data"])
    assert crm.post("/documents", text=CARD).status_code == 201
    world.set_policy(personal_data="refuse")
    for write in (
        {"text": CARD},
        {"text": "536904399", "key": "ssn"},
        {"text": "Tea", "metadata": {"ssn": 536904399}},
    ):
        refused = crm.write(**write, scope="refuse")
        assert (refused["outcome"], codes(refused)) == ("refused", ["personal_data"])
    assert admin.items("/memories", scope="refuse", status="any") == []
    assert crm.post("/documents", text=CARD).json()["code"] == "personal_data"
    crm.admit("Likes tea", scope="refuse")
