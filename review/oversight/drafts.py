"""What the erasure pages carry from one address to the next: a name, a typed reason, a salt.

So that Back and reload work, it waits in the session, sealed under a random token that only the address
holds. Neither a proxy's log nor the session table shows anything, and it ends with the sign-in.
A sealed link (review/addresses.py) would not do: it stays readable in its browser after the erasure.
"""

import base64
import json
import secrets
from typing import Any

from django.http import HttpRequest

from governance.proofs import sealing
from governance.queries.actors import Actor

_SESSION_KEY = "erasure_drafts"
_KEPT = 40


class Drafts:
    def __init__(self, request: HttpRequest, actor: Actor) -> None:
        self._session, self._tenant = request.session, actor.tenant.uid
        self._all: dict[str, dict[str, str]] = dict(request.session.get(_SESSION_KEY, {}))

    def add(self, value: dict[str, Any], after: str = "") -> str:
        """Returns its token. `after` is the token of the step that led to it."""
        token = secrets.token_urlsafe(24)
        flow = self._entry(after).get("flow") or self._handle(token)
        self._all[self._handle(token)] = {"flow": flow}
        self.replace(token, value)
        return token

    def replace(self, token: str, value: dict[str, Any]) -> None:
        sealed = self._sealer(token).seal(json.dumps(value).encode(), self._tenant)
        self._entry(token)["sealed"] = base64.b64encode(sealed).decode()
        self._save()

    def read(self, token: str) -> dict[str, Any] | None:
        if not (sealed := self._entry(token).get("sealed")):
            return None
        return dict(json.loads(self._sealer(token).open(base64.b64decode(sealed), self._tenant)))

    def close(self, token: str, erasure: str) -> None:
        """Drop the text of every step that led to this erasure, and leave only its id."""
        flow = self._entry(token).get("flow")
        self._all |= {
            handle: {"erasure": erasure}
            for handle, each in self._all.items()
            if flow and each.get("flow") == flow
        }
        self._save()

    def closed_by(self, token: str) -> str | None:
        return self._entry(token).get("erasure")

    def _entry(self, token: str) -> dict[str, str]:
        return self._all.get(self._handle(token), {})

    def _handle(self, token: str) -> str:
        return sealing.derive(token.encode(), f"draft/handle/{self._tenant}").hex()[:24]

    def _sealer(self, token: str) -> sealing.Sealer:
        return sealing.Sealer(sealing.derive(token.encode(), "draft/key"))

    def _save(self) -> None:
        self._session[_SESSION_KEY] = dict(list(self._all.items())[-_KEPT:])
