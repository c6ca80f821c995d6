"""What a message says: ids and a link, never text."""

import json

from django.conf import settings

from governance.models import Event

VERSION = 1
_DETAILS = ("erasure", "certificate", "due_at", "codes", "choice", "rule", "checked", "wrong")
_LAG = ("open_reviews", "oldest_seconds")


def of(event: Event, topic: str) -> bytes:
    entry = event.entry
    data = {
        "version": VERSION,
        **{name: entry[name] for name in ("tenant", "seq", "source", "review", "memory") if name in entry},
        **{name: event.data[name] for name in (*_DETAILS, *_LAG) if name in event.data},
        "url": settings.PUBLIC_URL.rstrip("/") + _page(event, topic),
    }
    return json.dumps({"type": topic, "timestamp": entry["at"], "data": data}).encode()


def _page(event: Event, topic: str) -> str:
    if topic == "queue.behind":
        return "/queue/"
    if topic.startswith("rule."):
        return f"/rules/{event.data['rule']}/"
    return "/erasures/" if topic.startswith("erasure.") else f"/reviews/{event.entry['review']}/"
