from django.db import OperationalError

from governance.management import worker
from review.project.logs import TextlessFormatter


def test_a_failing_chore_is_logged_when_it_begins_changes_and_ends(installed, caplog):
    def fail(error):
        raise error

    failing = {}
    for error in [OperationalError("disk full\nmore")] * 3 + [KeyError("Ida Lund")] * 2:
        worker._attempt("sweep", lambda error=error: fail(error), failing)
    for _ in range(2):
        worker._attempt("sweep", lambda: None, failing)
    outage, bug, recovery = map(TextlessFormatter().format, caplog.records)
    assert outage.endswith("sweep: failed: django.db.utils.OperationalError: disk full")
    assert (bug.endswith("builtins.KeyError"), "in fail" in bug, "Ida" in bug) == (True, True, False)
    assert recovery.endswith("sweep: works again")
