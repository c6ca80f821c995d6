"""One memory denies what the other says: "is vegan" and "is not vegan", "likes jazz" and "hates jazz"."""

from collections.abc import Iterator
from functools import cache

from governance.rules.contradiction import vocabulary
from governance.rules.contradiction.claims import Check, Claim
from governance.rules.contradiction.clauses import Clause

_WORDS_ANCHORED = 3
_EMPTY = frozenset({"any", "own"})


@cache
def _kinds() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for kind, (member,) in vocabulary.table("kinds"):
        found.setdefault(member, []).append(kind)
    return found


def _claims(clause: Clause) -> Iterator[Claim]:
    verb, denied = clause.verb, clause.denial is not None
    if verb == "hate":
        if denied:
            return
        verb, denied = "like", True
    content = [word for word in clause.content if word.lemma not in _EMPTY]
    said = [word.lemma for word in content]
    when = [word.lemma for word in clause.opening if word.is_number]
    words = (*([clause.denial] if clause.denial else []), clause.predicate[0], *content)
    never = clause.denial is not None and clause.denial.form == "never"
    past = clause.tense == "past" or (never and clause.predicate[0].form != verb and _is_participle(clause))
    topic = f"{'past' if past else clause.tense} {verb}"
    if denied:
        key = f"{topic} {said[0] if said else ''}"
        yield Claim(f"no {key}", f"yes {key}", frozenset(said + when), words)
        return
    if any(word.form in vocabulary.words("negators") for word in clause.predicate):
        return
    kinds = [kind for lemma in said for kind in _kinds().get(lemma, ())]
    values = frozenset(said + kinds + when)
    # "Does not smoke" denies "smokes cigars"; "does not work" with nothing after it denies any work.
    bare = [""] if verb not in ("be", "have", "like", "can") else []
    for key in dict.fromkeys([*said[:_WORDS_ANCHORED], *kinds[:_WORDS_ANCHORED], *bare]):
        yield Claim(f"yes {topic} {key}", f"no {topic} {key}", values, words)


def _is_participle(clause: Clause) -> bool:
    return not clause.predicate[0].form.endswith("s")


def _denies(new: Claim, old: Claim) -> bool:
    """All that is denied must be affirmed: not liking dark beer leaves room for liking beer."""
    denial, affirmation = (new, old) if new.topic.startswith("no ") else (old, new)
    return denial.values <= affirmation.values


CHECK = Check("negation", "“{new}” and “{old}” deny each other.", _claims, _denies)
