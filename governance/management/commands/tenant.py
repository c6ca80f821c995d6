from typing import Any

from django.core.management.base import CommandParser

from governance.actions import tenants
from governance.management import base
from governance.queries import actors


class Command(base.Command):
    help = "Create or list tenants."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        verbs.add_parser("create").add_argument("name")
        verbs.add_parser("list")

    def handle(self, *args: Any, verb: str, **options: Any) -> str:
        if verb == "list":
            return "\n".join(tenant.name for tenant in actors.all_tenants())
        return (
            f"Created the tenant {tenants.create(options['name'], actor_name=actors.operator_name()).name}."
        )
