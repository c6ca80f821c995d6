"""Every value here was computed by release 1, whose stores hold such hashes. None may be updated."""

import json
from hashlib import sha256

import pytest

from governance.models import Tenant
from governance.proofs.sealing import Hasher
from governance.queries import markers
from governance.rules import frozen, names
from governance.storage import tenants
from governance.transfer import importer
from governance.transfer.rows import Draft


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Anna Kowal-Nowak", ["anna kowal nowak"]),
        ("anna.kowal@example.com", ["anna kowal example com"]),
        ("Dr. Seán O’Neill", ["dr sean o neill"]),
        ("C# and C++ 3.10, INV-2041, O-", ["c and c 3 10 inv 2041 o"]),
        ("Łukasz Großmann", ["lukasz grossmann"]),
        ("Jose\u0301 A\u0301l\u200bvarez", ["jose alvarez"]),
        ("王伟 김민수", ["王 伟 김 민 수"]),
        ("Σωκράτης Пётр", ["σωκρατησ петр"]),
        ("Ａｎｎ 2² 🙂", ["ann 22 🙂"]),
        (
            "annaKowal77 &amp; Noor%20Sato<br>",
            ["annakowal77 amp noor 20sato br", "anna kowal 77 noor sato"],
        ),
    ],
)
def test_words(written: str, read: list[str]) -> None:
    assert [" ".join(frozen.words(each)) for each in frozen.readings(written)] == read
    assert " ".join(token.word for token in frozen.tokens(written)) == names.key(written) == read[0]


def test_every_latin_greek_and_cyrillic_letter() -> None:
    """A new version of a library could move these as well."""
    blocks = (0x20, 0x250), (0x391, 0x3A2), (0x3A3, 0x460), (0x1E00, 0x1F00), (0x2000, 0x2065)
    sample = " ".join(f"{chr(code)}a{chr(code)}" for block in blocks for code in range(*block))
    read = json.dumps([frozen.words(sample), frozen.normalise(sample)]).encode()
    assert sha256(read).hexdigest() == "531ba0904ef1e99b4cd6c2c098329bac4cf80f440c911b68eb42e5364c2ba07c"


@pytest.fixture
def fixed_key(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(tenants, "marker_hasher", lambda _: Hasher(bytes(range(32))))


@pytest.mark.usefixtures("fixed_key")
@pytest.mark.parametrize(
    ("name", "digests"),
    [
        ("Ann", {7575968629321568934}),
        ("王伟", {6123436979736662061}),
        ("Anna Kowal", {6226254100330238728, 7297429262025550861, 6959803816006669185}),
        (
            "Dr. Seán O’Neill",
            {
                4958590308507372164,
                8753412851281353867,
                2455767361975864365,
                5644072898222949775,
                745000451468709119,
                2772830304458506752,
                3444973983800572769,
            },
        ),
    ],
)
def test_a_name_still_finds_the_markers_it_left(name: str, digests: set[int]) -> None:
    assert digests <= markers.digests(Tenant(), names.forms(name)).keys()


@pytest.mark.usefixtures("fixed_key")
def test_scope_digests() -> None:
    assert list(markers.digests(Tenant(), [markers.WHOLE_SCOPE])) == [5537308048056957275]
    assert tenants.scope_digest(Tenant(), "Customer-7") == 8414956677293424139


def test_import_ids() -> None:
    fields = {"text": "Uses C# 3.10, at Café Øst.", "subjects": ["Anna Kowal-Nowak", "C#"]}
    identity = importer._identity(Draft(fields), fields)
    assert identity == "8fb4f259b0a84d7b74c69b1e80307c3f5656210f481d4734470e1db10cfb0dab"
