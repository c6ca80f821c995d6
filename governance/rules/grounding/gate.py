"""Each sentence of a claim is proved by one sentence of the evidence, refuted by one, or left open."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from governance.rules import sentence, text, trimming
from governance.rules.grounding import faults, refuting, speaker, statements
from governance.rules.grounding.statements import Statement
from governance.rules.reasons import Reason
from governance.rules.sentence import Words

# Sentences meet by hash, so only these would grow with the product of the two lengths.
_VOICES = 8
_ALIKE = 8
_EXPLAINED = 8


class GateResult(NamedTuple):
    """Proved if it has a `grounding`. Otherwise it has faults, and is either refuted or only unproven."""

    grounding: Literal["grounded_verbatim", "grounded_resolved"] | None
    faults: tuple[Reason, ...] = ()
    refuted: bool = False  # the evidence provably says otherwise, so no model may admit the claim


def judge(claim: str, evidence: str, speaker: str | None = None) -> GateResult:
    if claim.strip() and claim.split() == evidence.split():
        return GateResult("grounded_verbatim")
    if not (claimed := statements.read(claim, speaker)):
        return GateResult(None, (faults.fault("asserts_more_than_evidence"),))
    said = _Evidence(evidence, speaker)
    proofs = [said.proof(each) for each in claimed]
    unproven = [each for each, proof in zip(claimed, proofs, strict=True) if not proof]
    if not unproven:
        return GateResult("grounded_verbatim" if set(proofs) == {"quoted"} else "grounded_resolved")
    if refutations := [found for each in unproven if (found := said.refutation(each))]:
        return GateResult(None, faults.merged(refutations), refuted=True)
    return GateResult(
        None, faults.merged([found for each in unproven[:_EXPLAINED] for found in said.faults(each)])
    )


class _Reading(NamedTuple):
    words: Words  # a sentence, or a safe trim of it
    place: int
    statement: Statement


class _Evidence:
    def __init__(self, evidence: str, speaker: str | None) -> None:
        self._speaker = speaker or ""
        self._statements = statements.read(evidence, speaker)
        self._given = {word.form for each in self._statements for word in each.words}
        self._voices = list(dict.fromkeys(each.voice for each in self._statements))[:_VOICES]
        self._exact: dict[tuple[str, ...], list[_Reading]] = defaultdict(list)
        self._alike: dict[tuple[str, ...], list[_Reading]] = defaultdict(list)
        for place, each in enumerate(self._statements):
            # After a label only "I" is resolved: "Rumour: Noor owns a boat" has one too.
            spoken = each.body is not each.words and each.body[0].form in ("i", "my")
            for words in trimming.trims(each.words) + (trimming.trims(each.body) if spoken else []):
                reading = _Reading(words, place, each)
                self._exact[sentence.forms(words)].append(reading)
                if len(words) <= sentence.LONGEST:
                    self._alike[refuting.outline(words)].append(reading)

    def proof(self, claim: Statement) -> Literal["quoted", "resolved"] | None:
        for words, voice in self._wordings(claim):
            for said in self._exact.get(sentence.forms(words), [])[-_ALIKE:]:
                if _is_heard(said, words, voice) and not self._denied_later(said):
                    is_quote = text.canonical(claim.written) == text.canonical(said.statement.written)
                    return "quoted" if is_quote else "resolved"
        return None

    def refutation(self, claim: Statement) -> Reason | None:
        if claim.withdrawn:
            return None
        for words, voice in self._wordings(claim):
            alike = self._alike.get(refuting.outline(words), [])
            # Among several such sentences, the claim may be about any, or sum them up.
            if not alike or alike[0].place != alike[-1].place or alike[0].statement.revised:
                continue
            for said in alike:
                if _is_heard(said, words, voice) and (
                    found := refuting.refutation(words, said.words, self._given)
                ):
                    return found
        return None

    def faults(self, claim: Statement) -> list[Reason]:
        wordings = [words for words, _ in self._wordings(claim)]
        # Blame the words as the speaker would have put them, if the evidence is in the first person.
        stems = faults.stems(claim.words)
        nearest = max(self._statements, key=lambda each: len(stems & faults.stems(each.words)), default=None)
        is_spoken = nearest and any(word.form in speaker.FIRST_PERSON for word in nearest.words)
        return faults.explain(wordings[1] if is_spoken and len(wordings) > 1 else claim.words, nearest)

    def _wordings(self, claim: Statement) -> Iterator[tuple[Words, str | None]]:
        """The claim as it is, then as each voice of the evidence would say it."""
        yield claim.words, claim.voice
        for voice in self._voices:
            if voice is not None and len(claim.words) <= sentence.LONGEST:
                for words in speaker.as_spoken(claim.words, voice, is_speaker=voice == self._speaker):
                    yield words, voice

    def _denied_later(self, said: _Reading) -> bool:
        alike = self._alike.get(refuting.outline(said.words), [])[-_ALIKE:]
        return any(later.place > said.place and refuting.denial(said.words, later.words) for later in alike)


def _is_heard(said: _Reading, words: Words, voice: str | None) -> bool:
    """Whether the sentence stands, and any "I" in it is the claim's."""
    is_personal = not speaker.FIRST_PERSON.isdisjoint(sentence.forms(words))
    return not said.statement.withdrawn and (not is_personal or said.statement.voice == voice)
