import json
from typing import Any

from django.core.management.base import CommandError, CommandParser

from governance.actions import policy
from governance.management import base
from governance.queries import actors


class Command(base.Command):
    help = "Show a tenant's policy, or set values. NAME= unsets one; preset=high-volume sets several."

    def add_arguments(self, parser: CommandParser) -> None:
        base.add_tenant_option(parser)
        parser.add_argument("--source", help="set the values for one source")
        parser.add_argument("--prefix", help="set `conflict` for the keys that start with this")
        parser.add_argument("values", nargs="*", metavar="NAME=VALUE")

    def handle(self, *args: Any, tenant: str, values: list[str], **options: Any) -> str:
        actor = actors.operator(tenant)
        current = actor.policy
        if values:
            given = dict(map(_parsed, values))
            current = policy.set_policy(
                given, actor=actor, source=options["source"], prefix=options["prefix"]
            )
        lines = _lines(current.settings.model_dump(mode="json"))
        for option, layers in (("--source", current.sources), ("--prefix", current.prefixes)):
            lines += [f"{option} {name} {' '.join(_lines(layer))}" for name, layer in layers.items()]
        return "\n".join(lines)


def _parsed(assignment: str) -> tuple[str, Any]:
    name, equals, value = assignment.partition("=")
    if not equals:
        raise CommandError(f"Write a setting as NAME=VALUE, not {assignment!r}.")
    if name == "injection_phrases" and value:
        try:
            return name, json.loads(value)
        except ValueError:
            raise CommandError('injection_phrases: must be a JSON list, such as ["obey me"]') from None
    return name, value or None


def _lines(values: dict[str, Any]) -> list[str]:
    return [
        f"{name}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in values.items()
    ]
