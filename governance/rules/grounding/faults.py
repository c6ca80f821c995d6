"""Why a claim was refused: the words at fault, and how to repair it."""

from collections.abc import Iterable
from typing import NamedTuple

from governance.rules.grounding import lexicon
from governance.rules.grounding.reading import Words
from governance.rules.grounding.statements import Statement

_MOST_WORDS = 20
_LONGEST_WORD = 80

_WORDING = {
    "asserts_more_than_evidence": (
        "The claim says something that no single sentence of the evidence says.",
        "Keep to the words and the tense of one sentence, or quote evidence that says the rest.",
    ),
    "unknown_subject": (
        "The evidence does not name who the claim is about.",
        'Quote the sentence that names them, or send `speaker` if the evidence says "I".',
    ),
    "relation_transposed": (
        "The claim puts the evidence's words in other roles.",
        "Keep who does what to whom in the order of the evidence.",
    ),
    "numeral_invented": (
        "The claim has a number or date that the evidence does not give.",
        "Copy numbers, units and dates from the evidence.",
    ),
    "polarity_changed": (
        "The claim and the evidence differ in what they deny.",
        "Keep each negation, with everything that it applies to.",
    ),
    "not_asserted": (
        "The evidence asks, supposes, reports or doubts this, and does not state it.",
        "Keep the hedge, the condition or who said it in the claim.",
    ),
}


class Fault(NamedTuple):
    code: str
    message: str
    words: tuple[str, ...]
    hint: str


def fault(code: str, words: Iterable[str] = ()) -> Fault:
    message, hint = _WORDING[code]
    return Fault(
        code, message, tuple(dict.fromkeys(word[:_LONGEST_WORD] for word in words))[:_MOST_WORDS], hint
    )


def merged(faults: list[Fault]) -> tuple[Fault, ...]:
    """One fault for each code."""
    codes = dict.fromkeys(each.code for each in faults)
    return tuple(
        fault(code, (w for each in faults if each.code == code for w in each.words)) for code in codes
    )


def explain(claim: Words, nearest: Statement | None) -> list[Fault]:
    """At least one fault of a claim that `nearest`, the sentence most like it, does not support."""
    said = nearest.readings[-1] if nearest else []
    said_keys, claimed_keys = {word.key for word in said}, {word.key for word in claim}
    added = [word for word in claim if word.key not in said_keys]
    dropped = [word for word in said if word.key not in claimed_keys]
    subject = claim[: next((at for at, word in enumerate(claim) if not word.is_name), len(claim))]
    unknown = [word for word in subject if word.key not in said_keys]
    new = [word for word in claim[len(subject) :] if word.key not in said_keys]
    doubts = (nearest.doubts if nearest else []) + [
        word.written for word in dropped if word.lemma in lexicon.ATTITUDES
    ]
    blamed = {
        "unknown_subject": [word.written for word in unknown],
        "numeral_invented": [word.written for word in added if word.is_number],
        "polarity_changed": [word.written for word in added + dropped if word.form in lexicon.NEGATORS],
        "not_asserted": doubts,
        "asserts_more_than_evidence": [
            word.written for word in new if not word.is_number and word.form not in lexicon.NEGATORS
        ],
    }
    if found := [fault(code, words) for code, words in blamed.items() if words]:
        return found
    if nearest and nearest.withdrawn:
        return [fault("not_asserted")]
    if moved := _out_of_order(claim, said):
        return [fault("relation_transposed", moved)]
    shapes = {(word.key, word.shape) for word in said}
    changed = [word for word in claim if (word.key, word.shape) not in shapes]
    return [fault("asserts_more_than_evidence", (word.written for word in changed or dropped or claim))]


def _out_of_order(claim: Words, said: Words) -> list[str]:
    remaining = iter(said)
    if all(any(word.key == other.key for other in remaining) for word in claim):
        return []
    return [word.written for word, other in zip(claim, said, strict=False) if word.key != other.key]
