"""Other orders of a sentence's words that say the same."""

from collections.abc import Iterator
from dataclasses import replace

from governance.rules.grounding import lexicon, verbs
from governance.rules.grounding.reading import Words


def _marked(words: Words, marks: str) -> Words:
    return [replace(words[0], marks=marks), *words[1:]] if words else []


def _active(words: Words) -> Iterator[Words]:
    """The refund was approved by Edda: Edda approved the refund."""
    at = next((at for at, word in enumerate(words) if not word.is_open or verbs.is_finite(word)), 0)
    if at and verbs.is_passive(words[at]) and at + 2 < len(words) and words[at + 1].form == "by":
        end = next(
            (n for n in range(at + 3, len(words)) if not words[n].is_open or words[n].marks), len(words)
        )
        if shape := {"was ed": "ed", "is ed": "s"}.get(words[at].shape):
            yield [*words[at + 2 : end], replace(words[at], shape=shape), *words[:at], *words[end:]]


def _unfronted(words: Words) -> Iterator[Words]:
    """In March, Kito cancelled: Kito cancelled in March."""
    if words[0].form in lexicon.PREPOSITIONS:
        end = next((at for at, word in enumerate(words) if at > 1 and word.after_pause), 0)
        if end:
            yield _marked(words[end:], "") + words[:end]


def variants(words: Words) -> list[Words]:
    return [words, *_active(words), *_unfronted(words)]
