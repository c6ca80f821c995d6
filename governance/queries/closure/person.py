"""From a name as given to one person in one scope, or to the candidates."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from governance.errors import Conflict, NotFound
from governance.models import (
    UNSCOPED,
    Document,
    Erasure,
    Marker,
    Memory,
    Note,
    SealedRow,
    Sentence,
    StatusGroup,
    Subject,
    Tenant,
)
from governance.queries import markers, unseal
from governance.queries.closure import mentions
from governance.queries.closure.target import Target
from governance.rules import frozen, names, wordlists
from governance.rules.clues import Clues
from governance.rules.names import Matcher
from governance.storage import index, tenants
from governance.storage.terms import Terms

_CANDIDATES_SHOWN = 100
_Fits = dict[tuple[str, int], tuple[str, Subject | None]]  # by key and scope, a name and its subject


@dataclass
class Person:
    names: list[str]  # the whole name, then the aliases
    scope: int
    scope_name: str | None
    mentions: list[SealedRow]  # in all scopes
    others: list[str]  # other people whose names share a word

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.names, self.others)

    @cached_property
    def loose(self) -> Clues:
        """Also finds what only may be them: a part of the name, initials, a doubtful match."""
        return Clues(self.names, self.others)

    def is_called(self, subject: str) -> bool:
        """By the whole name, or by nothing but words of it."""
        own = {part for name in self.names for part in names.parts(name)}
        given_only = bool(names.parts(subject)) and set(frozen.words(subject)) <= own & self.loose.given_names
        return given_only or self.matcher.names(subject)

    @cached_property
    def has_namesakes(self) -> bool:
        return any(row.scope != self.scope for row in self.mentions if _belongs_to_a_scope(row))

    def other_scopes(self) -> list[str]:
        """Those in which the name stands too. It may be the same person there, or a namesake."""
        rows = (row for row in self.mentions if row.scope != self.scope and _belongs_to_a_scope(row))
        return sorted(_scope_names(rows).values())[:_CANDIDATES_SHOWN]


def _belongs_to_a_scope(row: SealedRow) -> bool:
    return not (isinstance(row, Erasure) or (isinstance(row, Note) and row.general))


def resolve(target: Target, tenant: Tenant) -> Person:
    scope = None if target.scope is None else tenants.scope_digest(tenant, target.scope)
    aliases = list(target.aliases)
    if target.subject_id:
        chosen = unseal.rows(Subject.objects.filter(tenant=tenant, uid=target.subject_id))
        if not chosen or chosen[0].is_erased or scope not in (None, chosen[0].scope):
            raise NotFound("There is no such subject.", code="unknown_subject")
        name, scope = chosen[0].content.name, chosen[0].scope
        found = mentions.naming(tenant.id, [name, *target.aliases])
    else:
        assert target.subject is not None
        found = mentions.naming(tenant.id, [target.subject, *target.aliases])
        name, scope = _only_fit(target, [row for row in found if scope in (None, row.scope)], scope, tenant)
        if name != target.subject:
            # "Sato" alone may mean anyone, but "Noor Sato" is a whole name even if the subject's is longer.
            aliases += [target.subject] if len(names.parts(target.subject)) > 1 else []
            found = mentions.naming(tenant.id, [name, *aliases])
    known = list(dict.fromkeys([name, *aliases]))
    scope_name = target.scope or _scope_names(found).get(scope) or _name_of(tenant, scope)
    passages = (piece for row in found if row.scope == scope for _, piece in row.content.texts())
    others = {*markers.other_parties(tenant, scope, known), *names.longer_names(passages, known)}
    return Person(known, scope, scope_name, found, sorted(others))


def _ambiguity(fits: _Fits, found: list[SealedRow]) -> Conflict:
    scope_names = _scope_names(found)
    candidates = [
        {
            "subject_id": row and row.uid,
            "name": row.content.name if row else name,
            "scope": "" if each == UNSCOPED else scope_names.get(each),
        }
        for (_, each), (name, row) in list(fits.items())[:_CANDIDATES_SHOWN]
    ]
    message = (
        f"The name fits {len(fits)} subjects or scopes. Give a `subject_id` or a `scope`, "
        "or, for names that mean one person, give the others as `aliases`."
    )
    return Conflict(message, code="ambiguous_subject", candidates=candidates)


def _only_fit(target: Target, found: list[SealedRow], scope: int | None, tenant: Tenant) -> tuple[str, int]:
    assert target.subject is not None
    given, part = [target.subject, *target.aliases], Matcher([target.subject])
    # Once "Ann" is erased, asking again must not fall on Ann Lee.
    erased = Marker.objects.filter(tenant=tenant, digest__in=markers.digests(tenant, part.forms))
    erased_from = set(erased.values_list("scope", flat=True))
    fits: _Fits = {}
    titled = _told_apart_by_title(found, given)
    for row in found:
        if isinstance(row, Subject):
            longer = row.content.name
            if (names.key(longer), row.scope) in titled:
                fits[names.key(longer), row.scope] = longer, row
            elif not all(names.is_another_party(longer, name) for name in given):
                best = fits.get(("", row.scope), ("", None))[1]
                if best is None or names.key(longer) == names.key(target.subject):
                    fits["", row.scope] = target.subject, row
            elif part.names(longer) and row.scope not in erased_from:
                fits[names.key(longer), row.scope] = longer, row
    with_subject = {each for _, each in fits}
    mentioned = {row.scope for row in found if _belongs_to_a_scope(row)} - with_subject
    # A mere mention among the shared records is offered as "possible", and makes no second person.
    for each in mentioned - {UNSCOPED} if fits or len(mentioned) > 1 else mentioned:
        fits["", each] = target.subject, None
    if not fits and scope is None:  # they may be known only as "Mr Berg"
        found = [
            *found,
            *filter(_belongs_to_a_scope, mentions.strongly_hinting(tenant.id, Clues(given), None)),
        ]
        hinted = [row.scope for row in found if _belongs_to_a_scope(row) and not _is_longer(row, given)]
        fits = {("", each): (target.subject, None) for each in hinted}
    if len(fits) > 1:
        raise _ambiguity(fits, found)
    for (_, each), (name, _) in fits.items():
        return name, each
    return target.subject, next((row.scope for row in found), UNSCOPED) if scope is None else scope


def _is_longer(row: SealedRow, given: list[str]) -> bool:
    """It holds the name, and made no fit, so the name is a part of another's there."""
    return mentions.names_in(row, Matcher(given))


