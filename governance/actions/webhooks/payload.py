"""What a message says: ids and a link, never text."""

import json

from django.conf import settings

from governance.models import Event

VERSION = 1
_DETAILS = ("erasure", "certificate", "due_at", "codes", "choice")


def of(event: Event, topic: str) -> bytes:
    entry = event.entry
    page = "/erasures/" if topic.startswith("erasure.") else f"/reviews/{entry['review']}/"
    data = {
        "version": VERSION,
        **{name: entry[name] for name in ("tenant", "seq", "source", "review", "memory") if name in entry},
        **{name: event.data[name] for name in _DETAILS if name in event.data},
        "url": settings.PUBLIC_URL.rstrip("/") + page,
    }
    return json.dumps({"type": topic, "timestamp": entry["at"], "data": data}).encode()
