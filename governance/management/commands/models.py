from typing import Any

from django.core.management.base import CommandError
from tqdm import tqdm

from governance import judges
from governance.actions.judging import backlog
from governance.management import base
from governance.queries import actors


class Command(base.Command):
    help = "Download and load the models, and have them read the memories that they have not read."

    def handle(self, *args: Any, **options: Any) -> str:
        if not (judge := judges.models()):
            raise CommandError(judges.notice())
        with tqdm(unit=" memories", disable=None) as bar:
            for tenant in actors.all_tenants():
                backlog.work_off(tenant.id, progress=bar.update)
        return f"Writes are judged by the rules and by {judge.name}."
