from typing import Any

from django.core.management.base import CommandParser

from governance.actions.webhooks import subscribe
from governance.management import base
from governance.queries import actors
from governance.queries.webhooks import TOPICS, listed


class Command(base.Command):
    help = "Add, list or remove webhooks. `add` prints the signing secret, once."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        add = verbs.add_parser("add")
        add.add_argument("url")
        add.add_argument("--topic", action="append", choices=TOPICS, default=[], help="all, if none is given")
        add.add_argument("--allow-http", action="store_true", help="send unencrypted to another machine")
        verbs.add_parser("list")
        verbs.add_parser("remove").add_argument("id", help="as `webhook list` shows it")
        for each in verbs.choices.values():
            base.add_tenant_option(each)

    def handle(self, *args: Any, verb: str, tenant: str, **options: Any) -> str:
        actor = actors.operator(tenant)
        if verb == "add":
            _, secret = subscribe.add(
                options["url"], options["topic"], actor=actor, allow_http=options["allow_http"]
            )
            return secret
        if verb == "remove":
            subscribe.remove(options["id"], actor=actor)
            return f"Removed the webhook {options['id']}."
        return "\n".join(
            "\t".join([each.uid, each.origin, ",".join(each.topics), each.last_error or "ok"])
            for each in listed(actor=actor)
        )
