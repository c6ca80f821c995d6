from contextlib import ExitStack

import pytest

from governance.clients import Client


class Site:
    """A tenant of the test's own, on the live server."""

    def __init__(self, world, url, stack):
        self.world, self.url, self._stack = world, url, stack

    def token(self, source, role="agent"):
        return self.world.client(source, role, url=self.url).token

    def client(self, source, role="agent"):
        return self._stack.enter_context(Client(self.url, self.token(source, role)))


@pytest.fixture
def site(world, server):
    with ExitStack() as stack:
        yield Site(world, server.url, stack)
