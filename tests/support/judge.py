"""A judge that says what it is told to, with vectors that are near when texts share words."""

import re
import zlib

import numpy as np
from django.db import connection

from governance.judges.base import Answer, Support
from governance.rules.reasons import Reason
from governance.rules.recall import Reranked
from governance.rules.recall.blending import FITTED


class FakeJudge:
    name = "fake/model"
    embedder, reranker = FITTED["embedder"]["id"], FITTED["reranker"]["id"]  # so recall uses its heads
    reader = FITTED["reader"]["id"]
    unrelated = 0.36
    multilingual = False
    patience = 25.0

    def __init__(self):
        self.outdates = lambda old, new: False
        self.answer = None  # to every claim; None leaves it to the rules' word
        self.clear = True
        self.pairs, self.claims, self.embedded, self.reranked, self.read_closely = [], [], [], [], []
        self.means = {}  # a text whose vector is that of another
        self.asked_under_lock = 0

    def opposes(self, *texts):
        """These contradict each other, and nothing else does."""
        self.outdates = lambda old, new: old in texts and new in texts

    def ping(self):
        pass

    def vectors(self, texts):
        self.embedded += texts
        return [_vector(self.means.get(text, text)) for text in texts]

    def rerank(self, question, passages):
        self.reranked += (passages := [each.removeprefix("User: ") for each in passages])
        return [Reranked(30 * each - 21, _answers(each)) for each in self._cosines(question, passages)]

    def answers(self, question, passages):
        self.read_closely += (passages := [each.removeprefix("User: ") for each in passages])
        return list(map(_answers, self._cosines(question, passages)))

    def _cosines(self, question, passages):
        ours, *theirs = (
            np.frombuffer(_vector(self.means.get(e, e)), np.int8).astype(float) for e in (question, *passages)
        )
        return [float(ours @ each / np.linalg.norm(ours) / np.linalg.norm(each)) for each in theirs]

    def support(self, claims):
        self.claims += claims
        if self.answer is None:
            return [Support(Answer.UNSUPPORTED) for _ in claims]
        score = 0.987 if self.answer == Answer.SUPPORTED else 0.012
        return [Support(self.answer, model=self.name, score=score, span=(0, 9)) for _ in claims]

    def updates(self, pairs):
        self.asked_under_lock += connection.in_atomic_block
        texts = [(pair.old.text, pair.new.text) for pair in pairs]
        self.pairs += texts
        found = Reason(
            "model_contradiction", "Outdates a memory.", model=self.name, model_score=0.975, clear=self.clear
        )
        return [found if self.outdates(*each) else None for each in texts]


def _answers(cosine):
    return max(6 * cosine - 4.4, -1)


def _vector(text):
    words = [
        np.random.default_rng(zlib.crc32(w.encode())).normal(size=256)
        for w in re.findall(r"\w+", text.lower())
    ]
    total = sum(words, np.zeros(256))
    total = total / (np.linalg.norm(total) or 1) + 0.75 / 16  # all texts are a little alike
    return (total / abs(total).max() * 127).astype(np.int8).tobytes()
