from typing import Any

from django.core.management.base import CommandParser

from governance.management import base, worker


class Command(base.Command):
    help = "Record expiries, mark overdue reviews, sign checkpoints, finish erasures and send webhooks."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--once", action="store_true", help="do what is due, then stop")

    def handle(self, *args: Any, once: bool, **options: Any) -> None:
        if once:
            for chore in worker.chores() + worker.deliveries():
                chore.do()
        else:
            worker.run()
