"""PostgreSQL, with the session settings that Memdocket depends on.

They are set after connecting. As startup options they would displace the URL's, and PgBouncer refuses them.
"""

from django.db.backends.postgresql import base

_REQUIRED = {
    # Whoever has waited for a tenant's lock must see what its last holder wrote.
    "default_transaction_isolation": "read committed",
    "synchronous_commit": "on",
}
_UNLESS_CHOSEN = {
    "jit": "off",
    # A host that vanishes would keep its locks for TCP's usual two hours.
    "tcp_keepalives_idle": "15s",
    "tcp_keepalives_interval": "5s",
    "tcp_keepalives_count": "3",
    "tcp_user_timeout": "30s",
    # A frozen process, or a pooler in front of a vanished host, still answers keepalives.
    "idle_in_transaction_session_timeout": "45s",
}
_SET = """
    SELECT set_config(name, wanted, false)
    FROM unnest(%s::text[], %s::text[]) AS ours (name, wanted) JOIN pg_settings USING (name)
    WHERE (name = ANY(%s) OR source NOT IN ('client', 'user', 'database', 'database user'))
        AND setting <> 'remote_apply'  -- the one level of synchronous_commit that is stricter than ours
"""


class DatabaseWrapper(base.DatabaseWrapper):
    def init_connection_state(self) -> None:
        ours = _REQUIRED | _UNLESS_CHOSEN
        try:
            with self.wrap_database_errors:
                super().init_connection_state()
                self.connection.execute(_SET, [list(ours), list(ours.values()), list(_REQUIRED)])
        except BaseException:
            self.close()  # or the next query would run without them
            raise
