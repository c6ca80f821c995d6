"""What a token for each conversation costs."""

import json
from functools import partial

from tests.benchmarks.speed import corpus, measure

_NARROW, _SCOPE = "/api/v1/tokens/narrow", {"scope": "user-1"}


def against_plain_tokens(folder, serving, row, count=200):
    with serving(folder / "narrowing") as store:
        store.grow_to(1000)
        agent = store.agent
        token = json.loads(agent.call(_NARROW, _SCOPE, 201))["token"]
        narrowed = measure.Connection(agent.port, {"Authorization": f"Bearer {token}"})
        questions = [{"query": corpus.question(number)} | _SCOPE for number in range(count)]
        calls = [
            (lambda body: agent.call(_NARROW, body, 201), [_SCOPE] * count),
            (agent.call, ["/api/v1/me"] * count),
            (partial(narrowed.call, "/api/v1/recall"), questions),
            (partial(agent.call, "/api/v1/recall"), questions),
        ]
        seconds = measure.in_turns(*(partial(measure.median_seconds, *each) for each in calls))
        narrow, me, bound, plain = (1000 * each for each in seconds)
        row("narrow a token", f"{narrow:.2f} ms", f"GET /me {me:.2f} ms", narrow / me)
        row("recall with a narrowed token", f"{bound:.2f} ms", f"its parent {plain:.2f} ms", bound / plain)
