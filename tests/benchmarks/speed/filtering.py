"""Filtered lists and recalls as the store grows. Each filter passes as many memories at either size."""

import json
from functools import partial
from urllib.parse import urlencode

from tests.benchmarks.speed import corpus, measure

_PER_SCOPE = 20
_LISTS = {
    "a tag that most have": {"tags": "crm"},
    "one value of metadata": {"metadata": json.dumps({"row": 8})},
    "a week": {"date_from": "2001-01-01", "date_to": "2001-01-07"},
    "a word that most have": {"q": "crm"},
}


def grow(store, size):
    """Half are unscoped, and the rest lie in small scopes."""
    for start in range(store.size, size, 1000):
        writes = [
            corpus.memory(n)
            | {"tags": ["crm"], "metadata": {"row": n}}
            | ({"date": f"2001-01-{n % 28 + 1:02}"} if n < 200 else {})
            for n in range(start, start + 1000)
        ]
        store.agent.call("/api/v1/memories/batch", {"writes": writes[::2]})
        scoped = [each | {"scope": f"u{each['metadata']['row'] // _PER_SCOPE}"} for each in writes[1::2]]
        store.rival.call("/api/v1/memories/batch", {"writes": scoped})
    store.size = size


def timings(store):
    paths = {f"list by {name}": f"/api/v1/memories?{urlencode(query)}" for name, query in _LISTS.items()}
    paths["a page of scopes"] = "/api/v1/scopes"
    found = {
        name: partial(measure.median_seconds, store.agent.call, [path] * 5) for name, path in paths.items()
    }
    recall, question = partial(store.agent.call, "/api/v1/recall"), {"query": corpus.question(8)}
    for name, given in (("metadata", {"metadata": {"row": 8}}), ("a tag that most have", {"tags": ["crm"]})):
        found[f"recall by {name}"] = partial(measure.median_seconds, recall, [question | given] * 5)
    return found
