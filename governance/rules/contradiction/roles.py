"""The same two parties with their roles swapped: "Edda manages Bram" and "Bram manages Edda"."""

from collections.abc import Iterator
from itertools import takewhile

from governance.rules.contradiction import vocabulary
from governance.rules.contradiction.claims import Check, Claim
from governance.rules.contradiction.clause import Clause


def _claims(clause: Clause) -> Iterator[Claim]:
    if clause.denial or clause.possession:
        return
    one_way = vocabulary.words("one-way")
    content = [word for word in clause.predicate if word.is_content]
    relation = next((word for word in content[:2] if word.form in one_way or word.lemma in one_way), None)
    if relation is None:
        return
    others = [word for word in content if word is not relation]
    start = next((at for at, word in enumerate(clause.predicate) if others and word is others[0]), 0)
    name = list(takewhile(lambda word: word.is_content and word is not relation, clause.predicate[start:]))
    name = list(takewhile(lambda word: word.capital, name)) or name
    if not name or name[0].is_number or clause.verb == "have":
        return
    other = " ".join(word.form for word in name)
    if other == clause.party:
        return
    topic = f"{relation.lemma}{' by' if 'by' in clause.lemmas else ''}"
    words = (*clause.party_words, relation, *name)
    yield Claim(f"{topic} {other}", f"{topic} {clause.party}", frozenset(), words, opponent=other)
    if "by" in clause.lemmas:  # "A is managed by B" against "A manages B"
        yield Claim(f"under {relation.lemma} {other}", f"{relation.lemma} {other}", frozenset(), words)
    elif relation is clause.predicate[0]:
        yield Claim(f"{topic} {other}", f"under {topic} {other}", frozenset(), words)


CHECK = Check("swapped_roles", "“{new}” swaps the roles in “{old}”.", _claims, lambda new, old: True)
