from typing import Any

from governance.actions import checkpoint
from governance.management import base
from governance.queries import actors


class Command(base.Command):
    help = "Sign with a new key from now on, and print it. What the old keys signed still verifies."

    def handle(self, *args: Any, **options: Any) -> str:
        return checkpoint.rotate_signing_key(actor_name=actors.operator_name())
