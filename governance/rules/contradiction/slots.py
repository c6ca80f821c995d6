"""Two values where only one can hold: a home, an employer, a job, a plan, a favourite."""

from collections.abc import Iterator, Sequence
from functools import cache

from governance.rules import wordlists
from governance.rules.contradiction import vocabulary
from governance.rules.contradiction.claims import Check, Claim, rivalry, share_nothing
from governance.rules.contradiction.clauses import Clause
from governance.rules.contradiction.words import Word

_ARTICLES = frozenset({"a", "an", "the"})
_PLACES = frozenset({"home", "birthplace", "origin"})
_LASTING = frozenset({"birthplace", "origin"})  # told in the past tense, and still true
_CHANGES = frozenset({"move", "relocate", "settle", "get", "switch", "upgrade", "downgrade", "change"})
_PLAN_VERBS = frozenset({"be", "have", "use", "subscribe"}) | _CHANGES
_PLAN_NOUNS = frozenset({"plan", "tier"})
_LONGEST_VALUE = 6  # words


def _claims(clause: Clause) -> Iterator[Claim]:
    if clause.denial or clause.tense == "future":
        return
    yield from _by_verb(clause)
    if clause.tense == "present" or _is_news(clause):
        yield from _plan(clause)
    if clause.tense == "present":
        for reader in (_by_attribute, _favourite_last, _occupation, _preference, _colouring):
            yield from reader(clause)


def _is_news(clause: Clause) -> bool:
    """ "Moved to Leeds" tells of the present, unless it is dated."""
    dated = any(word.is_number or word.form == "ago" for word in (*clause.opening, *clause.predicate))
    return clause.verb in _CHANGES and not dated


def _by_verb(clause: Clause) -> Iterator[Claim]:
    lemmas, predicate = clause.lemmas, clause.predicate
    if lemmas[1:3] in (["part", "time"], ["full", "time"]):
        lemmas, predicate = [lemmas[0], *lemmas[3:]], [predicate[0], *predicate[3:]]
    if lemmas[1:2] == ["from"] and clause.verb in _CHANGES and "to" in lemmas:
        at = lemmas.index("to")
        lemmas, predicate = [lemmas[0], *lemmas[at:]], [predicate[0], *predicate[at:]]
    found = vocabulary.opening("slots", lemmas)
    if not found or not (clause.tense == "present" or found[0] in _LASTING or _is_news(clause)):
        return
    slot, length = found
    yield from _filled(slot, predicate[length:])
    if slot in ("employer", "job"):
        yield from _rest_of_post(predicate[length:])


def _rest_of_post(words: Sequence[Word]) -> Iterator[Claim]:
    """The second half of "as a cook at Fernlow" or "at Fernlow as a cook"."""
    for at, word in enumerate(words):
        if word.form in ("as", "at"):
            yield from _filled("job" if word.form == "as" else "employer", words[at + 1 :])
            return


def _phrase(words: Sequence[Word]) -> list[Word]:
    """The noun phrase that opens `words`, without its article."""
    found: list[Word] = []
    for word in words[:_LONGEST_VALUE]:
        if found and (word.gap == "," or not word.is_content or word.form in ("since", "near", "during")):
            break
        if word.is_content:
            found.append(word)
        elif word.form not in _ARTICLES:
            break
    return found


def _filled(slot: str, words: Sequence[Word], about_party: bool = False) -> Iterator[Claim]:
    phrase = _phrase(words)
    if not phrase:
        return
    values = {word.lemma for word in phrase} - wordlists.words("titles")
    described = words[0].form in _ARTICLES and not phrase[0].capital
    if slot in _PLACES:
        if described or phrase[0].is_number or phrase[0].form in wordlists.words("calendar"):
            return  # "a flat" and "the city" can be anywhere
        size = vocabulary.opening("places", [word.lemma for word in phrase])
        size = size or vocabulary.opening("places", [word.form for word in phrase])
        slot += f" {size[0] if size else 'town'}"
        values = _place_names(phrase)
    elif slot == "employer":
        slot += " described" if described else " named"  # "a bank" may well be Fernlow
        values -= vocabulary.words("vague")
    elif slot in ("job", "ambition"):
        if slot == "ambition" and not described:
            return
        values = _trades(phrase) or values - vocabulary.words("vague")
    if values:
        yield rivalry(slot, values, phrase, about_party)


def _place_names(phrase: list[Word]) -> set[str]:
    """ "New York" is in "New York City", and shares nothing with "New Orleans"."""
    named = [word for word in phrase if word.capital] or phrase
    return {word.lemma for word in named} - vocabulary.words("vague")


