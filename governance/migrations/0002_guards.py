"""What Django's models cannot say: the posting table, and a ledger that only grows."""

from typing import Any

from django.db import migrations

_POSTINGS = """
CREATE TABLE governance_posting (
    term bigint NOT NULL, shelf smallint NOT NULL, scope bigint NOT NULL,
    audience integer NOT NULL, record bigint NOT NULL,
    PRIMARY KEY (term, shelf, scope, audience, record)
)"""
_STATEMENTS = {
    "sqlite": [
        f"{_POSTINGS} WITHOUT ROWID",
        *(
            f"CREATE TRIGGER event_no_{verb} BEFORE {verb} ON governance_event "
            "BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"
            for verb in ("update", "delete")
        ),
        # INSERT OR REPLACE deletes a row without firing the trigger above.
        "CREATE TRIGGER event_no_replace BEFORE INSERT ON governance_event "
        "WHEN EXISTS (SELECT 1 FROM governance_event WHERE id = NEW.id) "
        "BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END",
    ],
    "postgresql": [
        _POSTINGS,
        "CREATE FUNCTION governance_append_only() RETURNS trigger LANGUAGE plpgsql AS "
        "$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = 'the ledger is append-only'; END $$",
        "CREATE TRIGGER event_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON governance_event "
        "FOR EACH STATEMENT EXECUTE FUNCTION governance_append_only()",
    ],
}


def create(apps: Any, schema_editor: Any) -> None:
    for statement in _STATEMENTS[schema_editor.connection.vendor]:
        schema_editor.execute(statement, None)


class Migration(migrations.Migration):
    dependencies = [("governance", "0001_initial")]
    operations = [migrations.RunPython(create)]
