"""What a scope's owner is called, as far as the memories that the asker may see tell."""

from governance.models import StatusGroup
from governance.queries import access, postings
from governance.queries.actors import Actor
from governance.queries.recall import rows
from governance.rules.recall import owner
from governance.storage.terms import Terms

_NEWEST = 8


def of(actor: Actor, scope: str | None, of_main_subject: int | None) -> tuple[str, ...]:
    """`of_main_subject` is a memory about the one whom most are about. All scopes together have no owner."""
    if not (scopes := access.scopes(actor, scope)):
        return ()
    terms = Terms(actor.tenant.id)
    telling = [terms.owner_name(), *([terms.introduction()] if of_main_subject else [])]
    read = postings.read(dict.fromkeys(telling, _NEWEST), [StatusGroup.ACTIVE], actor, scope)
    wanted = sorted(set([of_main_subject] if of_main_subject else []).union(*read.records.values()))
    opened = rows.readable(wanted, actor, scope).values()
    contents = {each.id: each.content for each in opened if each.scope == scopes[0]}
    said = [(each.text, each.key, each.speaker) for each in contents.values()]
    main = contents[of_main_subject].judged_subjects if of_main_subject in contents else ()
    return owner.names_of(actor.scope_for(scope), said, next(iter(main), None))
