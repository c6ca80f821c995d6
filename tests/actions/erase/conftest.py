import pytest

from governance.queries import verify


@pytest.fixture(autouse=True)
def still_verifies(world):
    """Whatever a test erased, the ledger, the tables, the index and the receipts agree afterwards."""
    yield
    verify.verify_tenant(world.tenant, deep=True)
