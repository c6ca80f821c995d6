import pytest

from tests.review.oversight.scenes import furnish


@pytest.fixture
def boss(console):
    return console("admin")


@pytest.fixture
def scene(world):
    return furnish(world)
