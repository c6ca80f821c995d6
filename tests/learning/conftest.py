import pytest

from tests.learning.helpers import Scene
from tests.review.conftest import console, desk  # noqa: F401


@pytest.fixture
def scene(world, judge, chat, reviewer, admin):
    return Scene(world, judge, chat, reviewer, admin)
