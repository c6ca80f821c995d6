from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from governance import clock, limits
from governance.actions.webhooks import failures, subscribe
from governance.management import base
from governance.queries import actors, webhooks
from governance.queries.actors import Actor
from governance.queries.webhooks import TOPICS, Endpoint


class Command(base.Command):
    help = "Manage webhooks and their undelivered messages. `add` prints the signing secret, once."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        add = verbs.add_parser("add")
        add.add_argument("url")
        add.add_argument("--topic", action="append", choices=TOPICS, default=[], help="all, if none is given")
        add.add_argument("--allow-http", action="store_true", help="send unencrypted to another machine")
        verbs.add_parser("list")
        for verb, meaning in {
            "remove": "stop sending, and drop its messages",
            "messages": "list its undelivered messages",
            "retry": "send them all again now, and enable it if it is disabled",
            "discard": "drop those that were given up",
        }.items():
            verbs.add_parser(verb, help=meaning).add_argument("id", help="as `webhook list` shows it")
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
        if verb == "retry":
            return f"Messages that the worker will send again: {failures.retry(options['id'], actor=actor)}."
        if verb == "discard":
            return f"Messages discarded: {failures.discard(options['id'], actor=actor)}."
        if verb == "messages":
            return "\n".join(_messages(options["id"], actor))
        return "\n".join(
            "\t".join([each.uid, each.origin, ",".join(each.topics), _state(each)])
            for each in webhooks.listed(actor=actor)
        )


def _state(endpoint: Endpoint) -> str:
    troubles = [
        "Damaged: remove it, and add it again." if endpoint.damaged else endpoint.last_error,
        "Disabled." if endpoint.disabled else "",
        f"Given up: {endpoint.failed}." if endpoint.failed else "",
    ]
    return " ".join(filter(None, troubles)) or "ok"


def _messages(uid: str, actor: Actor) -> Iterator[str]:
    cursor = None
    while True:
        page = webhooks.undelivered(uid, actor=actor, limit=limits.PAGE, cursor=cursor)
        for each in page.items:
            at, status = clock.rfc3339(each.event.at), "failed" if each.failed else "waiting"
            yield "\t".join([each.public_id, at, each.topic, status, str(each.attempts), each.last_error])
        if not (cursor := page.next):
            return
