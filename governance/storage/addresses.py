"""A webhook's URL and signing secret. Both are sealed, since a URL often holds a credential."""

import json
from dataclasses import asdict, dataclass

from governance.models import Webhook
from governance.storage.keyring import wrapper


@dataclass(frozen=True, repr=False)
class Address:
    url: str
    secret: str
    version: int = 1


def seal(webhook: Webhook, address: Address) -> None:
    webhook.sealed_address = wrapper().seal(json.dumps(asdict(address)).encode(), f"webhook/{webhook.uid}")


def of(webhook: Webhook) -> Address:
    return Address(**json.loads(wrapper().open(bytes(webhook.sealed_address), f"webhook/{webhook.uid}")))
