import pytest

from tests.review.conftest import console, desk

__all__ = ["console", "desk"]


@pytest.fixture
def held(crm, chat):
    """A write of `chat` that contests one of `crm`, with the old memory's id as `rival`."""
    rival = crm.admit("Drinks tea", key="drink", scope="u1")
    return chat.write("Drinks coffee", key="drink", scope="u1") | {"rival": rival}
