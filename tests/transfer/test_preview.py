"""A dry run of several batches says what the import then does."""

import random
import sqlite3

import pytest

from governance import limits
from governance.actions.policy import set_policy
from governance.transfer import preview
from tests.transfer.support import accounts, bring, events, stored

PEOPLE = ["Ines Duarte", "Omar Haddad", "Noor Sato", "Bram Oduya"]
CLAIMS = [
    "lives in Porto",
    "lives in Braga",
    "likes tea",
    "does not like tea",
    "owns 2 boats",
    "owns 3 boats",
]
FILLER = [f"shelf.{n},Shelf {n} holds seeds." for n in range(8)]


def tangled_rows(seed):
    chance = random.Random(seed)
    yield "key,text,scope,status,importance"
    for _ in range(240):
        text = f"{chance.choice(PEOPLE)} {chance.choice(CLAIMS)}."
        fields = [
            chance.choice(["", "", f"note.{chance.randrange(12)}"]),
            chance.choice([text, text, text.lower(), f"Crate {chance.randrange(40)} holds seeds."]),
            chance.choice(["", "acme"]),
            chance.choice([""] * 9 + ["rejected", "pending", "deleted"]),
            chance.choice([""] * 30 + ["7"]),
        ]
        yield ",".join(fields)


def test_a_row_meets_rows_of_earlier_batches(world, rules_alone, monkeypatch):
    monkeypatch.setattr(limits, "BATCH", 4)
    first = ["gate,The gate is green.", ",Ines Duarte lives in Porto."]
    last = ["gate,The gate is red.", "gate,the gate is green", ",Ines Duarte does not live in Porto."]
    before = events(world).count()
    report = bring(world, "\n".join(["key,text", *first, *FILLER, *last]), dry_run=True)
    assert accounts(report) == {
        "2-11": ("imported", "active"),
        "12": ("held", "pending, key_conflict"),
        "13": ("duplicate", "active"),
        "14": ("held", "pending, contradiction"),
    }
    assert (report.warnings, events(world).count(), stored(world)) == ([], before, [])


@pytest.mark.parametrize(
    "policy", [{}, {"conflict": "overwrite"}, {"conflict": "keep_both", "contradictions": "flag"}], ids=str
)
def test_each_row_gets_the_verdict_that_the_import_gives(world, monkeypatch, policy):
    monkeypatch.setattr(limits, "BATCH", 25)
    set_policy(policy, actor=world.operator)
    rows = "\n".join(tangled_rows(len(policy)))
    foreseen, report = bring(world, rows, dry_run=True), bring(world, rows)
    assert set(report.counts) == {"imported", "held", "duplicate", "invalid"}
    assert accounts(foreseen) == accounts(report)


def test_it_warns_of_more_held_rows_than_the_queue_takes(world, rules_alone, monkeypatch):
    monkeypatch.setattr(limits, "BATCH", 2)
    set_policy({"open_review_limit": 3}, actor=world.operator)
    rows = "\n".join(["key,text", *(f"gate,Gate {n} is open." for n in range(5))])
    assert bring(world, rows, dry_run=True).warnings == [
        "The import refuses rows that would take a source past 3 open reviews."
    ]


def test_its_scratch_file_holds_no_text(world, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "BATCH", 4)
    scratch = sqlite3.connect(tmp_path / "scratch", isolation_level=None)
    monkeypatch.setattr(preview.sqlite3, "connect", lambda _: scratch)
    bring(world, "\n".join(["key,text", *FILLER]), dry_run=True)
    monkeypatch.undo()
    assert sqlite3.connect(tmp_path / "scratch").execute("SELECT count(*) FROM kept").fetchone() == (8,)
    assert b"helf" not in (tmp_path / "scratch").read_bytes()