def _told_apart_by_title(found: list[SealedRow], given: list[str]) -> set[tuple[str, int]]:
    """A surname alone does not say whether "Mr Sato" and "Mrs Sato" are both meant. Aliases do."""
    titled = {
        (names.key(row.content.name), row.scope)
        for row in found
        if isinstance(row, Subject)
        and (words := frozen.words(row.content.name))[1:] == [names.key(given[0])]
        and words[0] in wordlists.words("titles")
        and names.key(row.content.name) not in map(names.key, given)
    }
    in_scope = Counter(scope for _, scope in titled)
    return {each for each in titled if in_scope[each[1]] > 1}


def _name_of(tenant: Tenant, scope: int) -> str | None:
    """Of a scope in which the name itself does not stand."""
    for model in (Memory, Document) if scope != UNSCOPED else ():
        everything = Terms(tenant.id, model).everything()
        probes: dict[index.Probe, int] = {(everything, shelf, scope): 1 for shelf in StatusGroup.values}
        ids = {record for each in index.newest(probes).values() for record in each}
        if name := _scope_names(mentions.opened(model, ids)).get(scope):
            return name
    return None


def _scope_names(rows: Iterable[SealedRow]) -> dict[int, str]:
    """Sentences, reasons and findings know their scope only by its hash, so ask what they belong to."""
    found: dict[int, str] = {}
    for row in rows:
        if row.scope != UNSCOPED and row.scope not in found:
            holder: SealedRow | None = row
            if isinstance(row, Sentence):
                holder = Document.objects.get(id=row.document_id)
            elif not hasattr(row.content, "scope"):
                holder = (
                    Memory.objects.filter(tenant=row.tenant_id, scope=row.scope).exclude(sealed=None).first()
                )
            if holder and (name := getattr(unseal.rows([holder])[0].content, "scope", None)):
                found[row.scope] = name
    return found
