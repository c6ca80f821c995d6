"""Rows keep their meaning, belong to their agent, and can be imported again."""

import io
import shutil
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest
from django.core.management import CommandError, call_command

from governance import clock, limits
from governance.actions.rollback import roll_back
from governance.actions.write import ImportedRow, write
from governance.errors import Conflict, Invalid
from governance.queries.verify import verify_tenant
from governance.transfer import importer, steps
from governance.transfer.rows import Draft
from governance.transfer.writers import Writers
from tests.support.api import codes
from tests.transfer.support import SAMPLES, accounts, bring, events, exported, stored, texts

STACKS = "# Shop\n## Stack\n- Database: PostgreSQL\n# Blog\n## Data\n- Database: PostgreSQL\n"


def contents(world, *names, **conditions):
    return [tuple(getattr(each.content, name) for name in names) for each in stored(world, **conditions)]


def as_release_1(world, source, **fields):
    """Store a row as release 1 read it. test_frozen.py holds its identity to that release's."""
    owner = Writers(world.operator, source, dry_run=False).named(None)
    row = ImportedRow(fields, owner, importer._identity(Draft(fields), fields))
    return write([row], actor=world.operator)[0].memory.uid


def take_back(world, source):
    roll_back(source, datetime(2020, 1, 1, tzinfo=UTC), actor=world.operator)


def test_one_text_under_two_headings_is_two_memories(world, admin):
    assert bring(world, STACKS + "- Database: PostgreSQL").counts == {"imported": 2, "duplicate": 1}
    assert contents(world, "category", status="active") == [("Stack",), ("Data",)]
    admin.post(f"/memories/{stored(world)[0].uid}/delete", reason="wrong").raise_for_status()
    assert bring(world, STACKS).counts == {"duplicate": 2}
    assert bring(world, "# Wiki\n## Stack\n- Database: PostgreSQL\n" + STACKS).counts["imported"] == 1


def test_of_two_headings_only_the_one_that_release_1_dropped_comes_in(world):
    as_release_1(world, "import-markdown", text="Database: PostgreSQL", category="Stack")
    assert accounts(bring(world, STACKS)) == {"3": ("duplicate", "active"), "6": ("imported", "active")}


@pytest.mark.parametrize("fate", ["kept", "deleted", "erased"])
@pytest.mark.parametrize(
    ("then", "file"),
    [
        ({"metadata": {"run_id": "r1"}}, [{"id": "a", "memory": "Keeps bees", "run_id": "r1"}]),
        ({"metadata": {"user_id": "u1"}}, "text,user_id\nKeeps bees,u1"),
        ({"subjects": ["['Ann Roe', 'Bo Lund']"]}, "text,subject\nKeeps bees,\"['Ann Roe', 'Bo Lund']\""),
        ({"audience": "group:hr"}, "text,user_id,audience\nKeeps bees,u1,group:hr"),
        ({}, [{"memory": "Keeps bees", "app_id": "shop"}]),
        ({"category": "A"}, "# A\n- Keeps bees\n# B\n- Keeps bees"),
    ],
    ids=["mem0", "csv-user", "csv-list", "csv-group", "mem0-app", "markdown"],
)
def test_a_row_that_is_read_better_now_is_still_known(world, admin, then, file, fate):
    uid = as_release_1(world, "import-old", text="Keeps bees", **then)
    if fate == "deleted":
        admin.post(f"/memories/{uid}/delete", reason="wrong").raise_for_status()
    elif fate == "erased":
        admin.post("/erasures", memory=uid).raise_for_status()
    counts = bring(world, file).counts
    assert counts.pop("imported", 0) == (fate == "kept" and "category" in then)
    assert list(counts) == ["refused" if fate == "erased" else "duplicate"]


def test_each_memory_has_its_own_front_matter(world):
    block = "---\nid: {}\ncreated_at: 2026-03-0{}T10:00:00Z\ntype: {}\nbranch: \ncategories: {}\n---\n{}\n"
    first = block.format("a", 1, "decision", "db, ops", "The gate is green.")
    for gap in ("\n", ""):
        rows = bring(world, first + gap + block.format("b", 2, "", "", "The pump is new."), dry_run=True)
        assert [
            (f["metadata"]["id"], f.get("category"), f.get("tags"), f["created_at"].day, f["text"])
            for f in (each.fields for each in rows.samples)
        ] == [
            ("a", "decision", ["db", "ops"], 1, "The gate is green."),
            ("b", None, None, 2, "The pump is new."),
        ]


def test_rules_and_code_are_no_front_matter(world):
    bring(world, "# A\n- One.\n\n---\n\nnote: two\n\n---\n```\n---\na: b\nc: d\n---\n```\n")
    assert texts(world) == ["One.", "note: two", "```\n---\na: b\nc: d\n---\n```"]


