"""A tenant of a test's own, so that no test needs the database reset."""

import secrets

from governance.actions import policy, tenants, tokens, users
from governance.queries import actors
from tests.support.api import Api

PASSWORD = "a long enough test password"


class World:
    def __init__(self):
        self.name = f"t{secrets.token_hex(6)}"
        self.tenant = tenants.create(self.name, actor_name="cli:test")

    @property
    def operator(self):
        """An admin, as the command line is."""
        return actors.operator(self.name)

    def client(self, source, role="agent", groups=(), burst_limit=0, url=None):
        """In this process, unless `url` is the `server` fixture's. Its `.actor` is for calling actions."""
        _, secret = tokens.create(source, role, groups, burst_limit, actor=self.operator)
        return Api(secret, url, actors.for_token(secret))

    def user(self, role, password=None):
        return users.grant(f"{role}-{secrets.token_hex(3)}", role, password, actor=self.operator)[0]

    def set_policy(self, source=None, prefix=None, **values):
        policy.set_policy(values, actor=self.operator, source=source, prefix=prefix)
