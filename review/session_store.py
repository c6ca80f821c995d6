"""Django's sessions, stored under a hash of the cookie, so that reading the table signs nobody in."""

from typing import Any

from django.contrib.sessions.backends import db
from django.utils import timezone

from governance.proofs.sealing import sha256


def _hashed(key: str | None) -> str:
    return sha256((key or "").encode(errors="replace")).hex()[:40]  # the column's width


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Any:
        live = self.model.objects.filter(expire_date__gt=timezone.now())
        if (found := live.filter(session_key=_hashed(self.session_key)).first()) is None:
            self._session_key = None  # so that a key which a visitor chose is never taken up
        return found

    def create_model_instance(self, data: dict[str, Any]) -> Any:
        row = super().create_model_instance(data)
        row.session_key = _hashed(row.session_key)
        return row

    def exists(self, session_key: str) -> bool:
        return super().exists(_hashed(session_key))

    def delete(self, session_key: str | None = None) -> None:
        super().delete(_hashed(session_key or self.session_key))
