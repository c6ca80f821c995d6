"""Two values where only one can hold: a home, a plan, a manager, a favourite."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from governance.rules import wordlists
from governance.rules.contradiction import vocabulary
from governance.rules.contradiction.claims import Check, Claim, rivalry, share_nothing
from governance.rules.contradiction.clause import Clause
from governance.rules.contradiction.phrases import CHANGES, holds_now, is_description, is_name, noun_phrase
from governance.rules.contradiction.words import Word

_PLACES = frozenset({"home", "birthplace", "origin"})
_PEOPLE = frozenset({"spouse", "manager", "owner", "ceo", "assignee"})
_LASTING = frozenset({"birthplace", "origin"})  # told in the past tense, and still true
_EXACT = frozenset({"email", "phone", "address", "username", "timezone"})  # sharing a word is not agreeing
_PLAN_VERBS = frozenset({"be", "have", "use", "subscribe"}) | CHANGES
_PLAN_NOUNS = frozenset({"plan", "tier"})


def _claims(clause: Clause) -> Iterator[Claim]:
    if not clause.denial and not clause.adds:
        yield from _by_verb(clause)
    if holds_now(clause):
        for reader in (_by_attribute, _favourite, _plan, _preference, _colouring):
            yield from reader(clause)


def _by_verb(clause: Clause) -> Iterator[Claim]:
    lemmas, predicate = clause.lemmas, clause.predicate
    if lemmas[1:2] == ["from"] and clause.verb in CHANGES and "to" in lemmas:
        at = lemmas.index("to")
        lemmas, predicate = [lemmas[0], *lemmas[at:]], [predicate[0], *predicate[at:]]
    found = vocabulary.opening("slots", lemmas)
    if found and (holds_now(clause) or found[0] in _LASTING) and is_name(clause, predicate[found[1] :]):
        yield from _filled(found[0], predicate[found[1] :])


def _filled(slot: str, words: Sequence[Word], about_party: bool = False) -> Iterator[Claim]:
    phrase = noun_phrase(words)
    if not phrase or is_description(words):
        return
    phrase = [word for word in phrase if word.capital] or phrase
    values = {word.lemma for word in phrase} - wordlists.words("titles") - vocabulary.words("vague")
    if slot in _PLACES:
        if phrase[0].is_number or phrase[0].form in wordlists.words("calendar"):
            return
        forms = [word.form for word in phrase]
        size = vocabulary.opening("places", forms)
        slot += f" {size[0] if size else 'town'}"
        values = {alias[0]} if (alias := vocabulary.opening("place-aliases", forms)) else values
    elif slot in _PEOPLE and len(values) > 1:
        # Two people can share a surname, and "Edda" can be Edda Lund.
        values = {next(word.lemma for word in phrase if word.lemma in values)}
    if values:
        yield rivalry(slot, values, phrase, about_party)


def _by_attribute(clause: Clause) -> Iterator[Claim]:
    """Reads "Kito's manager is Edda" and "the project status is green"."""
    said = [word for word in clause.content if word.lemma not in _PLAN_NOUNS]
    if clause.verb != "be" or not said or "favourite" in clause.owned:
        return
    owned = clause.owned.removeprefix("current ").removeprefix("new ")
    slots = vocabulary.headings("attributes")
    noun = (owned or clause.party).rpartition(" ")[2]
    if not (slot := (slots.get(owned) or slots.get(noun) or [""])[0]):
        return
    topic = slot if owned in slots or not owned else owned
    if slot in _PLACES | _PEOPLE:
        if said[0].capital:  # not "her manager is kind"
            yield from _filled(topic, clause.predicate[1:], about_party=True)
    elif slot in _EXACT:
        if any(word.capital or word.is_number or word.gap for word in said):
            yield rivalry(topic, ["".join(word.form for word in said)], said, about_party=True)
    elif clause.lemmas[1] != "to":  # not "her plan is to retire"
        yield rivalry(topic, [word.lemma for word in said], said, about_party=True)


def _favourite(clause: Clause) -> Iterator[Claim]:
    """Reads "her favourite colour is green"; favourites in the plural add up."""
    if (
        clause.owned.startswith(("favourite ", "prefer "))
        and clause.predicate[0].form == "is"
        and (said := clause.content)
    ):
        yield rivalry(
            f"favourite {clause.owned.partition(' ')[2]}", [word.lemma for word in said], said, True
        )


def _plan(clause: Clause) -> Iterator[Claim]:
    """Reads "is on the Team plan" and "upgraded to the Pro tier"."""
    if clause.verb not in _PLAN_VERBS or _PLAN_NOUNS.isdisjoint(clause.lemmas):
        return
    end = max(at for at, lemma in enumerate(clause.lemmas) if lemma in _PLAN_NOUNS)
    name = clause.predicate[end - 1]
    chosen = name.capital or clause.lemmas[end - 2 : end - 1] == ["the"]
    if end > 1 and name.is_content and chosen and not clause.possession:
        yield rivalry("plan", [name.lemma], [name])


def _preference(clause: Clause) -> Iterator[Claim]:
    """Reads "prefers window seats", "prefers tea to coffee" and "prefers contact by email"."""
    content = clause.content
    if clause.verb != "prefer" or len(content) != 2 or any(word.is_number for word in content):
        return
    first, second = content
    between = clause.lemmas[-2]
    if between in ("to", "over"):
        pair = " ".join(sorted([first.lemma, second.lemma]))
        yield rivalry(f"prefer between {pair}", [first.lemma], [first])
    elif between == "by":
        yield rivalry(f"prefer {first.lemma} by", [second.lemma], [second])
    elif between == first.lemma and second.lemma in vocabulary.words("choices"):
        yield rivalry(f"prefer {second.lemma}", [first.lemma], [first])


def _colouring(clause: Clause) -> Iterator[Claim]:
    """Reads "has brown hair" and "his car is red"."""
    colours = [word for word in clause.content if word.lemma in vocabulary.words("colours")]
    if not colours or "favourite" in clause.owned:
        return
    if clause.verb == "be" and clause.possession:
        yield rivalry(
            f"colour of {clause.owned}", [word.lemma for word in colours], colours, about_party=True
        )
    elif clause.verb == "have" and not clause.possession:
        for word, thing in pairwise(clause.predicate):
            if word in colours and thing.lemma in ("hair", "eye"):
                yield rivalry(f"colour of {thing.lemma}", [word.lemma], [word])


CHECK = Check("exclusive_values", "Only one of “{new}” and “{old}” can hold.", _claims, share_nothing)
