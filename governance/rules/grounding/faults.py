"""Why a claim was refused: the words at fault, and how to repair it."""

from collections.abc import Iterable
from itertools import takewhile

from governance.rules import negation
from governance.rules.grounding.statements import Statement
from governance.rules.reasons import Reason
from governance.rules.sentence import Word, Words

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


def fault(code: str, words: Iterable[str] = ()) -> Reason:
    message, hint = _WORDING[code]
    return Reason(
        code, message, tuple(dict.fromkeys(word[:_LONGEST_WORD] for word in words))[:_MOST_WORDS], hint
    )


def merged(faults: list[Reason]) -> tuple[Reason, ...]:
    """One fault for each code."""
    codes = dict.fromkeys(each.code for each in faults)
    return tuple(
        fault(code, (w for each in faults if each.code == code for w in each.words)) for code in codes
    )


def stems(words: Words) -> set[str]:
    return set(map(negation.stem, words))


def explain(claim: Words, nearest: Statement | None) -> list[Reason]:
    """At least one fault of a claim that `nearest`, the sentence most like it, does not prove."""
    said = nearest.words if nearest else []
    added, dropped = _missing(claim, said), _missing(said, claim)
    unknown = _missing(list(takewhile(lambda word: word.is_name, claim)), said)
    # A "not" or a "maybe" is at fault only in a sentence that is about the same thing.
    matter = [word for word in claim if not (word.among("stopwords") or word.among("negators"))]
    differing = added + dropped if 2 * len(_missing(matter, said)) <= len(matter) else []
    blamed = {
        "unknown_subject": unknown,
        "numeral_invented": [word for word in added if word.figure],
        "polarity_changed": [word for word in differing if word.among("negators")],
        "not_asserted": [
            word for word in dropped if differing and (word.among("hedges") or word.lemma_among("attitudes"))
        ],
        "asserts_more_than_evidence": [
            word for word in added[len(unknown) :] if not (word.figure or word.among("negators"))
        ],
    }
    if found := [fault(code, _written(words)) for code, words in blamed.items() if words]:
        return found
    if nearest and nearest.withdrawn:
        return [fault("not_asserted")]
    remaining = map(negation.stem, said)
    if not all(stem in remaining for stem in map(negation.stem, claim) if stem.isalnum()):
        moved = [word for word, other in zip(claim, said, strict=False) if word.form != other.form]
        return [fault("relation_transposed", _written(moved))]
    forms = {word.form for word in said}
    changed = [word for word in claim if word.form not in forms]
    return [fault("asserts_more_than_evidence", _written(changed or dropped or claim))]


def _missing(words: Words, others: Words) -> Words:
    known = stems(others)
    return [word for word in words if negation.stem(word) not in known and _says_something(word)]


def _says_something(word: Word) -> bool:
    return word.form not in ("do", "does", "did", "i", "my") and (
        len(word.form) > 1 or word.form not in ",.;:-'"
    )


def _written(words: Words) -> list[str]:
    return [word.written for word in words]
