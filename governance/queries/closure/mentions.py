"""Finding the records that hold a name. The index narrows; only the opened text decides."""

from collections.abc import Collection, Iterable

from governance.models import SEALED_MODELS, Document, Memory, Note, SealedRow, Sentence, StatusGroup, Subject
from governance.queries import passages, unseal
from governance.rules import frozen, names, spellings, text
from governance.rules.clues import Clues
from governance.rules.why import Why
from governance.storage import index, sql
from governance.storage.records import RowT
from governance.storage.terms import Terms

_FIRST_READ = 256
_HINTING: tuple[type[SealedRow], ...] = (Memory, Document, Sentence, Note)


def opened(model: type[RowT], ids: Collection[int]) -> list[RowT]:
    rows = unseal.rows(sql.by_id(model, ids))
    return sorted((row for row in rows if not row.is_erased), key=lambda row: row.id)


def names_in(row: SealedRow, matcher: names.Matcher) -> bool:
    return any(matcher.names(piece) for _, piece in passages.of(row.content))


def is_about(row: SealedRow, matcher: names.Matcher) -> bool:
    """The name stands where it cannot be cut out."""
    return any(matcher.names(piece) for _, piece in passages.of(row.content, "searched", "noted"))


def naming(tenant_id: int, wanted: Iterable[str], scope: int | None = None) -> list[SealedRow]:
    """Every record that holds one of the names, even within a longer one: in one scope, or in all."""
    return matching(tenant_id, names.Matcher(wanted), scope)


def matching(tenant_id: int, matcher: names.Matcher, scope: int | None) -> list[SealedRow]:
    found: list[SealedRow] = []
    for model in SEALED_MODELS.values():
        terms = Terms(tenant_id, model)
        ids = {record for form in matcher.word_forms for record in _holding(terms, model, form)}
        ids |= posted_in([terms.phone(number.ending) for number in matcher.numbers], scope)
        if model is Sentence:
            found += _sentences_naming(ids, matcher)
        else:
            found += [row for row in opened(model, ids) if names_in(row, matcher)]
    return [row for row in found if scope in (None, row.scope)]


def _holding(terms: Terms, model: type[SealedRow], form: names.Words) -> set[int]:
    needed = [
        (
            terms.word(term),
            terms.aside(term),
            *([terms.sound(spellings.sound(word))] if word.isascii() else []),
        )
        for word in set(form)
        for term in text.erasure_terms(word)
    ]
    if any(map(frozen.is_spaceless, form)):  # whose pairs of characters are rarer than any one
        needed = [(terms.word(term), terms.aside(term)) for term in set(text.erasure_terms(" ".join(form)))]
    if not needed:  # the name is made of words too common to index
        return _rarest([(terms.everything(),)])
    # A line break can divide a name, and a document's sentences have consecutive ids.
    steps = (-1, 0, 1) if model is Sentence else (0,)
    rare = _rarest(needed)
    posted = index.terms_of({record + step for record in rare for step in steps})

    def holds_all(record: int) -> bool:
        own = {term for step in steps for term in posted.get(record + step, ())}
        return all(own.intersection(either) for either in needed)

    return set(filter(holds_all, rare))


def _rarest(groups: Collection[tuple[int, ...]]) -> set[int]:
    """All records of the group of terms that has the fewest, without reading the others to their end."""
    limit = _FIRST_READ
    while True:
        lists = index.newest({(term,): limit for group in groups for term in group})
        whole = [group for group in groups if all(len(lists[term,]) < limit for term in group)]
        if whole:
            return min(({record for term in group for record in lists[term,]} for group in whole), key=len)
        limit *= 8


def _sentences_naming(ids: set[int], matcher: names.Matcher) -> list[Sentence]:
    rows = {row.id: row for row in opened(Sentence, {record + step for record in ids for step in (-1, 0, 1)})}
    whole = {record for record, row in rows.items() if matcher.names(row.content.text)}
    divided = {
        half.id
        for record, row in rows.items()
        if (following := rows.get(record + 1))
        and following.document_id == row.document_id
        and matcher.is_divided(row.content.text, following.content.text)
        for half in (row, following)
    }
    return [rows[record] for record in sorted(whole | divided)]


def posted_in(terms: Collection[int], scope: int | None) -> set[int]:
    """All records under any of the terms, however old: in one scope, or in all."""
    places: list[index.Probe] = [()] if scope is None else [(shelf, scope) for shelf in StatusGroup.values]
    lists = index.newest({(term, *place): index.ALL for term in terms for place in places})
    return {record for each in lists.values() for record in each}


def near(tenant_id: int, clues: Clues, scope: int) -> list[SealedRow]:
    """The records of a scope that the index shows may hold a clue."""
    found: list[SealedRow] = []
    for model in _HINTING:
        terms = Terms(tenant_id, model)
        by_given_name = posted_in(_under(terms, clues.given_names & clues.sought), scope)
        if model is Memory and by_given_name:
            by_given_name -= _about_namesakes(tenant_id, clues, scope)
        found += opened(model, by_given_name | _beyond_a_given_name(terms, clues, scope))
    return found


def strongly_hinting(tenant_id: int, clues: Clues, scope: int | None) -> list[SealedRow]:
    """Those with more than a part of the name."""
    return [
        row
        for model in _HINTING
        for row in opened(model, _beyond_a_given_name(Terms(tenant_id, model), clues, scope))
        if clues.why(piece for _, piece in row.content.texts()) not in (None, Why.PART_OF_NAME)
    ]


def _beyond_a_given_name(terms: Terms, clues: Clues, scope: int | None) -> set[int]:
    endings = [terms.phone(number.ending) for number in clues.numbers]
    return posted_in([*_under(terms, clues.sought - clues.given_names), *endings], scope)


def _under(terms: Terms, words: Collection[str]) -> set[int]:
    written = {term for word in words for term in text.erasure_terms(word)}
    heard = {spellings.sound(word) for word in words if not frozen.is_spaceless(word)}
    return {*map(terms.word, written), *map(terms.aside, written), *map(terms.sound, heard)}


def _about_namesakes(tenant_id: int, clues: Clues, scope: int) -> set[int]:
    """In a memory about Ilse Novak, "Ilse" is she. So a common given name opens no more than its bearers."""
    ids = posted_in(_under(Terms(tenant_id, Subject), clues.given_names), scope)
    others = [name for row in opened(Subject, ids) if clues.is_someone_else(name := row.content.name)]
    return posted_in([Terms(tenant_id).subject(name) for name in others], scope)


def in_scope(tenant_id: int, scope: int) -> list[SealedRow]:
    found: list[SealedRow] = []
    for model in SEALED_MODELS.values():
        found += opened(model, posted_in([Terms(tenant_id, model).everything()], scope))
    return found
