from typing import Any

from django.core.management.base import CommandParser

from governance import limits
from governance.actions import tokens
from governance.management import base
from governance.models import Role
from governance.queries import actors, sources
from governance.queries.actors import Actor


class Command(base.Command):
    help = "Create, list, rotate or revoke tokens. A token is printed once and stored only as a hash."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        create = verbs.add_parser("create", help="print a new token")
        create.add_argument("source", help="the name that its writes carry; made if it is new")
        create.add_argument("--role", choices=Role.values, default=Role.AGENT.value)
        create.add_argument(
            "--group", action="append", default=[], help="lets it use the audience group:GROUP"
        )
        create.add_argument(
            "--burst-limit", type=int, metavar="N", help="for the source; 0 lifts the burst and rate limits"
        )
        verbs.add_parser("list", help="id, source, role, date, state and groups")
        for verb in ("rotate", "revoke"):
            verbs.add_parser(verb).add_argument("id", help="as `token list` shows it")
        for each in verbs.choices.values():
            base.add_tenant_option(each)

    def handle(self, *args: Any, verb: str, tenant: str, **options: Any) -> str | None:
        actor = actors.operator(tenant)
        if verb == "create":
            given = options["source"], options["role"], options["group"], options["burst_limit"]
            return tokens.create(*given, actor=actor)[1]
        if verb == "rotate":
            return tokens.rotate(options["id"], actor=actor)[1]
        if verb == "revoke":
            return f"Revoked the token {tokens.revoke(options['id'], actor=actor).uid}."
        self._list(actor)
        return None

    def _list(self, actor: Actor, cursor: str | None = None) -> None:
        page = sources.tokens(actor=actor, limit=limits.PAGE, cursor=cursor)
        for token in page.items:
            state = "revoked" if token.revoked_at else "live"
            columns = token.uid, token.source.name, token.role, f"{token.created_at:%Y-%m-%d}", state
            self.stdout.write("\t".join([*columns, ",".join(token.groups)]).rstrip())
        if page.next:
            self._list(actor, page.next)
