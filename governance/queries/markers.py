"""Whether text names someone who was erased. Only keyed hashes of their names remain to compare with."""

from collections.abc import Collection, Iterable, Sequence

from governance.models import UNSCOPED, Marker, SealedRow, Shelf, Subject, Tenant
from governance.queries import opening
from governance.rules import names, text
from governance.storage import index, sql, tenants
from governance.storage.terms import Terms

WHOLE_SCOPE: names.Words = ()
_NAMESAKES = 200


def digests(tenant: Tenant, forms: Iterable[names.Words]) -> dict[int, names.Words]:
    number = tenants.marker_hasher(tenant).number
    return {number("name\0" + " ".join(form)): form for form in forms}


def erased_in(rows: Sequence[SealedRow], tenant: Tenant, lengths: Collection[int]) -> dict[str, str]:
    """By uid, a field of each row that names someone erased from the row's scope."""
    if not lengths or not rows:
        return {}
    runs = [
        {
            run
            for _, piece in row.content.texts()
            for reading in text.readings(piece)
            for _, run in names.runs(text.words(reading), lengths)
        }
        | ({WHOLE_SCOPE} if row.scope != UNSCOPED else set())
        for row in rows
    ]
    forms = digests(tenant, set().union(*runs))
    condition, parameters = sql.among("digest", forms)
    marked: dict[int, set[names.Words]] = {}
    for marker in sql.select(Marker, f"{condition} AND tenant_id = %s", [*parameters, tenant.id]):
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
        (terms.word(term), int(Shelf.ACTIVE), scope): _NAMESAKES
        for name in erased
        for term in text.terms(name)
    }
    records = {record for each in index.newest(probes).values() for record in each}
    known = {subject.content.name for subject in opening.sealed(sql.by_id(Subject, records))}
    return [other for other in known if all(names.is_another_party(other, name) for name in erased)]
