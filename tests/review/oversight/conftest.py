import pytest
from django.test import Client

from tests.review.oversight.scenes import furnish


@pytest.fixture
def as_role(world):
    def sign_in(role):
        client = Client()
        client.user = world.user(role)
        client.force_login(client.user, "django.contrib.auth.backends.ModelBackend")
        return client

    return sign_in


@pytest.fixture
def boss(as_role):
    return as_role("admin")


@pytest.fixture
def scene(world):
    return furnish(world)
