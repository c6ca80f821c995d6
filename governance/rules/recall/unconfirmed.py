"""Details of a question that a memory does not bear out, and that the models overlook.

Such a memory may still answer, as "Moved to Denver in March" does "Where did I live in May?". So it is shown,
but never with confidence.
"""

from collections.abc import Container

from governance.rules import figures, sentence, text, wordlists
from governance.rules.figures import Figure
from governance.rules.recall.focusing import Focus
from governance.rules.recall.question import related

MOST_SCORE = 0.25


class Details:
    def __init__(self, focused: Focus) -> None:
        self._dates, self._people = _dates(focused.query.written), _people(focused)

    def unconfirmed(self, said: str, met: Container[str]) -> tuple[str, ...]:
        """As the question spells them. `met` are its terms that the memory has, or has a word for."""
        missed = [written for term, written in self._people.items() if term not in met]
        theirs = _dates(said) if self._dates else {}
        if len(theirs) == 1:  # two may be the ends of a range
            [only] = theirs.values()
            if all(figures.differ(ours, only) for ours in self._dates.values()):
                missed += self._dates
        return tuple(missed)


def _dates(passage: str) -> dict[str, Figure]:
    """By spelling, without limits such as "since March". "Tuesdays" is as good as "Tuesday"."""
    words = sentence.read(passage)
    return {
        word.written: Figure("date", {part.removesuffix("s"): n for part, n in word.figure.parts.items()})
        for at, word in enumerate(words)
        if word.figure and word.figure.kind == "date" and not sentence.is_bounded(words, at)
    }


def _people(focused: Focus) -> dict[str, str]:
    """By term, whom keywords may be about, though no grammar says so: "Anna allergy", "wife car"."""
    query, relatives = focused.query, related("relative")
    if not wordlists.words("stopwords").isdisjoint(query.words):
        return {}
    found = {}
    for at, word in enumerate(query.words):
        term, written = text.lemma(word), query.quote((at, at + 1))
        is_name = written.istitle() and word.isalpha() and not text.is_ordinary(word)
        if term in focused.weights and (is_name or not relatives.isdisjoint({term, *related(term)})):
            found[term] = written
    return found if len(focused.weights) > 1 else {}
