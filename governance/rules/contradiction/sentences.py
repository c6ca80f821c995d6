"""A sentence as the clauses that it asserts."""

from collections.abc import Iterator

from governance.rules import wordlists
from governance.rules.contradiction import vocabulary, words
from governance.rules.contradiction.clause import Clause
from governance.rules.contradiction.parties import POSSESSIVES, Cast, read_party
from governance.rules.contradiction.predicates import is_verb, read_predicate
from governance.rules.contradiction.words import Word

_LONGEST_OPENING = 8
_CONJUNCTIONS = frozenset({"and", "but", "so", "because", "although", "while", "whereas"})


def clauses(sentence: str, cast: Cast) -> Iterator[Clause]:
    """The clauses that assert something: not those of a question, a condition or a guess."""
    found = words.read(sentence)
    if sentence.rstrip().endswith(("?", "？")) or any(word.form in ("if", "unless") for word in found):
        return
    before, cased = None, any(word.capital and word.form != "i" for word in found)
    for run in _runs(found):
        clause = _clause(run, cast, before)
        before = clause or before
        if clause:
            clause.cased = cased
        if clause and not any(map(_hedges, run)) and clause.owned not in vocabulary.words("one-of-many"):
            yield clause


def _hedges(word: Word) -> bool:
    return word.form in vocabulary.words("hedges") or word.written == "may"


def _runs(sentence: list[Word]) -> Iterator[list[Word]]:
    run: list[Word] = []
    for position, word in enumerate(sentence):
        ahead = sentence[position + 1 : position + 4]
        if word.form in _CONJUNCTIONS and run and (word.form in ("but", "because") or _opens_clause(ahead)):
            yield run
            run = []
            continue
        if run and (word.gap == ";" or (word.form in ("i", "my") and _interrupts(run, word))):
            yield run
            run = []
        run.append(word)
    yield run


def _interrupts(run: list[Word], word: Word) -> bool:
    return word.gap == "," and run[0].form not in wordlists.words("sentence-openers")


def _opens_clause(ahead: list[Word]) -> bool:
    ahead = [word for word in ahead if word.form not in vocabulary.words("fillers")]
    if len(ahead) < 2:
        return False
    first = ahead[0]
    if first.form in ("i", "we", "he", "she", "they", "it"):
        return True
    if first.capital or first.form in POSSESSIVES:
        return any(map(is_verb, ahead[1:]))
    return is_verb(first) and not first.form.endswith("ing")


def _clause(run: list[Word], cast: Cast, before: Clause | None) -> Clause | None:
    start = _after_opening(run)
    if start == len(run):
        return None
    clause, rest = read_party(run[start:], cast, before)
    clause.opening = run[:start]
    read_predicate(clause, rest)
    return clause if clause.predicate and (clause.party or clause.denial or len(rest) > 2) else None


def _after_opening(run: list[Word]) -> int:
    if not run or run[0].form not in wordlists.words("sentence-openers"):
        return 0
    for position, word in enumerate(run[1 : _LONGEST_OPENING + 1], 1):
        if word.form in ("i", "he", "she", "we") or (word.gap in (",", ":") and not word.is_number):
            return position
    return 0 if not run[0].is_content and run[0].form not in _CONJUNCTIONS else 1
