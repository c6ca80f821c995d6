"""The OpenID Connect provider's settings, from the environment."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import urlsplit

from governance import home
from governance.errors import Invalid

_PREFIX = "MEMDOCKET_OIDC_"
_REQUIRED = ("ISSUER", "CLIENT_ID", "CLIENT_SECRET", "ROLES")
VARIABLES = [_PREFIX + name for name in (*_REQUIRED, "GROUPS_CLAIM", "SCOPES", "NAME")]
_WEAKEST_FIRST = ("auditor", "reviewer", "admin")
_ROLES_EXAMPLE = '{"TENANT": {"admin": ["GROUP"], "reviewer": ["GROUP"], "auditor": ["GROUP"]}}'


@dataclass(frozen=True)
class Provider:
    issuer: str
    client_id: str
    client_secret: str
    grants: tuple[tuple[str, str, str], ...]  # tenant, role and group, with the strongest role last
    groups_claim: str
    scopes: str
    name: str

    def roles_of(self, groups: Collection[str]) -> dict[str, str]:
        return {tenant: role for tenant, role, group in self.grants if group in groups}


def configured() -> Provider | None:
    values = [home.setting(name) or "" for name in VARIABLES]
    if not any(values):
        return None
    for name, value in zip(_REQUIRED, values, strict=False):
        if not value:
            raise Invalid(f"Signing in through a provider also needs {_PREFIX}{name}.")
    issuer, client_id, secret, roles, claim, scopes, name = values
    if not _is_safe(issuer):
        raise Invalid(
            f"{_PREFIX}ISSUER must look like https://id.example.com. Plain http is for loopback only."
        )
    asked = " ".join(dict.fromkeys(["openid", *(scopes or "profile email").replace(",", " ").split()]))
    return Provider(
        issuer, client_id, secret, _grants(roles), claim or "groups", asked, name or "single sign-on"
    )


def _is_safe(issuer: str) -> bool:
    try:
        url = urlsplit(issuer)
    except ValueError:
        return False
    on_loopback = url.hostname in ("localhost", "127.0.0.1", "::1")
    return bool(url.hostname) and (url.scheme == "https" or (url.scheme == "http" and on_loopback))


def _grants(text: str) -> tuple[tuple[str, str, str], ...]:
    try:
        grants = [
            (tenant, role, group)
            for tenant, roles in json.loads(text).items()
            for role, groups in roles.items()
            for group in (groups if isinstance(groups, list) else [groups])
        ]
    except (ValueError, AttributeError):
        grants = []
    if not grants or not all(role in _WEAKEST_FIRST and isinstance(group, str) for _, role, group in grants):
        raise Invalid(f"{_PREFIX}ROLES must look like {_ROLES_EXAMPLE}.")
    return tuple(sorted(grants, key=lambda grant: _WEAKEST_FIRST.index(grant[1])))
