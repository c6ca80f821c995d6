"""Writes with the models on, beside a plain `transformers` loop over the same pairs."""

import json
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import torch
import transformers

from governance.clients import Client
from governance.judges import choice
from governance.judges.base import Answer, Claim, Pair, Saying
from governance.judges.local import LocalModels
from governance.judges.networks import heads
from governance.judges.networks.loading import Network
from governance.judges.networks.reader import Read
from tests.benchmarks.speed import measure
from tests.support.processes import model_processes
from training.fit import rows

_API = "/api/v1"
_scopes = (f"user-{number}" for number in count())


class PlainLoop:
    """In the model process's place: one pair at a time, through the model's own `forward`."""

    def __init__(self):
        self._network = Network(
            choice.PINNED[choice.NLI_MODEL], transformers.AutoModelForSequenceClassification
        )
        self._heads = heads.of(self._network.fingerprint)
        self.description = {"name": "plain", "bars": self._heads.bars}
        self.description |= {
            "embedder": "",
            "reranker": "",
            "reader": None,
            "unrelated": 0,
            "multilingual": False,
        }

    def ask(self, task, items, **_):
        # Vectors cost this side nothing.
        return [self._read(*each) if task == "read" else "01" for each in items]

    @torch.inference_mode()
    def _read(self, premise, hypothesis):
        tokens = self._network.tokeniser(premise, hypothesis, return_tensors="pt")
        output = self._network.model(**tokens, output_hidden_states=True)
        entailment, _, contradiction = output.logits.softmax(1).T
        read = Read(entailment, contradiction, [each.mean(1) for each in output.hidden_states[1:]], [True])
        return [*map(float, self._heads.scores(read)), float(contradiction), True]


def _timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def _send(store, writes):
    return json.loads(store.agent.call(f"{_API}/memories/batch", {"writes": writes}))["results"]


def _by_model(result):
    """Whether the rules left it to the model."""
    return any(each["model"] for each in result["reasons"]) or (
        result["memory"] and result["memory"]["grounding"] in ("grounded_model", "ungrounded")
    )


def _claims():
    found, said = [], ()
    for _, speaker, evidence, claim in rows("support"):
        said = said if evidence == '"' else (evidence, speaker or None)
        found.append(Claim(claim, *said))
    return random.Random(1).sample(found, len(found))


def _pairs():
    found = [(old, new) for _, old, new in rows("updates")]
    return random.Random(1).sample(found, len(found))


def against_a_plain_loop(store, row):
    plain, size = LocalModels(PlainLoop(), urgent=False), 48
    claims, pairs = iter(_claims()), iter(_pairs())

    def evidence():
        some = [next(claims) for _ in range(size)]
        writes = [each._asdict() | {"scope": next(_scopes)} for each in some]
        results, ours = _timed(lambda: _send(store, writes))
        found, theirs = _timed(lambda: plain.support(some))
        same = [
            (result["outcome"] != "refused") == (each.answer == Answer.SUPPORTED)
            for result, each in zip(results, found, strict=True)
            if _by_model(result)
        ]
        return ours, theirs, same

    def updates():
        some = [(*next(pairs), next(_scopes)) for _ in range(size)]
        _send(store, [{"text": old, "scope": scope} for old, _, scope in some])
        results, ours = _timed(
            lambda: _send(store, [{"text": new, "scope": scope} for _, new, scope in some])
        )
        found, theirs = _timed(
            lambda: plain.updates([Pair(Saying(old), Saying(new)) for old, new, _ in some])
        )
        same = [
            (result["outcome"] == "quarantined") == bool(each)
            for result, each in zip(results, found, strict=True)
            if not any(reason["code"] == "contradiction" for reason in result["reasons"])
        ]
        return ours, theirs, same

    for what, one_round in (("with evidence", evidence), ("that meet a memory", updates)):
        *seconds, same = zip(*(one_round() for _ in range(5)), strict=True)
        ours, theirs = (size / statistics.median(each) for each in seconds)
        verdicts = [each for some in same for each in some]
        agreed = f"{sum(verdicts)} of {len(verdicts)} verdicts the same"
        row(f"judged writes {what}", f"{ours:.1f}/s", f"plain loop {theirs:.1f}/s; {agreed}", ours / theirs)


def _latencies(store, claims, scope):
    times = []
    for claim in claims:
        write = claim._asdict() | {"scope": scope}
        times.append(1000 * _timed(lambda w=write: _send(store, [w]))[1])
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    return cuts[49], cuts[98]


def one_write(store, row):
    """Each brings evidence, and meets a scope of 200 memories or more."""
    scope, pairs, claims = next(_scopes), _pairs(), _claims()
    store.site.run("policy", "unsupported=mark")  # so that most go on to be compared
    _send(store, [{"text": old, "scope": scope} for old, _ in pairs[:200]])
    p50, p99 = _latencies(store, claims[:150], scope)
    row("one judged write, p99", f"{p99:.0f} ms", f"p50 {p50:.0f} ms", p99 / p50)

    writes = [{"text": new, "scope": f"bulk-{at // 100}"} for at, (_, new) in enumerate(pairs[:1000])]
    token = store.agent.headers["Authorization"].removeprefix("Bearer ")
    with Client(store.site.url, token) as client, ThreadPoolExecutor(1) as pool:
        batch = pool.submit(_timed, lambda: client.write_many(writes))
        busy, _ = _latencies(store, claims[150:190], scope)
        results, seconds = batch.result()
    row("one judged write beside a batch, p50", f"{busy:.0f} ms", f"{p50:.0f} ms alone", busy / p50)
    assert not any("not_judged" in each.codes for each in results)
    row("that batch of 1,000, resumed by the client", f"{seconds:.0f} s", "its time-out, 30 s", seconds / 30)


def megabytes(store):
    """Of the server, its workers and the model process, with shared pages counted once."""
    writes = [{"text": new, "scope": next(_scopes)} for _, new in _pairs()[:64]]
    measure.per_second(
        lambda each, write: each.call(f"{_API}/memories", write, 201), store.clients(8), writes
    )
    pid = store.site.process.pid
    children = map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())
    sums = [Path(f"/proc/{each}/smaps_rollup") for each in {pid, *children, *model_processes(store.site)}]
    lines = [line for each in sums for line in each.read_text().splitlines()]
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024
