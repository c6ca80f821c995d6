"""Adding, disabling and removing the addresses that are told about reviews, tripwires and erasures."""

import base64
import re
import secrets
from collections.abc import Sequence

import httpx

from governance.actions import labels
from governance.actions.change import changing
from governance.errors import Conflict, Invalid
from governance.inputs import checked_text
from governance.models import EventType, Webhook
from governance.models.base import new_uid
from governance.queries import webhooks
from governance.queries.actors import ADMINS, Actor
from governance.queries.webhooks import TOPICS, Endpoint
from governance.storage import addresses

PER_TENANT = 10
_URL_BYTES = 2048
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def add(
    url: str,
    topics: Sequence[str] = (),
    *,
    actor: Actor,
    allow_http: bool = False,
    label: str = "",
    uid: str | None = None,
) -> tuple[Endpoint, str]:
    """The endpoint and its signing secret, which is never shown again. No topics means all.

    Only the operator may pass `allow_http`. Where the host leads is checked at each delivery.
    A form passes the `uid` that it was made with, so that sending it twice adds one webhook.
    """
    actor.require(ADMINS, "add webhooks")
    if not set(topics) <= set(TOPICS):
        raise Invalid(f"topics: choose from {', '.join(TOPICS)}")
    if uid and not re.fullmatch("[0-9a-f]{16}", uid):
        raise Invalid("uid: must be 16 hexadecimal digits")
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    webhook = Webhook(uid=uid or new_uid(), topics=[topic for topic in TOPICS if topic in topics])
    addresses.seal(webhook, addresses.Address(_checked_url(url, allow_http), secret))
    with changing(actor=actor) as change:
        if Webhook.objects.filter(uid=webhook.uid).exists():
            raise Conflict(
                "This form was sent before, so nothing was added. "
                "If that webhook's secret is lost, remove it and add it again.",
                code="exists",
            )
        if Webhook.objects.filter(tenant=actor.tenant).count() >= PER_TENANT:
            raise Conflict(f"The tenant is at its limit of {PER_TENANT} webhooks.", code="webhook_limit")
        webhook.label_note = labels.add(change, "label", label)
        event = change.record(
            EventType.WEBHOOK_CHANGED,
            note=webhook.label_note,
            webhook=webhook.uid,
            new="added",
            topics=webhook.topics,
        )
        webhook.created_at, webhook.queued_seq = change.now, event.seq
        change.add(webhook)
    return Endpoint.of(webhook), secret


def remove(uid: str, *, actor: Actor) -> None:
    actor.require(ADMINS, "remove webhooks")
    with changing(actor=actor) as change:
        webhooks.find(uid, actor=actor, lock=True).delete()
        change.record(EventType.WEBHOOK_CHANGED, webhook=uid, new="removed")


def disable(uid: str, *, actor: Actor) -> None:
    """Its queue and its place in the ledger stay, so `failures.retry` can go on with nothing lost."""
    actor.require(ADMINS, "disable webhooks")
    with changing(actor=actor) as change:
        if Webhook.objects.filter(tenant=actor.tenant, uid=uid, disabled=False).update(disabled=True):
            change.record(EventType.WEBHOOK_CHANGED, webhook=uid, new="disabled")


def _checked_url(given: str, allow_http: bool) -> str:
    given = checked_text("url", given, _URL_BYTES).strip()
    malformed = Invalid("url: must be a whole address, such as https://example.com/hooks")
    try:
        url = httpx.URL(given)
        url.host.encode("idna")  # as the resolver will
    except (httpx.InvalidURL, UnicodeError):
        raise malformed from None
    if url.scheme not in ("http", "https") or not url.host or " " in given or (url.port or 0) > 65535:
        raise malformed
    if url.scheme == "http" and url.host not in _LOOPBACK and not allow_http:
        raise Invalid("url: must use https, unless it is on this machine")
    return str(url)