@pytest.mark.parametrize(
    "cell", ['["a b","c"]', "['a b', 'c']", '{"a b",c}', "[a b, c]", "[“a b”, “c”]", "a b; c"]
)
def test_a_list_in_a_cell_gives_clean_items(world, cell):
    quoted = cell.replace('"', '""')
    bring(world, f'text,tags,subjects\nOne.,"{quoted}","{quoted}"\nTwo.,[],\nThree.,"[""a"" b""]",')
    assert contents(world, "tags", "subjects")[0] == (["a b", "c"], ["a b", "c"])
    assert contents(world, "tags")[1:] == [([],)]


@pytest.mark.parametrize(
    ("older", "newer", "read"),
    [
        (("Team", None), ("Free", None), ("Free", False)),
        (("Team", 1000), ("Team", None), ("Team", False)),
        (("Team", -1000), ("Team", None), ("Team", False)),
        (("Team", None), ("Team", 1000), ("Team", False)),
        (("Team", None), ("Free", -1000), ("Team", False)),
        (("Team", None), ("Free", 1000), ("Free", True)),
    ],
)
def test_of_a_keys_live_rows_the_one_that_memgovern_reads_is_active(
    world, admin, tmp_path, older, newer, read
):
    path = shutil.copyfile(SAMPLES / "memgovern.db", tmp_path / "both.db")
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("DELETE FROM memories WHERE id > 2")
        for number, (text, ttl) in enumerate([older, newer], 1):
            change = "UPDATE memories SET status = 'alive', text = ?, expires_at = ? WHERE id = ?"
            database.execute(change, [text, ttl and time.time() + ttl, number])
    bring(world, path)
    assert [(each.content.text, bool(each.expires_at)) for each in stored(world, status="active")] == [read]
    assert admin.items("/reviews") == []
    assert bring(world, path).counts == {"duplicate": 2}


def test_an_app_is_a_scope_of_last_resort(world):
    bring(
        world, [{"memory": "Keeps bees", "app_id": "shop"}, {"memory": "Tea", "app_id": "shop", "user_id": 7}]
    )
    assert contents(world, "scope", status="active") == [("app shop",), ("7",)]


def test_a_mem0_memory_lasts_through_its_expiration_date(world):
    today = clock.now().date()
    bring(world, [{"memory": "Is on call", "user_id": "u", "expiration_date": today.isoformat()}])
    [memory] = stored(world, status="active")
    assert f"{memory.expires_at:%F %R}" == f"{today} 23:59"


def test_every_mem0_owner_has_a_scope(world):
    owners = [{"run_id": "x"}, {"session_id": "y"}, {"agent_id": "x"}, {"user_id": "x", "run_id": "y"}]
    bring(world, [{"id": f"m{n}", "memory": "Keeps bees", **each} for n, each in enumerate(owners)])
    assert contents(world, "scope", status="active") == [("run x",), ("run y",), ("agent x",), ("x",)]
    assert stored(world)[3].content.metadata == {"run_id": "y", "mem0_id": "m3"}


@pytest.mark.parametrize("text", ["Lives in Austin", "User likes tea", "Sister Ilse Marten keeps goats"])
def test_rows_given_to_an_agent_are_its_own(world, crm, text):
    rows = [{"memory": each, "user_id": "u1", "created_at": "2026-01-05"} for each in (text, "Is vegetarian")]
    bring(world, rows, source="crm")
    first, second = stored(world)
    assert crm.write(text, scope="u1")["outcome"] == "duplicate"
    assert codes(crm.write("Is not vegetarian", scope="u1")) == ["contradiction"]
    crm.admit("Has moved to Denver", scope="u1", supersedes=[first.uid])
    crm.post(f"/memories/{second.uid}/delete", scope="u1", reason="wrong").raise_for_status()
    assert bring(world, rows, source="crm").counts == {"duplicate": 2}
    verify_tenant(world.tenant, deep=True)


def test_a_row_without_a_scope_is_held_among_scoped_ones(world, new_world, crm):
    held, rows = ("held", "pending, missing_scope"), "text,scope,shared\nOne.,,\nTwo.,acme,\nThree.,,yes"
    assert accounts(bring(world, rows)) == {"2": held, "3-4": ("imported", "active")}
    assert bring(new_world(), rows, shared=True).counts == {"imported": 3}
    assert bring(world, "text\nFour.").counts == {"imported": 1}
    crm.admit("tea", scope="acme")
    assert accounts(bring(world, "text\nFive.", source="crm")) == {"2": held}
    bring(world, "text\nSix.", source="crm", scope="acme")
    assert contents(world, "text", "scope", status="active")[-1] == ("Six.", "acme")


