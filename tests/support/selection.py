"""Which tests the run on PostgreSQL repeats. The run on SQLite has them all."""

from pathlib import Path

from tests.support.installation import Installation
from tests.support.postgres import Postgres

_TESTS = Path(__file__).parent.parent
# These test the far side of HTTP, and the routes and pages that they call have tests of their own.
_BEYOND_HTTP = (_TESTS / "browser", _TESTS / "clients")
_FAULTS = _TESTS / "faults"  # these reach the database through other processes, in many ways
_FIXTURES = {"installed", "new_storage"}


def depends_on_the_database(item):
    if any(item.path.is_relative_to(folder) for folder in _BEYOND_HTTP):
        return False
    if item.path.is_relative_to(_FAULTS):
        return True
    return bool(_FIXTURES.intersection(item.fixturenames)) or _sets_up_its_own(item.module)


def _sets_up_its_own(module):
    """It has imported the means to, so any of its tests may."""
    imported = vars(module)
    return "conftest" in imported or any(
        each is Installation or each is Postgres for each in imported.values()
    )
