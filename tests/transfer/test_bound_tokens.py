"""An export neither carries a bound token nor loosens anything where it is loaded."""

import pytest

from governance.actions import tokens
from governance.errors import Conflict
from governance.queries.verify import verify_tenant
from tests.support.api import codes
from tests.transfer.support import bring, exported


def test_a_load_keeps_second_admin_and_knows_who_uses_scopes(world, new_world, crm):
    tokens.create("kiosk", actor=world.operator, scope="acme", label="Front desk", ttl_seconds=60)
    tokens.note_clock_step(5, actor=world.operator)
    world.set_policy(second_admin=False)
    crm.admit("tea", scope="acme")
    export, target, in_use = exported(world), new_world(), new_world()
    target.set_policy(second_admin=True)
    bring(target, export)
    verify_tenant(target.operator.tenant)
    assert target.operator.policy.settings.second_admin
    assert codes(target.client("crm").write("cocoa")) == ["missing_scope"]

    tokens.create("kiosk", actor=in_use.operator, scope="acme")
    with pytest.raises(Conflict, match="in use"):
        bring(in_use, export)
