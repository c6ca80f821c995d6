"""Previewing and erasing one person, in a store and in one ten times its size."""

import itertools
import json
from functools import partial

from tests.benchmarks.speed import corpus, measure

_BATCH = 1000


def _shared(number):
    """All customers in one place, so that ten times as many share each given name."""
    return corpus.memory(number) | {"shared": True}


def _in_own_scope(number):
    """As agents write: a scope for each user, whose name stands once."""
    user, write = number // corpus.PER_PERSON, corpus.memory(number)
    name = corpus.person(user)
    text = write["text"].removeprefix(f"{name} ")
    text = text[0].upper() + text[1:] if number % corpus.PER_PERSON else f"User's name is {name}"
    return {"text": text, "scope": f"user-{user}"}


def _fill(store, write, size):
    for start in range(0, size, _BATCH):
        store.agent.call("/api/v1/memories/batch", {"writes": list(map(write, range(start, start + _BATCH)))})


def _seconds(store, people):
    def preview_and_erase(number):
        target = {"subject": corpus.person(number)}
        shown = json.loads(store.admin.call("/api/v1/erasures", target | {"dry_run": True}))
        assert len(shown["memories"]) == corpus.PER_PERSON
        store.admin.call("/api/v1/erasures", target, 201)

    return measure.median_seconds(preview_and_erase, itertools.islice(people, 3))


def one_person(folder, serving, row, size=3000):
    for number, (layout, write) in enumerate({"a scope each": _in_own_scope, "no scopes": _shared}.items()):
        with serving(folder / f"lesser{number}") as lesser, serving(folder / f"greater{number}") as greater:
            _fill(lesser, write, size)
            _fill(greater, write, 10 * size)
            turns = (partial(_seconds, store, itertools.count(1)) for store in (lesser, greater))
            then, now = (1000 * seconds for seconds in measure.in_turns(*turns))
            what = f"preview and erase a person, {layout}, {10 * size:,}"
            row(what, f"{now:.0f} ms", f"{then:.0f} ms at {size:,}", now / then)
