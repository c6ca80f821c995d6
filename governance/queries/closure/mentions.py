"""Finding the records that hold a name. The index narrows; only the opened text decides."""

from collections.abc import Collection, Iterable

from governance.models import SEALED_MODELS, SealedRow, Sentence, StatusGroup
from governance.queries import unseal
from governance.rules import names, text
from governance.storage import index, sql
from governance.storage.records import RowT
from governance.storage.terms import Terms

PARTS_READ = 500  # of each posting list: a common first name must not open the whole store
_FIRST_READ = 256


def opened(model: type[RowT], ids: Collection[int]) -> list[RowT]:
    rows = unseal.rows(sql.by_id(model, ids))
    return sorted((row for row in rows if not row.is_erased), key=lambda row: row.id)


def names_in(row: SealedRow, matcher: names.Matcher) -> bool:
    return any(matcher.names(piece) for _, piece in row.content.texts())


def is_about(row: SealedRow, matcher: names.Matcher) -> bool:
    """The name stands where it cannot be cut out."""
    return any(matcher.names(piece) for _, piece in row.content.texts("searched", "noted"))


def naming(tenant_id: int, wanted: Iterable[str]) -> list[SealedRow]:
    """Every record of any kind and scope that holds one of the names, even within a longer one."""
    matcher = names.Matcher(wanted)
    found: list[SealedRow] = []
    for model in SEALED_MODELS.values():
        ids = {record for form in matcher.forms for record in _holding(tenant_id, model, form)}
        if model is Sentence:
            found += _sentences_naming(ids, matcher)
        else:
            found += [row for row in opened(model, ids) if names_in(row, matcher)]
    return found


def _holding(tenant_id: int, model: type[SealedRow], form: names.Words) -> set[int]:
    terms = Terms(tenant_id, model)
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
        and not whole & {record, following.id}
        and matcher.names(row.content.text + following.content.text)
        for half in (row, following)
    }
    return [rows[record] for record in sorted(whole | divided)]


def with_parts(
    tenant_id: int, model: type[RowT], parts: Iterable[str], scope: int
) -> tuple[list[RowT], bool]:
    """The newest records of a scope that hold any of these words, and whether there are older ones."""
    terms = Terms(tenant_id, model)
    lists = index.newest(
        {
            (kind(term), shelf, scope): PARTS_READ
            for part in parts
            for term in text.erasure_terms(part)
            for kind in (terms.word, terms.aside)
            for shelf in StatusGroup.values
        }
    ).values()
    rows = opened(model, {record for each in lists for record in each})
    return rows, any(len(each) == PARTS_READ for each in lists)


def in_scope(tenant_id: int, scope: int) -> list[SealedRow]:
    found: list[SealedRow] = []
    for model in SEALED_MODELS.values():
        everything = Terms(tenant_id, model).everything()
        lists = index.newest({(everything, shelf, scope): index.ALL for shelf in StatusGroup.values})
        found += opened(model, {record for each in lists.values() for record in each})
    return found
