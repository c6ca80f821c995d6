"""What `serve` prepares and prints for a newcomer."""

import json

from django.conf import settings

from governance import demo
from governance.actions import tokens, users
from governance.models import DEFAULT_TENANT, Role
from governance.queries import accounts, actors, sources
from review.management.links import password_link

_FIRST_ADMIN = "admin"
_DEMO_TENANT, _DEMO_SOURCE = "demo", "quickstart"
_FIRST_WRITE = json.dumps({"key": "office.city", "text": "The office is in Lisbon."})


def prepare(with_demo: bool, on_terminal: bool) -> str:
    operator = actors.operator(DEFAULT_TENANT)
    admins = actors.admins(operator.tenant) or [users.grant(_FIRST_ADMIN, Role.ADMIN, actor=operator)[0]]
    lines = [f"Memdocket is at {settings.PUBLIC_URL}"]
    admins = [admin for admin in admins if not accounts.is_from_provider(admin)]
    if admins and not any(admin.has_usable_password() for admin in admins):
        lines += ["", *_first_password(admins[0].username, on_terminal)]
    bearer = "$(memdocket token create my-agent)"
    if with_demo:
        demo.fill()
        for admin in admins:
            users.grant(admin.username, Role.ADMIN, actor=actors.operator(_DEMO_TENANT))
        made_later = f"$(memdocket token create {_DEMO_SOURCE} --tenant {_DEMO_TENANT})"
        bearer = _demo_token() if on_terminal else made_later  # any other output is a log
    lines += [
        "",
        f"Propose a memory{' to the demo tenant' if with_demo else ''}:",
        f'  curl {settings.PUBLIC_URL}/api/v1/memories -H "Authorization: Bearer {bearer}" '
        f"-H 'Content-Type: application/json' -d '{_FIRST_WRITE}'",
    ]
    return "\n".join([*lines, ""])


def _first_password(name: str, on_terminal: bool) -> list[str]:
    """Whoever reads the link can become admin, and output that is no terminal is a log."""
    if not on_terminal:
        return [
            f"For a link with which to choose the password of {name}, run:",
            f"  memdocket user password {name}",
        ]
    user = users.reset_password(name, actor_name=actors.operator_name())
    return [f"Choose a password for {name} (the link works once):", f"  {password_link(user)}"]


def _demo_token() -> str:
    """It is printed, so only the latest start's works."""
    actor = actors.operator(_DEMO_TENANT)
    token, secret = tokens.create(_DEMO_SOURCE, actor=actor)
    for older in sources.tokens(actor=actor, source=token.source).items:
        if older != token and not older.revoked_at:
            tokens.revoke(older.uid, actor=actor)
    return secret
