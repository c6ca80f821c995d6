"""Each kind of statement in storage/sql.py beside Django's own, on the installation in the environment."""

import copy
import itertools
import json
import os
import time

import django

from tests.benchmarks.speed import measure

os.environ["DJANGO_SETTINGS_MODULE"] = "review.project.settings"
django.setup()

from django.db import connection, transaction  # noqa: E402

from governance.models import LedgerHead, Memory, Source, Tenant, Token  # noqa: E402
from governance.storage import sql  # noqa: E402


def microseconds(work, times):
    start = time.perf_counter()
    for _ in range(times):
        work()
    return (time.perf_counter() - start) / times * 1e6


def rivals():
    """By name: ours, Django's, and how often to run them."""
    memories, head, token = (
        list(Memory.objects.all()[:100]),
        LedgerHead.objects.first(),
        Token.objects.first(),
    )
    ids, new_ids = [each.id for each in memories], itertools.count(memories[0].id + 10**6)
    tenant, digest = head.tenant_id, token.digest

    def copies(count):
        made = [copy.copy(each) for each in memories[:count]]
        for each in made:
            each.id = next(new_ids)
            each.uid = f"{each.id:016x}"
        return made

    def through_a_cursor():
        with connection.cursor() as cursor:
            cursor.execute("SELECT %s", [1])
            cursor.fetchall()

    return {
        "`query`": (lambda: sql.query("SELECT %s", [1]), through_a_cursor, 200),
        "`select`, one row": (
            lambda: sql.select(LedgerHead, "tenant_id = %s", [tenant]),
            lambda: LedgerHead.objects.get(tenant_id=tenant),
            50,
        ),
        "`select_joined`, a token": (
            lambda: sql.select_joined((Token, Source, Tenant), "digest = %s", [digest]),
            lambda: Token.objects.select_related("source", "tenant").get(digest=digest),
            50,
        ),
        "`by_id`, 100 memories": (lambda: sql.by_id(Memory, ids), lambda: Memory.objects.in_bulk(ids), 5),
        "`update`, one row": (lambda: sql.update([head]), head.save, 50),
        "`insert`, one memory": (
            lambda: sql.insert(copies(1)),
            lambda: Memory.objects.bulk_create(copies(1)),
            50,
        ),
        "`insert`, 100 memories": (
            lambda: sql.insert(copies(100)),
            lambda: Memory.objects.bulk_create(copies(100)),
            2,
        ),
    }


if __name__ == "__main__":
    with transaction.atomic():
        found = {
            name: measure.in_turns(*(lambda work=work, n=times: microseconds(work, n) for work in both))
            for name, (*both, times) in rivals().items()
        }
        transaction.set_rollback(True)
    print(json.dumps(found))
