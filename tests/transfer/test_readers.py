import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from governance.errors import Invalid
from tests.transfer.support import SAMPLES, accounts, bring, sample, stored, texts

RESAVED = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: f"\n{text}\n \n",
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
}


def understood(world, content, **options):
    return [each.fields for each in bring(world, content, dry_run=True, **options).samples]


@pytest.mark.parametrize("how", RESAVED)
@pytest.mark.parametrize(
    "name", ["fireweed-export.json", "mem0.json", "mcp-memory.jsonl", "MEMORY.md", "memories.csv"]
)
def test_a_file_saved_another_way_reads_the_same(world, name, how):
    assert understood(world, RESAVED[how](sample(name))) == understood(world, sample(name)) != []


def test_memgovern_keeps_statuses_reasons_times_and_records(world, admin):
    bring(world, SAMPLES / "memgovern.db")
    assert texts(world, status="superseded") == ["Oriel Vance cycles to work."]
    [deleted] = stored(world, status="deleted")
    assert admin.get(f"/memories/{deleted.uid}/provenance").json()["events"][0]["reason"] == "runner retired"
    [review] = admin.items("/reviews")
    assert review["memory"]["text"] == "Bram Oduya is on the Starter plan."
    assert [rival["text"] for rival in review["rivals"]] == ["Bram Oduya is on the Team plan."]
    record = {each["name"]: (each["wins"], each["losses"]) for each in admin.items("/sources")}
    assert (record["crm"], record["helpdesk"]) == ((1, 0), (0, 1))


def test_a_live_memgovern_database_is_read_with_its_log_and_left_alone(world, new_world, tmp_path):
    path = shutil.copy(SAMPLES / "memgovern.db", tmp_path / "a #1?.db")
    with closing(sqlite3.connect(path, isolation_level=None)) as live:
        live.execute("PRAGMA journal_mode = WAL")
        live.execute("UPDATE memories SET source = 'Büro bot', created_at = 1767225600.5 WHERE id = 6")
        before = path.read_bytes()
        bring(world, path)
        assert path.read_bytes() == before
    [memory] = [each for each in stored(world) if each.content.key == "zoe.city"]
    assert memory.created_at == datetime(2026, 1, 1, 0, 0, 0, 500_000, UTC)
    assert memory.source.name.startswith("Buro-bot-")
    assert bring(new_world(), path.read_bytes()).total == 6


def test_fireweed_memories_have_their_subject_and_quote_but_no_receipt(world):
    bring(world, SAMPLES / "fireweed-export.json")
    assert [(each.content.subjects, each.grounding, each.receipt) for each in stored(world)] == [
        ([name], "grounded_verbatim", None) for name in ("Oriel Vance", "Bram Oduya", "Tamsin Roe")
    ]


def test_mem0_users_become_scopes_and_dates_are_in_utc(world):
    bring(world, SAMPLES / "mem0.json")
    assert [(each.content.scope, each.content.subjects, each.content.date) for each in stored(world)] == [
        ("oriel", ["oriel"], "2026-02-01"),
        ("oriel", ["oriel"], "2026-02-01"),
        ("tamsin", ["tamsin"], "2026-03-02"),
    ]
    assert stored(world)[0].created_at == datetime(2026, 2, 1, 2, 30, 0, 120_000, UTC)


def test_a_replaced_mem0_row_is_superseded(world):
    rows = [{"memory": "Lives in Ghent", "user_id": 7, "replaced_by": "b"}, {"memory": None}, "text"]
    assert accounts(bring(world, rows)) == {
        "1": ("imported", "superseded"),
        "2": ("invalid", "memory: is missing or empty"),
        "3": ("invalid", "the row: must be an object"),
    }


@pytest.mark.parametrize(
    ("count", "following", "warned"), [(19, None, None), (20, None, "exactly 20"), (3, "page-2", "one page")]
)
def test_a_mem0_file_that_may_be_partial_gets_a_warning(world, count, following, warned):
    page = {
        "next": following,
        "results": [{"memory": "Keeps bees", "user_id": f"u{n}"} for n in range(count)],
    }
    warnings = bring(world, page, dry_run=True).warnings
    assert [warned in each for each in warnings] == ([True] if warned else [])


def test_a_damaged_graph_line_is_reported_by_number(world):
    report = bring(world, '{"type":"entity","na\n' + sample("mcp-memory.jsonl"))
    assert accounts(report) == {
        "1": ("invalid", "The line is damaged: it is not one whole JSON object."),
        "2-3, 5": ("imported", "active"),
    }
    assert texts(world)[-1] == "Oriel_Vance works at Fernlow Ltd"


def test_a_graph_reads_the_same_as_read_graph_returns_it(world):
    *entities, relation = (json.loads(line) for line in sample("mcp-memory.jsonl").split("\n") if line)
    graph = json.dumps({"entities": entities, "relations": [relation]}, indent=2)
    assert understood(world, graph) == understood(world, sample("mcp-memory.jsonl"))


def test_markdown_items_take_their_heading_as_category(world):
    bring(world, SAMPLES / "MEMORY.md")
    assert [(each.content.category, each.content.text) for each in stored(world)] == [
        ("Build", "Tests need the blue runner."),
        ("Build", "Releases are cut on Tuesdays, never on a Friday."),
        ("People", "Zoë Håkansson approves schema changes."),
    ]


