import pytest
from django.test import Client

from governance.queries import actors


@pytest.fixture
def console(world):
    """Makes a signed-in client for a new user with a role. `.user` is that user, `.actor` their actor."""

    def sign_in(role="reviewer"):
        client = Client()
        client.user = world.user(role)
        [client.actor] = actors.for_user(client.user)
        client.force_login(client.user, "django.contrib.auth.backends.ModelBackend")
        return client

    return sign_in


@pytest.fixture
def desk(console):
    return console("reviewer")
