import sys
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import CommandError, CommandParser

from governance.actions import users
from governance.errors import Conflict
from governance.management import base
from governance.queries import actors
from review.management import links


class Command(base.Command):
    help = "Give a user a role or take it away, set a password, or remove lost second factors."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        create, password, remove, reset = map(
            verbs.add_parser, ("create", "password", "remove", "reset-factors")
        )
        create.add_argument("--role", choices=[role.value for role in actors.STAFF], required=True)
        for each in (create, password, remove, reset):
            each.add_argument("name")
        for each in (create, remove):
            base.add_tenant_option(each)
        for each in (create, password):
            each.add_argument("--password-stdin", action="store_true", help="else a one-time link is printed")

    def handle(self, *args: Any, verb: str, name: str, **options: Any) -> str:
        if verb == "remove":
            users.remove(name, actor=actors.operator(options["tenant"]))
            return f"{name} no longer has a role in {options['tenant']}."
        if verb == "reset-factors":
            users.reset_factors(name, actor_name=actors.operator_name())
            return f"{name} has no second factor now, and is signed out."
        password = sys.stdin.readline().rstrip("\r\n") if options["password_stdin"] else None
        if verb == "create":
            return self.create(name, options["role"], password, options["tenant"])
        if password is None:
            return _link(users.reset_password(name, actor_name=actors.operator_name()))
        users.set_password(actors.user_named(name), password, actor_name=actors.operator_name())
        return f"The password of {name} is set."

    def create(self, name: str, role: str, password: str | None, tenant: str) -> str:
        operator = actors.operator(tenant)
        try:
            user, created = users.grant(name, role, password, actor=operator, existing=False)
        except Conflict as conflict:
            if conflict.code != "existing_account":
                raise
            if not sys.stdin.isatty():  # a script has nobody to ask
                self.stderr.write(f"{conflict.message} That account gets the role.")
            elif input(f"{conflict.message} Make that account {role} in {tenant}? [y/N] ").lower() not in (
                "y",
                "yes",
            ):
                raise CommandError("Nothing was changed.") from None
            user, created = users.grant(name, role, actor=operator)
        done = f"{name} is {role} in {tenant}."
        if user.has_usable_password():
            return done
        if not created:
            user = users.reset_password(name, actor_name=operator.name)
        return f"{done} To choose a password: {_link(user)}"


def _link(user: User) -> str:
    return links.password_link(user, links.served_address())
