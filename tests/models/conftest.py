"""The real models: `make test-models`."""

import pytest

from governance.judges import choice
from tests.support.api import Api
from tests.support.installation import Installation


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """Two workers, and nothing configured."""
    installation = Installation(tmp_path_factory.mktemp("models") / "home")
    del installation.environment["MEMDOCKET_SEMANTIC"]
    yield installation.start("--workers", "2")
    installation.kill()


@pytest.fixture(scope="session")
def agent(served):
    return Api(served.run("token", "create", "assistant").stdout.strip(), served.url)


@pytest.fixture(scope="session")
def reader():
    from governance.judges.networks.reader import Reader

    return Reader(choice.PINNED[choice.NLI_MODEL])
