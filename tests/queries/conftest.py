import pytest


@pytest.fixture(params=["words", "meaning"])
def by(request):
    if request.param == "words":
        request.getfixturevalue("rules_alone")
    return request.param
