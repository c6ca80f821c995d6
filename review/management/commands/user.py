import sys
from typing import Any

from django.core.management.base import CommandParser

from governance.actions import users
from governance.management import base
from governance.queries import actors
from review.management.links import password_link


class Command(base.Command):
    help = "Give a user a role, set a password, or take a role away."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        create, password, remove = map(verbs.add_parser, ("create", "password", "remove"))
        create.add_argument("--role", choices=[role.value for role in actors.STAFF], required=True)
        for each in (create, password, remove):
            each.add_argument("name")
        for each in (create, remove):
            base.add_tenant_option(each)
        for each in (create, password):
            each.add_argument("--password-stdin", action="store_true", help="else a one-time link is printed")

    def handle(self, *args: Any, verb: str, name: str, **options: Any) -> str:
        if verb == "remove":
            users.remove(name, actor=actors.operator(options["tenant"]))
            return f"{name} no longer has a role in {options['tenant']}."
        password = sys.stdin.readline().rstrip("\r\n") if options["password_stdin"] else None
        if verb == "password":
            user = actors.user_named(name)
            if password is None:
                return password_link(user)
            users.set_password(user, password, actor_name=actors.operator_name())
            return f"The password of {name} is set."
        user, _ = users.grant(name, options["role"], password, actor=actors.operator(options["tenant"]))
        done = f"{name} is {options['role']} in {options['tenant']}."
        return done if user.has_usable_password() else f"{done} To choose a password: {password_link(user)}"
