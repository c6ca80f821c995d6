import pytest

from governance.actions.webhooks import allowed_destinations, subscribe
from governance.models import Webhook
from governance.queries import actors
from tests.support.receiver import receiving


def remove_all():
    """Delivery serves every tenant, so also those of other tests."""
    for webhook in Webhook.objects.all():
        subscribe.remove(webhook.uid, actor=actors.system(webhook.tenant))


@pytest.fixture
def receiver(installed, monkeypatch):
    monkeypatch.setenv(allowed_destinations.VARIABLE, "127.0.0.1")
    remove_all()
    with receiving() as server:
        yield server
    remove_all()


@pytest.fixture
def secret(world, receiver):
    return subscribe.add(f"{receiver.url}/hooks/pathsecret", actor=world.operator)[1]


@pytest.fixture
def hold(crm, chat):
    def hold(key="plan", **fields):
        crm.admit(f"The {key} is Marigold.", key=key)
        result = chat.write(f"The {key} is Juniper.", key=key, **fields)
        assert result["outcome"] == "quarantined"
        return result

    return hold
