"""How an event commits to a tenant's settings or a token's secret, without giving either away."""

from governance.models import Tenant, Token
from governance.proofs.sealing import sha256


def to_policy(tenant: Tenant) -> str:
    """Of the ciphertext, so that it confirms no guess at a phrase or a key prefix."""
    return sha256(bytes(tenant.sealed_policy)).hex()


def to_token(token: Token) -> str:
    return sha256(token.digest.encode()).hex()
