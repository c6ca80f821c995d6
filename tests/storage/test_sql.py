"""The short ways to the database must give what Django's own do."""

import pytest
from django.db import IntegrityError
from django.db.models import Model

from governance.models import Event, LedgerHead, Memory, Source, Subject, Tenant, Token
from governance.models.base import new_row
from governance.storage import sql


def columns(row: Model):
    values = {field.attname: getattr(row, field.attname) for field in row._meta.fields}
    return {name: bytes(value) if isinstance(value, memoryview) else value for name, value in values.items()}


@pytest.mark.parametrize("model", [Memory, Event, Subject, Source, Token, LedgerHead])
def test_a_selected_row_is_the_one_that_django_reads(world, crm, model):
    old = crm.write("Noor Haddad lives in Leeds.", key="home", ttl_seconds=600.5)["memory"]
    crm.write("Noor Haddad lives in York.", key="home", supersedes=[old["id"]])
    theirs = model.objects.filter(tenant=world.tenant).order_by("pk")
    ours = sorted(sql.select(model, "tenant_id = %s", [world.tenant.id]), key=lambda row: row.pk)
    assert ours
    assert [repr(columns(row)) for row in ours] == [repr(columns(row)) for row in theirs]
    assert not any(row._state.adding for row in ours)


def test_a_join_gives_each_row_its_own_columns(world, crm):
    token = Token.objects.get(tenant=world.tenant, source__name="crm")
    [found] = sql.select_joined((Token, Source, Tenant), "digest = %s", [token.digest])
    assert list(map(columns, found)) == list(map(columns, [token, token.source, token.tenant]))


@pytest.mark.parametrize("model", [Memory, Event, Subject])
def test_a_new_row_has_djangos_defaults_and_shares_none(model):
    one, other = new_row(model, tenant_id=7), new_row(model, tenant_id=7)
    assert columns(one) | {"uid": ""} == columns(model(tenant_id=7)) | {"uid": ""}
    assert one._state.adding
    if model is Memory:
        assert one.uid != other.uid
        assert one.supersedes is not other.supersedes


def test_the_drivers_errors_are_djangos(world):
    with pytest.raises(IntegrityError):
        sql.query(f"UPDATE {Tenant._meta.db_table} SET name = NULL WHERE id = %s", [world.tenant.id])
