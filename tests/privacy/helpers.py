from datetime import timedelta

from governance import clock
from governance.actions.privacy import retention
from governance.queries import actors


def hold(admin, **target):
    reply = admin.post("/holds", **{"reason": "Case 12"} | target)
    assert reply.status_code == 201, reply.text
    return reply.json()["id"]


def stopped_by(admin, **target):
    reply = admin.post("/erasures", **target)
    assert (reply.status_code, reply.json().get("code")) == (409, "legal_hold"), reply.text
    return reply.json()["holds"]


def delete(client, memory, **fields):
    client.post(f"/memories/{memory}/delete", **fields).raise_for_status()
    return memory


def retain(world, days_on):
    with clock.at(clock.now() + timedelta(days=days_on)):
        return retention.enforce(actor=actors.system(world.tenant))
