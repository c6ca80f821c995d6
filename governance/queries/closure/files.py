"""Documents that are a person's file, where most lines are about them and hardly any names them."""

import re
from collections.abc import Sequence

from governance.models import Document, Sentence
from governance.queries.closure import redaction
from governance.queries.closure.result import Closure
from governance.rules import frozen, names, text, wordlists
from governance.rules.names import Matcher
from governance.rules.why import Why

_HEAD, _SHOWN = 5, 3  # sentences
_FIELD = re.compile(r"\W*([\w ]{1,24}?)\W{0,2}[:=]\s*(.+)", re.DOTALL)
_LONGEST_VALUE = 6  # words


def follow(closure: Closure, document: Document, sentences: Sequence[Sentence], gone: set[int]) -> set[int]:
    """The positions that go beside `gone`. What else may be theirs is offered, and goes on a tick."""
    assert closure.person is not None
    matcher, ticked = closure.person.matcher, closure.is_ticked(document)
    if document.scope != closure.scope and not ticked:
        return set()
    standing = {each.position for each in sentences if not each.is_erased}
    taken, doubtful = set(), _about_nobody_else(sentences)
    why = closure.in_own_scope.get(document.id)
    if _is_surely_theirs(sentences, matcher):
        taken, doubtful, why = doubtful, standing - doubtful, Why.THEIR_FILE
        closure.why[document.uid] = why
    elif document.scope == closure.scope and _may_be_theirs(document, sentences, matcher):
        why = Why.THEIR_FILE
    elif why is Why.MAYBE_OWN_SCOPE and _has_a_clue(closure, document, sentences):
        why = None  # it is offered for the clue, and a tick takes no more than that
    if why and (left := sorted(doubtful - gone) or (ticked and sorted(doubtful or taken))):
        shown = " ".join(sentences[position].content.text.strip() for position in left[:_SHOWN])
        closure.offer(document, why, shown)
    return taken | (doubtful if why and ticked else set())


def _has_a_clue(closure: Closure, document: Document, sentences: Sequence[Sentence]) -> bool:
    """In what would be left of it without a tick."""
    assert closure.person is not None
    assert closure.on_a_tick is not None
    gone = redaction.of_document(document, sentences, closure.person.matcher)
    rows = [document, *(each for each in sentences if each.position not in gone)]
    return any(closure.on_a_tick.names(piece) for row in rows for _, piece in row.content.texts())


def _is_surely_theirs(sentences: Sequence[Sentence], matcher: Matcher) -> bool:
    """A form whose one holder is they: "Name: Nils Ek"."""
    holders = [(at, value) for at, each in enumerate(sentences) if (value := _holder(each))]
    return bool(holders) and holders[0][0] < _HEAD and all(matcher.names(value) for _, value in holders)


def _may_be_theirs(document: Document, sentences: Sequence[Sentence], matcher: Matcher) -> bool:
    """Its title or origin names them, its first sentence does, or a short line near the top."""
    head = [each.content.text for each in sentences[:_HEAD]]
    lines = [each for each in head[1:] if len(frozen.words(each)) <= _LONGEST_VALUE]
    return any(
        map(matcher.names, [document.content.title or "", document.content.origin or "", *head[:1], *lines])
    )


def _about_nobody_else(sentences: Sequence[Sentence]) -> set[int]:
    """The positions of those that neither open with someone's full name nor go on about that someone."""
    found, other = set(), False
    for each in sentences:
        line = each.content.text
        goes_on = other and not wordlists.words("third-person").isdisjoint(frozen.words(line)[:1])
        other = goes_on or _introduces_someone(line)
        if not (other or each.is_erased):
            found.add(each.position)
    return found


def _introduces_someone(line: str) -> bool:
    """A field does if a full name is all its value: "Witness: Bram Oduya", but not "Ward: North Wing"."""
    if not (field := _FIELD.match(line)):
        return names.introduces_someone(line)
    words = frozen.words(value := field[2])
    is_name = value.istitle() and all(map(str.isalpha, words)) and not any(map(text.is_ordinary, words))
    return is_name and names.introduces_someone(value) and not _holder_label(field[1])


def _holder_label(label: str) -> bool:
    words = frozen.words(label.replace("_", " "))
    return bool(words) and wordlists.words("file-holders").issuperset(words)


def _holder(sentence: Sentence) -> str | None:
    field = _FIELD.match(sentence.content.text)
    if not (field and _holder_label(field[1])):
        return None
    return field[2] if len(frozen.words(field[2])) <= _LONGEST_VALUE else ""
