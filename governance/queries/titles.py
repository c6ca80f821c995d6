"""Finding a document by the title that its source gave it."""

from governance.models import Document, StatusGroup
from governance.queries import access, memories, paging, unseal
from governance.queries.actors import Actor
from governance.rules import text
from governance.storage import tenants
from governance.storage.terms import Terms

_TERMS_USED = 8


def latest(title: str, *, actor: Actor, scope: str | None = None) -> Document | None:
    """Only the actor's own, so that no other source can put a text behind a name that it cites."""
    digest, terms = tenants.scope_digest(actor.tenant, scope), Terms(actor.tenant.id, Document)
    rows = access.documents(actor, scope).filter(source=actor.source, scope=digest)
    for term in text.erasure_terms(title)[:_TERMS_USED]:
        rows = rows.filter(id__in=memories.posted_under(terms.aside(term), [StatusGroup.ACTIVE], [digest]))
    cursor = None
    while True:
        page = paging.by_id(rows, paging.DEFAULT_LIMIT, cursor, newest_first=True)
        for document in unseal.rows(page.items):
            if document.content.title == title:
                return document
        if not (cursor := page.next):
            return None
