"""Each test process has one real installation in a temporary home, and each test a tenant of its own.

Actions commit for real, so there is no test transaction. TEST_DATABASE=postgres runs the tests that
depend on the database, on PostgreSQL.
"""

import atexit
import contextlib
import os
import signal
import tempfile
from pathlib import Path
from types import SimpleNamespace

import django
import pytest
from django.conf import settings

from tests.support.api import Api
from tests.support.installation import Installation
from tests.support.postgres import Postgres
from tests.support.selection import depends_on_the_database
from tests.support.waiting import wait_until

# As Ctrl-C, so that fixtures are torn down and no server or PostgreSQL is left behind.
signal.signal(signal.SIGTERM, signal.default_int_handler)
_cleanup = contextlib.ExitStack()
atexit.register(_cleanup.close)
HOME = Path(_cleanup.enter_context(tempfile.TemporaryDirectory(prefix="memdocket-tests-"))) / "home"
_ON_POSTGRES = os.environ.get("TEST_DATABASE") == "postgres"
POSTGRES = _cleanup.enter_context(Postgres(durable=False)) if _ON_POSTGRES else None


def _new_storage():
    return {"DATABASE_URL": POSTGRES.new_database()} if POSTGRES else {}


STORAGE = _new_storage()
for _name in [name for name in os.environ if name.startswith(("MEMDOCKET_", "DATABASE_URL"))]:
    del os.environ[_name]  # never a developer's own installation
os.environ.update(
    STORAGE,
    MEMDOCKET_HOME=str(HOME),
    MEMDOCKET_SEMANTIC="0",  # for the servers and commands that tests start
    DJANGO_SETTINGS_MODULE="review.project.settings",
    DJANGO_ALLOW_ASYNC_UNSAFE="1",  # Playwright keeps an event loop in the test's thread
)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of hundreds of commands compiles the project anew
django.setup()
settings.PASSWORD_HASHERS = ["tests.support.passwords.CheapHasher"]
del os.environ[
    "DJANGO_SETTINGS_MODULE"
]  # or a parallel test process would load settings before it has a home


def pytest_collection_modifyitems(config, items):
    if POSTGRES:
        config.hook.pytest_deselected(items=[each for each in items if not depends_on_the_database(each)])
        items[:] = filter(depends_on_the_database, items)


@pytest.fixture(autouse=True)
def judge(monkeypatch):
    """In this process writes take the models' path, past a fake that finds only what a test tells it to."""
    from governance import judges
    from tests.support.judge import FakeJudge

    fake = FakeJudge()
    monkeypatch.setattr(judges, "_start", lambda: judges.Setup(lambda urgent: fake))
    return fake


@pytest.fixture(autouse=True)
def chance(monkeypatch):
    """In this process no verdict is drawn for a spot check, but at a rate of 1 or when a test says so."""
    from governance.actions.write import sampling

    fixed = SimpleNamespace(number=0.999, random=lambda: fixed.number)
    monkeypatch.setattr(sampling, "chance", fixed)
    return fixed


@pytest.fixture(autouse=True)
def _no_thread_outlives_its_test():
    """Left to their timers, these would open connections and call patched code in the middle of another."""
    from governance.queries import sign_cache
    from governance.storage import read_log

    yield
    read_log.flush()
    with sign_cache._guard:
        sign_cache._kept.clear()
    wait_until(lambda: not sign_cache._following.is_set())


@pytest.fixture
def rules_alone(judge, monkeypatch):
    from governance import judges

    monkeypatch.setattr(judges, "_start", lambda: judges.Setup(None, "This test has no models."))


@pytest.fixture(scope="session")
def installed(django_db_blocker):
    from governance.actions.install import open_installation

    with django_db_blocker.unblock():
        open_installation()
        yield


@pytest.fixture
def new_world(installed):
    from tests.support.world import World

    return World


@pytest.fixture
def world(new_world):
    return new_world()


@pytest.fixture
def crm(world) -> Api:
    return world.client("crm")


@pytest.fixture
def chat(world) -> Api:
    return world.client("chat")


@pytest.fixture
def reviewer(world) -> Api:
    return world.client("desk", "reviewer")


@pytest.fixture
def admin(world) -> Api:
    return world.client("ops", "admin")


@pytest.fixture(scope="session")
def server(installed):
    """A live server on this process's installation. It runs no worker, which would race the tests."""
    live = Installation(HOME, **STORAGE)
    yield live.start("--no-worker")
    live.kill()


@pytest.fixture(scope="session")
def new_storage():
    """Gives the environment for an empty database. Whatever uses this also runs on PostgreSQL."""
    return _new_storage


@pytest.fixture
def new_installation(tmp_path, new_storage):
    """Makes empty installations, on the database under test. `.start()` serves one."""
    made = []

    def make(**environment):
        made.append(Installation(tmp_path / f"home{len(made)}", **new_storage() | environment))
        return made[-1]

    yield make
    for each in made:
        each.kill()
