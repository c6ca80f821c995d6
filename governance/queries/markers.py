"""Whether text names someone who was erased. Only keyed hashes of their names remain to compare with."""

from collections.abc import Collection, Iterable, Sequence

from governance.models import UNSCOPED, Marker, Memory, SealedRow, StatusGroup, Subject, Tenant
from governance.queries import unseal
from governance.rules import frozen, names, text
from governance.storage import index, sql, tenants
from governance.storage.terms import Terms

WHOLE_SCOPE: names.Words = ()
ROW_LENGTH = 0  # of an imported row's marker, which has no words to look for
_NAMESAKES = 200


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


def erased_in(rows: Sequence[SealedRow], tenant: Tenant, lengths: Collection[int]) -> dict[str, str]:
    """By uid, a field of each row that names someone erased from the row's scope."""
    if not lengths or not rows:
        return {}
    runs = [
        {
            run
            for _, piece in row.content.texts()
            for reading in frozen.readings(piece)
            for _, run in frozen.runs(frozen.words(reading), lengths)
        }
        | ({WHOLE_SCOPE} if row.scope != UNSCOPED else set())
        for row in rows
    ]
    forms = digests(tenant, set().union(*runs))
    marked: dict[int, set[names.Words]] = {}
    for marker in _markers(tenant, forms):
        marked.setdefault(marker.scope, set()).add(forms[marker.digest])
    found = {}
    for row, own in zip(rows, runs, strict=True):
        if (hits := own & marked.get(row.scope, set())) and (field := _field_naming(row, hits, tenant)):
            found[row.uid] = field
    return found


def _field_naming(row: SealedRow, hits: set[names.Words], tenant: Tenant) -> str | None:
    if WHOLE_SCOPE in hits:
        return "scope"
    erased = [" ".join(hit) for hit in hits]
    written = names.longer_names((piece for _, piece in row.content.texts()), erased)
    matcher = names.Matcher(erased, [*other_parties(tenant, row.scope, erased), *written])
    return next((field for field, piece in row.content.texts() if matcher.names(piece)), None)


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