def test_markdown_keeps_nested_items_and_code_with_their_block(world):
    content = (
        "Tools in C#\n===\n1. Deploy with:\n   - the blue runner\n\n<!-- a\n\n- note -->\n"
        "## Tests in C# ##\nRun this:\n```sh\n# not a heading\n\nmake test\n```\n- Last.\n"
    )
    assert [(each["category"], each["text"]) for each in understood(world, content)] == [
        ("Tools in C#", "Deploy with:\n   - the blue runner"),
        ("Tests in C#", "Run this:\n```sh\n# not a heading\n\nmake test\n```"),
        ("Tests in C#", "Last."),
    ]


def test_a_folder_is_read_with_its_front_matter_and_nothing_outside_it(world, tmp_path):
    (outside := tmp_path / "outside.md").write_text("- The safe is open.")
    (folder := tmp_path / "memory").mkdir()
    (folder / "CLAUDE.md").write_text(f"@{outside}\n\n- Use tabs.")
    (folder / "gate.md").write_text(
        "---\nname: gate: north\ntype: project\ntags: a, b\n---\nThe gate is green."
    )
    (folder / "link.md").symlink_to(outside)
    report = bring(world, folder)
    assert [(group.file, group.numbers, group.verdict.outcome) for group in report.groups] == [
        ("CLAUDE.md", "1", "skipped"),
        ("CLAUDE.md", "3", "imported"),
        ("gate.md", "6", "imported"),
        ("link.md", "1", "skipped"),
    ]
    gate = stored(world)[1].content
    assert (gate.category, gate.tags, gate.metadata) == ("project", ["a", "b"], {"name": "gate: north"})


def test_a_table_as_a_european_spreadsheet_saves_it(world):
    content = (
        "\ufeffOur memories;;;;\r\n;;;;\r\nKey;TEXT; Subject ;Importance;Date\r\n"
        "oriel.hobby;Oriel Vance keeps bees.;Oriel Vance;0,6;14.03.2026\r\n;;;;\r\n"
        "bram.plan;Bram Oduya is on the Team plan, billed yearly.;Bram Oduya;80%;21 Apr 2026\r\n"
        "zoe.city;Zoë Håkansson lives in Malmö.;Zoë Håkansson;0,5;30/05/26\r\n"
    )
    assert understood(world, content) == understood(world, sample("memories.csv"))
    assert accounts(bring(world, content)) == {
        "1": ("skipped", "It stands above the header."),
        "4, 6-7": ("imported", "active"),
    }


def test_the_order_of_day_and_month_is_proved_or_given_and_never_guessed(world):
    def first_date(content, **options):
        return understood(world, content, **options)[0]["date"].isoformat()

    table = "text,date\nThe gate is green.,03/04/2026\n"
    with pytest.raises(Invalid, match="Row 2: the date 03/04/2026 could be day first or month first"):
        bring(world, table)
    assert (
        first_date(table + "The pump is new.,25/04/2026") == first_date(table, day_first=True) == "2026-04-03"
    )
    assert (
        first_date(table + "The pump is new.,04/25/2026")
        == first_date(table, day_first=False)
        == "2026-03-04"
    )


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("The gate is green.,46095", "day number"),
        ("The gate is green.,March 2026", "whole date"),
        ("The gate is green.,260314", "whole date"),
        ("The gate is green.,2026-03-14 10:00 CST", "whole date"),
        ("The gate is green, or was,2026-03-14", "under no heading"),
        ("The gate\0,", "NUL"),
    ],
)
def test_a_bad_cell_costs_its_row_and_is_named(world, row, cause):
    found = accounts(bring(world, f"text,date\n{row}\nThe pump is new.,n/a"))
    assert (found["2"][0], found["3"][0]) == ("invalid", "imported")
    assert cause in found["2"][1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('key,text\na,One.\nb,"Two.\nc,Three.\n', "Row 3: a quotation mark"),
        ("key,subject\na,Bram", "no column is named `text`"),
        ("key,text,Text\na,One.,Two.", "two columns are named `text`"),
    ],
)
def test_a_table_that_cannot_be_trusted_stops(world, content, cause):
    with pytest.raises(Invalid, match=cause):
        bring(world, content)
    assert stored(world) == []


def test_json_values_arrive_unaltered_or_are_refused_by_row(world):
    rows = [{"memory": "Half \ud83d"}, {"memory": "Half \udc00"}, {"memory": "🛶", "metadata": {"n": 2**70}}]
    found = accounts(bring(world, rows))
    assert "lone surrogate" in found["1-2"][1]
    assert [(each.content.text, each.content.metadata) for each in stored(world)] == [("🛶", {"n": 2**70})]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04\x14\x00\x06\x00\xdd", "a workbook or a ZIP archive"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "an Excel or Word file"),
        (gzip.compress(b"text\nThe gate is green.", mtime=0), "compressed with gzip"),
        (b"%PDF-1.4\n%\xe2\xe3", "a PDF"),
        (repr({"results": [{"memory": "Keeps bees"}]}), "printed Python"),
        ('{"memory": "Keeps bees"}\n{"memory": "Likes tea"}', "JSON lines, but of no known format"),
    ],
    ids=["xlsx", "xls", "gzip", "pdf", "repr", "jsonl"],
)
def test_a_file_of_another_kind_is_called_by_its_name(world, content, cause):
    with pytest.raises(Invalid, match=cause):
        bring(world, content)