def test_a_row_held_for_its_scope_can_be_imported_with_one(world, crm):
    crm.admit("tea", scope="acme")
    assert bring(world, "text\nFive.", source="crm").counts == {"held": 1}
    assert bring(world, "text\nFive.", source="crm", scope="acme").counts == {"imported": 1}
    assert bring(world, "text\nFive.", source="crm", scope="bolt").counts == {"imported": 1}


def test_an_export_cannot_be_given_away(world, new_world):
    with pytest.raises(Invalid, match="its own sources"):
        bring(new_world(), exported(world), source="crm")


def test_what_was_rolled_back_comes_in_again_but_not_what_was_deleted(world, admin):
    rows = "text,created_at\nThe gate is green.,03/04/2025\nThe pump is new.,05/06/2025"
    bring(world, rows, day_first=False)
    admin.post(f"/memories/{stored(world)[1].uid}/delete", reason="wrong").raise_for_status()
    take_back(world, "import-csv")
    [sample, _] = bring(world, rows, day_first=True, dry_run=True).samples
    assert {("date", "3 April 2025"), ("scope", "none: every scope reads it")} < set(sample.details)
    assert bring(world, rows, day_first=True).counts == {"imported": 1, "duplicate": 1}
    assert bring(world, rows, day_first=True).counts == {"duplicate": 2}
    assert contents(world, "date", status="active") == [("2025-04-03",)]
    verify_tenant(world.tenant, deep=True)


def test_a_row_that_a_wrong_date_expired_comes_in_with_the_right_one(world):
    bring(world, "text,expires_at\nThe gate is green.,2020-01-01")
    assert accounts(bring(world, "text,expires_at\nThe gate is green.,2999-01-01")) == {
        "2": ("imported", "active")
    }


def test_unscoped_rows_move_into_their_scopes_after_a_rollback(world):
    as_release_1(world, "import-mem0", text="Keeps bees")
    rows = [{"id": run, "memory": "Keeps bees", "run_id": run} for run in "ab"]
    assert "roll that import back" in accounts(bring(world, rows))["1-2"][1]
    take_back(world, "import-mem0")
    assert bring(world, rows).counts == {"imported": 2}


SHELVES = "\n".join(["key,text", *(f"shelf.{n},Shelf {n} holds seeds." for n in range(6)), "x,"])


def test_steps_add_up_to_the_whole_import_even_if_one_is_sent_twice(world, new_world, monkeypatch):
    monkeypatch.setattr(limits, "BATCH", 2)
    monkeypatch.setattr(steps, "SECONDS", 0)
    upload, left = (io.BytesIO(SHELVES.encode()), "a.csv", importer.Options()), []
    step = first = steps.preview(*upload, actor=world.operator)
    assert (step.report.total, step.report.left, stored(world)) == (2, 5, [])
    assert step.report.warnings == ["Rows of the whole file that cannot be read: 1."]
    while step.bookmark:
        step = steps.carry_on(*upload, step.bookmark, actor=world.operator)
        left.append(step.report.left)
    assert left == [5, 3, 1, 0]
    assert accounts(step.report) == accounts(bring(new_world(), SHELVES))
    before = events(world).count()
    steps.carry_on(*upload, first.bookmark, actor=world.operator)
    assert events(world).count() == before
    for file, options in ((b"text\nOther.", upload[2]), (SHELVES.encode(), importer.Options(scope="a"))):
        with pytest.raises(Conflict, match="changed since the preview"):
            steps.carry_on(io.BytesIO(file), "a.csv", options, first.bookmark, actor=world.operator)


def test_with_the_models_a_batch_is_short(world):
    seen = []
    rows = "".join(f"\nk{n},Shelf {n}." for n in range(importer.BATCH_WITH_MODELS + 1))
    bring(world, f"key,text{rows}", progress=lambda done, _: seen.append(done))
    assert seen == [0, 32, 33]


def test_an_interrupted_command_says_how_far_it_came_and_resumes(world, monkeypatch, tmp_path, capsys):
    def interrupted(rows, **options):
        if len(stored(world)) == 4:
            raise KeyboardInterrupt
        return write(rows, **options)

    (file := tmp_path / "a.csv").write_text(SHELVES.removesuffix("x,"))
    monkeypatch.setattr(limits, "BATCH", 2)
    with monkeypatch.context() as patch:
        patch.setattr(importer, "write", interrupted)
        patch.setattr("governance.management.commands.import._LOG_SECONDS", 0)
        with pytest.raises(CommandError, match="Stopped after 4 rows"):
            call_command("import", file, "--tenant", world.name)
    assert "2 of 6 rows" in capsys.readouterr().err
    call_command("import", file, "--tenant", world.name)
    assert "4 duplicate, 2 imported" in capsys.readouterr().out
