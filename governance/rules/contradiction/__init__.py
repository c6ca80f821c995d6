"""Whether two memories can both be true, by rule.

`read` turns a text into claims, and names the anchors under which the index files it and finds its
possible opponents. `clash` compares two such readings. Each check is a module of its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from governance.rules import text as plain
from governance.rules.contradiction import figures, negation, opposites, roles, sentences, slots, work
from governance.rules.contradiction.claims import Check, Claim, Clash
from governance.rules.contradiction.clause import Clause
from governance.rules.contradiction.parties import Cast

__all__ = ["VERSION", "Clash", "Statement", "clash", "read"]

# Raise this when a change to the checks or their word lists changes any anchor: the index is then rebuilt.
VERSION = 1

# The first check that finds a clash explains it.
_CHECKS = (roles.CHECK, opposites.CHECK, negation.CHECK, figures.CHECK, slots.CHECK, work.CHECK)

# Every anchor costs a look-up, and every memory found is read in turn, so a long text is read in part.
_SENTENCES_READ = 32
_CHARACTERS_READ = 4096
_LONGEST_SENTENCE = 600  # characters
_MOST_CLAIMS = 128
_MOST_SUBJECTS = 4


@dataclass(frozen=True)
class Statement:
    """A memory's claims, by the anchors they are filed under and by those they look for."""

    filed: dict[str, list[Claim]]
    sought: list[tuple[str, Check, Claim]]

    @property
    def filed_under(self) -> frozenset[str]:
        return frozenset(self.filed)

    @property
    def looks_for(self) -> frozenset[str]:
        return frozenset(anchor for anchor, _, _ in self.sought)


def read(text: str, subjects: Sequence[str] = (), speaker: str | None = None) -> Statement:
    cast = Cast(subjects, speaker)
    statement = Statement({}, [])
    for clause, check, claim in islice(_claims(text, cast), _MOST_CLAIMS):
        matter = f"{'' if claim.about_party else clause.owned}|{check.kind}"
        contexts = _contexts(clause.party, cast)
        # Filed without a context too, so that a memory which only names someone is found from their side.
        for context in {"", *contexts}:
            statement.filed.setdefault(f"{context}|{clause.party}|{matter}|{claim.topic}", []).append(claim)
        for context in [""] if claim.opponent else contexts:
            anchor = f"{context}|{claim.opponent or clause.party}|{matter}|{claim.against}"
            statement.sought.append((anchor, check, claim))
    return statement


def clash(new: Statement, old: Statement) -> Clash | None:
    for anchor, check, ours in new.sought:
        rivals = old.filed.get(anchor, ())
        # A memory that lists two homes is not contradicted by one of them.
        if rivals and all(check.conflict(ours, theirs) for theirs in rivals):
            new_words, old_words = _written(ours), _written(rivals[0])
            message = check.message.format(new=" ".join(new_words), old=" ".join(old_words))
            return Clash(check.kind, new_words, old_words, message)
    return None


def _claims(text: str, cast: Cast) -> Iterator[tuple[Clause, Check, Claim]]:
    for sentence in _sentences(text):
        for clause in sentences.clauses(sentence, cast):
            for check in _CHECKS:
                for claim in check.claims(clause):
                    yield clause, check, claim


def _sentences(text: str) -> list[str]:
    """Whole sentences only: the end of one can take back its beginning."""
    found = plain.sentences(text[:_CHARACTERS_READ], _SENTENCES_READ + 1)
    whole = found[:-1] if len(text) > _CHARACTERS_READ else found
    return [sentence for sentence in whole[:_SENTENCES_READ] if len(sentence) <= _LONGEST_SENTENCE]


def _contexts(party: str, cast: Cast) -> list[str]:
    """Each subject has its own "the contract", while a subject is the same in every memory."""
    return [""] if party in cast.subjects or not cast.subjects else cast.subjects[:_MOST_SUBJECTS]


def _written(claim: Claim) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word.written for word in claim.words))
