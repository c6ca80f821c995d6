"""A database's schema: moving it forward to a version, and taking it away."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from django.apps.registry import Apps
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from governance.storage import planner, sql, transactions

Version = Sequence[str]  # the last migration of each app that a backup holds, as "app.name"
_BACKED_UP = ("auth", "governance")
_OUR_TABLES = ("governance_", "auth_", "axes_", "django_")


def current() -> list[str]:
    return [f"{app}.{name}" for app, name in MigrationLoader(None).graph.leaf_nodes() if app in _BACKED_UP]


def is_known(version: Version) -> bool:
    return set(_nodes(version)) <= set(MigrationLoader(None).graph.nodes)


def steps_to(version: Version) -> int:
    """Orders versions: a later one takes more."""
    graph = MigrationLoader(None).graph
    return sum(len(graph.forwards_plan(node)) for node in _nodes(version))


def _nodes(version: Version) -> list[tuple[str, str]]:
    return [(app, name) for app, _, name in (each.partition(".") for each in version)]


def is_from_a_later_release(alias: str) -> bool:
    loader = MigrationLoader(connections[alias])
    return any(node[0] == "governance" for node in {*loader.applied_migrations} - {*loader.graph.nodes})


def serves_another_application(alias: str) -> bool:
    loader = MigrationLoader(connections[alias])
    return any(app not in loader.migrated_apps for app, _ in loader.applied_migrations)


def models_at(version: Version) -> Apps:
    return MigrationLoader(None).project_state(_nodes(version)).apps


def migrate(alias: str, version: Version | None = None) -> None:
    """To the current version, unless an earlier one is given. It may be called inside a transaction.

    All steps are one transaction. Django alone records a step after its commit if it has made an index,
    and a kill between the two would leave tables that every later start tries to make again.
    """
    connection = connections[alias]

    def settle(step: str, *_: object) -> None:
        if step == "apply_start" and connection.in_atomic_block and not sql.is_sqlite(alias):
            connection.check_constraints()  # PostgreSQL alters no table that has deferred checks waiting

    executor = MigrationExecutor(connection, settle)
    targets = _nodes(version) if version else executor.loader.graph.leaf_nodes()
    if plan := executor.migration_plan(targets):
        with nullcontext() if connection.in_atomic_block else altering(alias):
            executor.migrate(targets, plan)
            if alias == DEFAULT_DB_ALIAS and sql.is_sqlite():
                planner.fix_statistics()


@contextmanager
def altering(alias: str) -> Iterator[None]:
    """A transaction in which tables can be changed: SQLite needs its foreign keys off beforehand."""
    with connections[alias].constraint_checks_disabled(), transactions.writing(alias):
        yield


def drop(alias: str) -> None:
    """Whatever version made it. Call it inside `altering`."""
    connection, cascade = connections[alias], "" if sql.is_sqlite(alias) else " CASCADE"
    for table in connection.introspection.table_names():
        if table.startswith(_OUR_TABLES):
            sql.query(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}", alias=alias)
    if not sql.is_sqlite(alias):
        ours = "proname ~ '^governance_' AND pg_function_is_visible(oid)"
        for (function,) in sql.query(f"SELECT oid::regprocedure FROM pg_proc WHERE {ours}", alias=alias):
            sql.query(f"DROP FUNCTION {function}", alias=alias)
