"""The local models as a judge: what they are given to read, and how sure they must be."""

import math
import operator
from array import array
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

from governance.judges.base import Answer, Claim, Pair, Support
from governance.judges.connection import ModelProcess
from governance.rules import passages, text
from governance.rules.grounding.speaker import FIRST_PERSON
from governance.rules.passages import Span
from governance.rules.reasons import Reason
from governance.rules.recall import Reranked

_URGENT_SECONDS, _BULK_SECONDS = 25.0, 120.0
_CLAIM_SENTENCES = 16
_EVIDENCE_SENTENCES = 512
_READ_WHOLE = 900  # characters of evidence
_PASSAGE, _PASSAGES = 300, 2  # of longer evidence: characters, and how many are read
_CONTRADICTED = 0.9
_OUTDATES = "A model reads this as outdating or contradicting a memory."


class Reading(NamedTuple):
    """Of one premise and hypothesis. Each score is from 0 to 1."""

    support: float
    update: float
    contradiction: float
    legible: bool  # nothing was cut off, and the hypothesis has no character that the model lacks


def premise(evidence: str, speaker: str | None) -> str:
    """Without a speaker, "I" is the scope's owner."""
    if not speaker and FIRST_PERSON.isdisjoint(text.words(evidence)):
        return evidence
    return f'{speaker or "User"} said: "{evidence}"'


class LocalModels:
    def __init__(self, process: ModelProcess, urgent: bool) -> None:
        self._process, self._urgent = process, urgent
        self.name: str = process.description["name"]
        self.embedder: str = process.description["embedder"]
        self.reranker: str = process.description["reranker"]
        self.reader: str | None = process.description["reader"]
        self.unrelated: float = process.description["unrelated"]
        self.multilingual: bool = process.description["multilingual"]
        self.patience = _URGENT_SECONDS if urgent else _BULK_SECONDS
        self._bars: dict[str, float] = process.description["bars"]

    def ping(self) -> None:
        self._process.ping()

    def vectors(self, texts: Sequence[str]) -> list[bytes]:
        return [bytes.fromhex(each) for each in self._ask("embed", ([each] for each in texts))]

    def rerank(self, question: str, passages: Sequence[str]) -> list[Reranked]:
        return [Reranked(*each) for each in self._ask("rerank", ((question, each) for each in passages))]

    def answers(self, question: str, passages: Sequence[str]) -> list[float]:
        return self._ask("answer", ((question, each) for each in passages))

    def _read(self, pairs: Sequence[tuple[str, str]]) -> list[Reading]:
        return [Reading(*each) for each in self._ask("read", pairs)]

    def _ask(self, task: str, items: Iterable[Sequence[str]]) -> list[Any]:
        return self._process.ask(task, list(map(list, items)), urgent=self._urgent, seconds=self.patience)

    def updates(self, pairs: Sequence[Pair]) -> list[Reason | None]:
        """The geometric mean of both directions. Most pairs score too low one way for the other to matter."""
        forward = self._read([(pair.old.text, pair.new.text) for pair in pairs])
        doubted = [at for at, each in enumerate(forward) if each.update >= self._bars["update"] ** 2]
        found: list[Reason | None] = [None] * len(pairs)
        for at, back in zip(
            doubted, self._read([(pairs[at].new.text, pairs[at].old.text) for at in doubted]), strict=True
        ):
            if (score := math.sqrt(forward[at].update * back.update)) >= self._bars["update"]:
                clear = score >= self._bars["clear"] and forward[at].legible and back.legible
                found[at] = Reason(
                    "model_contradiction",
                    _OUTDATES,
                    model=self.name,
                    model_score=round(score, 3),
                    clear=clear,
                )
        return found

    def support(self, claims: Sequence[Claim]) -> list[Support]:
        """Each sentence of a claim must be borne out: a model overlooks the second of two."""
        parts = [_Parts(claim) for claim in claims]
        self._find_closest([each for each in parts if len(each.claim.evidence) > _READ_WHOLE])
        asked = [[each.questions(at) for at in range(len(each.sentences))] for each in parts]
        read = iter(self._read([pair for claim in asked for sentence in claim for pair in sentence]))
        found = [self._weigh([list(islice(read, len(each))) for each in claim]) for claim in asked]
        vouched = [each for each, its in zip(parts, found, strict=True) if its.answer == Answer.SUPPORTED]
        self._find_closest([each for each in vouched if not each.closest and len(each.said) > 1])
        return [
            its._replace(span=each.rests_on) if its.answer == Answer.SUPPORTED else its
            for each, its in zip(parts, found, strict=True)
        ]

    def _weigh(self, by_sentence: list[list[Reading]]) -> Support:
        score = min(max(each.support * each.legible for each in own) for own in by_sentence)
        # In long evidence one passage may take back what another says.
        denied = [own for own in by_sentence if any(each.contradiction >= _CONTRADICTED for each in own)]
        answer = Answer.SUPPORTED if score >= self._bars["support"] else Answer.UNSUPPORTED
        return Support(Answer.CONTRADICTED if denied else answer, model=self.name, score=round(score, 3))

    def _find_closest(self, parts: Sequence["_Parts"]) -> None:
        texts = [
            (each.sentences, [each.claim.evidence[slice(*span)] for span in each.said]) for each in parts
        ]
        made = (
            array("b", each) for each in self.vectors([one for own in texts for some in own for one in some])
        )
        for each in parts:
            claimed, said = list(islice(made, len(each.sentences))), list(islice(made, len(each.said)))
            for ours in claimed:
                nearness = [
                    sum(map(operator.mul, ours, theirs)) / (math.hypot(*theirs) or 1) for theirs in said
                ]
                each.closest.append(sorted(range(len(said)), key=lambda at: -nearness[at]))


class _Parts:
    """A claim and its evidence, by sentence."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.sentences = [
            claim.text[slice(*span)] for span in passages.sentences(claim.text, _CLAIM_SENTENCES)
        ]
        self.said = passages.spans(claim.evidence, _EVIDENCE_SENTENCES)
        self.closest: list[list[int]] = []  # for each sentence of the claim, those of the evidence in order

    @property
    def rests_on(self) -> Span:
        return self.said[self.closest[0][0] if self.closest else 0]

    def questions(self, at: int) -> list[tuple[str, str]]:
        evidence = self.claim.evidence
        read = (
            passages.around(self.said, self.closest[at], _PASSAGE, _PASSAGES)
            if self.closest
            else [(0, len(evidence))]
        )
        return [(premise(evidence[slice(*span)], self.claim.speaker), self.sentences[at]) for span in read]
