"""What a scope's owner is called, as far as the memories that the asker may see tell."""

from governance import clock
from governance.models import Memory, Status, StatusGroup
from governance.queries import access, postings, unseal
from governance.queries.actors import Actor
from governance.rules.recall import owner
from governance.storage import sql
from governance.storage.terms import Terms

_NEWEST = 8


def of(actor: Actor, scope: str | None, of_main_subject: int | None) -> tuple[str, ...]:
    """`of_main_subject` is a memory about the one whom most are about. All scopes together have no owner."""
    if not (scopes := access.scopes(actor, scope)):
        return ()
    term = Terms(actor.tenant.id).owner_name()
    naming = postings.read({term: _NEWEST}, [StatusGroup.ACTIVE], actor, scope).records[term]
    wanted = sorted(naming | {of_main_subject} if of_main_subject else naming)
    now = clock.now()
    rows = [
        e for e in sql.by_id(Memory, wanted) if e.scope == scopes[0] and e.status_at(now) == Status.ACTIVE
    ]
    opened = unseal.memories(rows)
    contents = {each.id: each.content for each in opened if each.content.text}
    said = ((each.text, each.key, each.speaker) for each in contents.values())
    main = contents[of_main_subject].judged_subjects if of_main_subject in contents else ()
    return owner.names_of(actor.scope_for(scope), said, next(iter(main), None))