def _trades(phrase: Sequence[Word]) -> set[str]:
    lines = vocabulary.line_numbers("contradiction/occupations")
    return {f"trade {lines[word.lemma]}" for word in phrase if word.lemma in lines}


@cache
def _attributes() -> dict[str, str]:
    rows = vocabulary.table("attributes")
    return {" ".join(phrase): slot for slot, phrase in rows if phrase} | {slot: slot for slot, _ in rows}


def _by_attribute(clause: Clause) -> Iterator[Claim]:
    """ "Kito's favourite colour is green", "Kito's employer is Fernlow"."""
    if clause.verb != "be" or not clause.content:
        return
    owned = clause.owned.removeprefix("current ").removeprefix("new ")
    slot = _attributes().get(owned)
    if slot in ("home", "origin", "birthplace", "employer", "job", "ambition", "spouse", "manager"):
        named = clause.predicate[1].capital or owned in ("job", "dream job")
        yield from _filled(slot, clause.predicate[1:], about_party=True) if named else ()
        return
    noun = (owned or clause.party).rpartition(" ")[2]
    single = "favourite" in owned.split() and clause.predicate[0].form == "is" and owned != "favourite"
    if slot or single or (noun in _attributes() and _attributes()[noun] == noun):
        said = [word for word in clause.content if word.lemma not in _PLAN_NOUNS]
        exact = noun in ("email", "phone", "address", "username", "timezone")
        values = ["".join(word.form for word in said)] if exact else [word.lemma for word in said]
        if said and noun != "birthday":
            yield rivalry(slot or owned or "is", values, said, about_party=True)


def _favourite_last(clause: Clause) -> Iterator[Claim]:
    """ "Green is my favourite colour"."""
    yield from ()


def _occupation(clause: Clause) -> Iterator[Claim]:
    if clause.verb != "be" or clause.lemmas[1:2] not in (["a"], ["an"], ["the"]):
        return
    phrase = _phrase(clause.predicate[1:])
    if any(word.form in vocabulary.words("not-a-post") for word in phrase):
        return
    if trades := _trades(phrase):
        also = _trades(clause.predicate) if "and" in clause.lemmas else set()
        yield rivalry("job", trades | also, phrase)
        yield from _rest_of_post(clause.predicate[len(phrase) + 2 :][:_LONGEST_VALUE])


def _plan(clause: Clause) -> Iterator[Claim]:
    """ "Is on the Team plan", "upgraded to the Pro tier"."""
    if clause.verb not in _PLAN_VERBS or _PLAN_NOUNS.isdisjoint(clause.lemmas):
        return
    end = max(at for at, lemma in enumerate(clause.lemmas) if lemma in _PLAN_NOUNS)
    name = clause.predicate[end - 1]
    chosen = name.capital or clause.lemmas[end - 2 : end - 1] == ["the"]
    if end > 1 and name.is_content and chosen and not clause.possession:
        yield rivalry("plan", [name.lemma], [name])


def _preference(clause: Clause) -> Iterator[Claim]:
    """ "Prefers window seats" and "prefers aisle seats"; "prefers tea to coffee" and the reverse."""
    if clause.verb != "prefer":
        return
    content = clause.content
    if len(content) != 2 or any(
        word.is_number or word.form in wordlists.words("calendar") for word in content
    ):
        return
    first, second = content
    between = clause.lemmas[-2]
    if between in ("to", "over"):
        pair = " ".join(sorted([first.lemma, second.lemma]))
        yield rivalry(f"prefer between {pair}", [first.lemma], [first])
    elif between in ("by", "via", "in"):
        yield rivalry(f"prefer {first.lemma} {between}", [second.lemma], [second])
    elif between == first.lemma and second.lemma in vocabulary.words("choices"):
        yield rivalry(f"prefer {second.lemma}", [first.lemma], [first])


def _colouring(clause: Clause) -> Iterator[Claim]:
    """ "Has brown hair", "her eyes are green", "his car is red"."""
    colours = [
        word for word in clause.content if word.form in vocabulary.words("colours") and not word.capital
    ]
    if not colours:
        return
    values = [word.form.replace("blonde", "blond").replace("gray", "grey") for word in colours]
    if clause.verb == "be" and clause.possession and "favourite" not in clause.owned:
        yield rivalry(f"colour of {clause.owned}", values, colours, about_party=True)
    elif clause.verb == "have" and not clause.possession:
        for at, word in enumerate(clause.predicate[:-1]):
            if word.form in vocabulary.words("colours") and clause.lemmas[at + 1] in ("hair", "eye"):
                yield rivalry(f"colour of {clause.lemmas[at + 1]}", [values[colours.index(word)]], [word])


CHECK = Check("exclusive_values", "Only one of “{new}” and “{old}” can hold.", _claims, share_nothing)
