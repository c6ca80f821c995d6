from typing import Any

from django.core.management.base import CommandError
from tqdm import tqdm

from governance import judges
from governance.actions.judging import backlog
from governance.management import base
from governance.queries import actors


class Command(base.Command):
    help = (
        "Download and load the models, and have them read the memories that they have not read. "
        "It can run while the server does, and goes on where it was stopped."
    )

    def handle(self, *args: Any, **options: Any) -> str:
        if not (judge := judges.models()):
            raise CommandError(judges.notice())
        tenants = [tenant.id for tenant in actors.all_tenants()]
        due = sum(map(backlog.count, tenants))
        with tqdm(total=due, unit=" memories", disable=None if due else True) as bar:
            read = sum(backlog.work_off(tenant, progress=bar.update) for tenant in tenants)
        if left := sum(map(backlog.count, tenants)):
            raise CommandError(
                f"Memories read: {read:,}. {left:,} could not be read: run this again, "
                "and then `memdocket verify`."
            )
        return (
            f"Memories read: {read:,}. Recall goes by meaning too. "
            f"Writes are judged by the rules and by {judge.name}."
        )
