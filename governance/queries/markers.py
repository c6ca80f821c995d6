"""Whether text names someone who was erased. Only keyed hashes of their names remain to compare with."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice

from governance.models import UNSCOPED, LedgerHead, Marker, Memory, SealedRow, StatusGroup, Subject, Tenant
from governance.models.base import MarkerSearch, row_range
from governance.queries import passages, unseal
from governance.rules import names, phones, text
from governance.storage import index, sql, tenants
from governance.storage.terms import Terms

WHOLE_SCOPE: names.Words = ()
ROW_LENGTH = 0  # of an imported row's marker, which has no words to look for
_NAMESAKES = 200
RUNS_AT_ONCE = 10_000
_SHORT = 2048  # characters, which are hashed in less time than a search ahead would save

Hit = tuple[int, names.Words, Marker]  # a row's place among those given, a run of its words, and its marker
Runs = Callable[[str, Collection[int]], Iterable[names.Words]]


def digests(tenant: Tenant, forms: Iterable[names.Words]) -> dict[int, names.Words]:
    number = tenants.marker_hasher(tenant).number
    return {number("name\0" + " ".join(form)): form for form in forms}


def row_digests(tenant: Tenant, memories: Iterable[Memory]) -> dict[str, int]:
    """By uid, the marker that each imported memory leaves if it is erased under no name."""
    number = tenants.marker_hasher(tenant).number
    return {
        each.uid: number(f"row\0{each.scope}\0{each.content.import_id}")
        for each in memories
        if each.content.import_id
    }


def erased_rows(memories: Iterable[Memory], tenant: Tenant, lengths: Collection[int]) -> set[str]:
    """The uids of those that were imported before, and erased."""
    if ROW_LENGTH not in lengths or not (found := row_digests(tenant, memories)):
        return set()
    marked = {marker.digest for marker in _markers(tenant, set(found.values()))}
    return {uid for uid, digest in found.items() if digest in marked}


def _markers(tenant: Tenant, among: Collection[int]) -> list[Marker]:
    condition, parameters = sql.among("digest", among)
    return sql.select(Marker, f"{condition} AND tenant_id = %s", [*parameters, tenant.id])


def search_ahead(rows: Sequence[SealedRow], tenant: Tenant) -> None:
    """Before the lock, and once their text is final: do the work of `erased_in`, and leave it on the rows."""
    if sum(len(piece) for row in rows for _, piece in row.content.texts()) <= _SHORT:
        return
    [head] = sql.select(LedgerHead, "tenant_id = %s", [tenant.id])
    found, last_id = _search(rows, tenant, head.marker_lengths), row_range(tenant.id)[0] + head.rows
    for row in rows:
        row.marker_search = MarkerSearch(last_id, found.get(row.uid))


def erased_in(rows: Sequence[SealedRow], tenant: Tenant, lengths: Collection[int]) -> dict[str, str]:
    """By uid, a field of each row that names someone erased from the row's scope."""
    if not lengths:
        return {}
    standing = _standing_searches(rows, tenant)
    found = standing | _search([row for row in rows if row.uid not in standing], tenant, lengths)
    return {row.uid: field for row in rows if (field := found.get(row.uid))}


def _standing_searches(rows: Sequence[SealedRow], tenant: Tenant) -> dict[str, str | None]:
    """What was found ahead, for the rows whose scope has had no erasure since. Ids are drawn in order."""
    searches = [(row, row.marker_search) for row in rows if row.marker_search]
    if not searches:
        return {}
    since = [min(search.last_id for _, search in searches), row_range(tenant.id)[1]]
    newest = {each.scope: each.id for each in sql.select(Marker, "id > %s AND id <= %s ORDER BY id", since)}
    anywhere = max(newest.values(), default=0)
    return {
        row.uid: search.field
        for row, search in searches
        if (anywhere if _is_shared(row) else newest.get(row.scope, 0)) <= search.last_id
    }


def _is_shared(row: SealedRow) -> bool:
    """A memory with no scope is read in every scope, so it may bring back nobody's full name."""
    return row.scope == UNSCOPED and isinstance(row, Memory)


def _search(rows: Sequence[SealedRow], tenant: Tenant, lengths: Collection[int]) -> dict[str, str | None]:
    hits: defaultdict[int, set[names.Words]] = defaultdict(set)
    for at, form, _ in _marked(rows, tenant, lengths, names.sought_forms) if lengths else ():
        hits[at].add(form)
    namesakes = cache(partial(other_parties, tenant))
    return {rows[at].uid: _field_naming(rows[at], forms, namesakes) for at, forms in hits.items()}


def matches(rows: Sequence[SealedRow], tenant: Tenant, lengths: Collection[int], runs: Runs) -> Iterator[Hit]:
    """Those of a marker in the row's own scope, where the words are plainly a name. They may repeat."""
    for at, run, marker in _marked(rows, tenant, lengths, runs):
        if marker.scope == rows[at].scope and _field_naming(rows[at], {run}, None):
            yield at, run, marker


def _marked(rows: Sequence[SealedRow], tenant: Tenant, lengths: Collection[int], runs: Runs) -> Iterator[Hit]:
    sought = _sought(rows, lengths, runs)
    while some := set(islice(sought, RUNS_AT_ONCE)):
        forms = digests(tenant, {run for _, run in some})
        marked = defaultdict(list)
        for marker in _markers(tenant, forms):
            marked[forms[marker.digest]].append(marker)
        for at, run in some if marked else ():
            everywhere = _is_shared(rows[at]) and (len(run) > 1 or phones.is_mark(run[0]))
            for marker in marked.get(run, ()):
                if everywhere or marker.scope == rows[at].scope:
                    yield at, run, marker


def _sought(
    rows: Sequence[SealedRow], lengths: Collection[int], runs: Runs
) -> Iterator[tuple[int, names.Words]]:
    for at, row in enumerate(rows):
        if row.scope != UNSCOPED:
            yield at, WHOLE_SCOPE
        for _, piece in row.content.texts():
            yield from ((at, run) for run in runs(piece, lengths))


def _field_naming(
    row: SealedRow, hits: set[names.Words], namesakes: Callable[[int, Sequence[str]], list[str]] | None
) -> str | None:
    if WHOLE_SCOPE in hits:
        return "scope"
    pieces = passages.of(row.content)
    if any(phones.is_mark(hit[0]) for hit in hits):
        return next(field for field, piece in pieces if not hits.isdisjoint(names.sought_forms(piece, ())))
    erased = tuple(sorted(" ".join(hit) for hit in hits))
    others: list[str] = []
    if namesakes:
        others = [*namesakes(row.scope, erased), *names.longer_names((piece for _, piece in pieces), erased)]
    # A marker does not keep a firm's "&". So a write with one is refused, but a stored one proves no fault.
    matcher = names.Matcher(erased, others, firms=namesakes is not None)
    return next((field for field, piece in pieces if matcher.names(piece)), None)


def other_parties(tenant: Tenant, scope: int, erased: Iterable[str]) -> list[str]:
    """Known subjects who share a word with these names and are someone else, as Ann Lee is to Ann."""
    erased, terms = list(erased), Terms(tenant.id, Subject)
    probes: dict[index.Probe, int] = {
        (kind(term), int(StatusGroup.ACTIVE), scope): _NAMESAKES
        for name in erased
        for term in text.erasure_terms(name)
        for kind in (terms.word, terms.aside)
    }
    records = {record for each in index.newest(probes).values() for record in each}
    known = {subject.content.name for subject in unseal.rows(sql.by_id(Subject, records))}
    return [other for other in known if all(names.is_another_party(other, name) for name in erased)]
