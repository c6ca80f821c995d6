"""One memory denies what the other says: "is vegan" and "is not vegan", "likes jazz" and "hates jazz"."""

from collections.abc import Iterator, Sequence

from governance.rules.contradiction import vocabulary
from governance.rules.contradiction.claims import Check, Claim
from governance.rules.contradiction.clause import Clause
from governance.rules.contradiction.phrases import noun_phrase
from governance.rules.contradiction.words import Word

_WORDS_ANCHORED = 3
_EMPTY = frozenset({"any", "own"})
_IMITATIONS = frozenset({"vegan", "vegetarian", "veggie", "fake", "toy", "free"})
_NEED_AN_OBJECT = frozenset({"be", "have", "like", "can"})
# What follows these is not said of the verb: "is afraid of flying", "has a friend with a dog".
_NARROW_VERBS = frozenset({"be", "have", "like"})
_TURNS = frozenset({"of", "with", "who", "that", "when", "where", "than", "about", "without"})


def _claims(clause: Clause) -> Iterator[Claim]:
    verb, denied = clause.verb, clause.denial is not None
    if verb == "hate":
        if denied:
            return
        verb, denied = "like", True
    content = [word for word in clause.content if word.lemma not in _EMPTY]
    said = [word.lemma for word in content] + [word.lemma for word in clause.opening if word.is_number]
    words = [clause.predicate[0], *content]
    if clause.denial:
        words.insert(clause.denial.form == "no" or verb == "be", clause.denial)
    if denied:
        yield _denial(f"{clause.tense} {verb}", said, words)
    elif not any(word.form in vocabulary.words("negators") for word in clause.predicate):
        yield from _affirmations(clause.tense, verb, said, words, _direct(clause))
        if clause.tense == "present":
            yield from _implied(clause)


def _direct(clause: Clause) -> list[str]:
    """The words that the verb bears on directly, by which a denial may find this clause."""
    found: list[str] = []
    for word in clause.predicate[1:]:
        if found and word.form in _TURNS and clause.verb in _NARROW_VERBS:
            break
        if word.is_number and clause.verb == "be":
            break  # five feet tall is not tall
        if word.is_content and word.lemma not in _EMPTY:
            found.append(word.lemma)
    return found[:_WORDS_ANCHORED]


def _denial(topic: str, said: Sequence[str], words: Sequence[Word]) -> Claim:
    key = f"{topic} {said[0] if said else ''}"
    return Claim(f"no {key}", f"yes {key}", frozenset(said), tuple(words))


def _affirmations(
    tense: str, verb: str, said: Sequence[str], words: Sequence[Word], direct: Sequence[str]
) -> Iterator[Claim]:
    kinds = [kind for lemma in direct for kind in vocabulary.headings("kinds").get(lemma, ())]
    if not _IMITATIONS.isdisjoint(said):
        kinds = []
    values = frozenset([*said, *kinds])
    bare = [] if verb in _NEED_AN_OBJECT else [""]  # "does not smoke" denies "smokes cigars"
    for key in dict.fromkeys([*direct, *kinds, *bare]):
        yield Claim(f"yes {tense} {verb} {key}", f"no {tense} {verb} {key}", values, tuple(words))


def _implied(clause: Clause) -> Iterator[Claim]:
    """A vegan eats no meat, and whoever likes to cook does cook."""
    rest = clause.predicate[1:]
    if clause.verb == "like" and rest and (rest[0].form == "to" or rest[0].form.endswith("ing")):
        if said := [word.lemma for word in clause.content]:
            yield from _affirmations("present", said[0], said[1:], clause.content, said[1:2])
    elif clause.verb == "be":
        for word in noun_phrase(rest)[-1:]:
            for implication in vocabulary.headings("implications").get(word.form, ()):
                verb, *said = implication.removeprefix("not ").split()
                if implication.startswith("not "):
                    yield _denial(f"present {verb}", said, [word])
                else:
                    yield from _affirmations("present", verb, said, [word], said)


def _denies(new: Claim, old: Claim) -> bool:
    """All that is denied must be affirmed: not liking dark beer leaves room for liking beer."""
    denial, affirmation = (new, old) if new.topic.startswith("no ") else (old, new)
    return denial.values <= affirmation.values


CHECK = Check("negation", "“{new}” and “{old}” deny each other.", _claims, _denies)
