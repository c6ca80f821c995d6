import argparse
import re
from datetime import datetime
from typing import Any

from django.core.management.base import CommandParser

from governance import clock, limits
from governance.actions import tokens
from governance.management import base
from governance.models import Role
from governance.queries import actors, sources
from governance.queries.actors import Actor

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
_COLUMNS = "id, source, role, date, state, groups, label, scope, end and last use"


def _seconds(duration: str) -> int:
    if not (found := re.fullmatch(r"([1-9][0-9]{0,8})([smhdw])", duration)):
        raise argparse.ArgumentTypeError("must be a number with s, m, h, d or w, such as 30d")
    return int(found[1]) * _SECONDS[found[2]]


def _minute(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%dT%H:%MZ}" if moment else ""


def _one_line(text: str | None) -> str:
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text or "")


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
        create.add_argument("--scope", help="the only scope that it can read or write")
        create.add_argument("--expires", type=_seconds, metavar="30d", help="how long it lasts")
        create.add_argument("--label", help="what it is for")
        verbs.add_parser("list", help=_COLUMNS)
        for verb in ("rotate", "revoke"):
            verbs.add_parser(verb).add_argument("id", help="as `token list` shows it")
        for each in verbs.choices.values():
            base.add_tenant_option(each)

    def handle(self, *args: Any, verb: str, tenant: str, **options: Any) -> str | None:
        actor = actors.operator(tenant)
        if verb == "create":
            given = options["source"], options["role"], options["group"], options["burst_limit"]
            terms = {"scope": options["scope"], "ttl_seconds": options["expires"], "label": options["label"]}
            return tokens.create(*given, actor=actor, **terms)[1]
        if verb == "rotate":
            return tokens.rotate(options["id"], actor=actor)[1]
        if verb == "revoke":
            return f"Revoked the token {tokens.revoke(options['id'], actor=actor).uid}."
        self._list(actor)
        return None

    def _list(self, actor: Actor, cursor: str | None = None) -> None:
        page = sources.tokens(actor=actor, limit=limits.PAGE, cursor=cursor)
        for token in page.items:
            state = token.state_at(clock.now())
            columns = token.uid, token.source.name, token.role, f"{token.created_at:%Y-%m-%d}", state
            typed = ",".join(token.groups), _one_line(token.label), _one_line(token.scope)
            times = _minute(token.ends_at), _minute(token.last_used_at)
            self.stdout.write("\t".join([*columns, *typed, *times]).rstrip())
        if page.next:
            self._list(actor, page.next)
