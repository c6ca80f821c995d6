"""Where in a sentence of the evidence a claim may start and end."""

from itertools import pairwise, takewhile

from governance.rules.grounding import lexicon, verbs
from governance.rules.grounding.cues import (
    changes_meaning,
    denies,
    distances,
    is_title,
    renames,
    starts_phrase,
)
from governance.rules.grounding.reading import Word, Words

_CLAUSE_OPENERS = ("and", "but", "then", "while", "because", "although", "though", "whereas", "where", "when")
_PHRASE_OPENERS = lexicon.DETERMINERS | lexicon.TITLES


def _last_clause(words: Words) -> Words:
    start = max((at for at, word in enumerate(words) if word.after_pause or word.form == "but"), default=0)
    return words[start:]


def _is_known_to_the_speaker(verb: Word, rest: Words) -> bool:
    """ "She did not see that it was late" grants that it was; "nobody has seen that" may not."""
    return verb.shape == "ed" and bool(rest) and rest[-1].form == "not"


def _vouches(lead: Words) -> bool:
    """Whether words that end before a "that" leave what follows it true."""
    verb, rest = lead[-1], _last_clause(lead)[:-1]
    is_reported = any(distances(word) and word.form not in lexicon.MODALS for word in rest)
    if is_reported or any(word.form == "that" for word in lead[1:]):
        return False
    # "I don't know that it is" is doubt, where "she doesn't know that it is" is not.
    if (
        verb.lemma in lexicon.FACTIVES
        and (verb.shape == "ed" or not any(w.form in ("i", "we") for w in rest))
        and (verb.lemma not in lexicon.FINDINGS or _is_known_to_the_speaker(verb, rest))
    ):
        return True
    is_order = verb.shape == "base" and (not rest or rest[-1].form in ("to", "please"))  # "Verify that"
    if is_order or any(map(distances, rest)):
        return False
    return verb.lemma in lexicon.FACTIVES | lexicon.FINDINGS and not changes_meaning(rest)


def may_start(lead: Words, first: Word) -> bool:
    """Whether what begins at `first` is asserted, after the words that lead up to it."""
    if not lead:
        return True
    if lead[-1].form == "that" and len(lead) > 1:
        return _vouches(lead[:-1])
    if any(map(distances, lead)) or any(word.form == "that" for word in lead):
        return False
    if len(lead) == 2 and lead[0].form in ("this", "there") and lead[1].key in ("is", "was"):
        return True
    opens_quote = '"' in first.marks and sum(word.marks.count('"') for word in lead) % 2 == 0
    if opens_quote and first.after_pause:  # someone's words
        return False
    if lead[-1].form == "but":
        return True
    if denies(lead) or changes_meaning(lead[:1]) or changes_meaning(_last_clause(lead)):
        return False
    if (
        first.after_pause
        or lead[-1].form in _CLAUSE_OPENERS
        or all(word.form in lexicon.ASIDES for word in lead)
    ):
        return True
    return _modifies(_last_clause(lead), first) or (first.is_name and is_title(_last_clause(lead)))


def _modifies(lead: Words, first: Word) -> bool:
    """ "The tall [man]", "a group of [children]"; not "Check [Noor]", nor "Gold [members]"."""
    opener = lead[0]
    if first.article or not (opener.article or opener.is_number or opener.form in _PHRASE_OPENERS):
        return False
    # Before a name or an "-ing", a past form is a verb: "The boss stopped [smoking]".
    shapes = ("base", "ing") if first.is_name or verbs.ongoing(first) else ("base", "ing", "ed")
    return all(
        (word.is_open and word.shape in shapes and not word.article)
        or (word.form == "of" and before.lemma in lexicon.SORTS)
        or (word.form == "and" and before.form in lexicon.QUALITIES)
        for before, word in pairwise(lead)
    )


def _is_attributed(rest: Words) -> bool:
    """ "..., the head of support said", "..., I think"."""
    tail = _last_clause(rest)
    return (
        tail[0].after_pause
        and tail[0].key not in ("and", "which", "while")
        and any(
            distances(word) and word.form not in lexicon.AUXILIARIES and word.shape != "past-ing"
            for word in (*tail[:3], *tail[-2:])
        )
    )


def _has_object(rest: Words) -> bool:
    return len(rest) > 1 and bool(rest[1].article) and not rest[1].marks


def may_end(last: Word, rest: Words, binder: str) -> bool:
    """Whether the statement is whole at `last`, without the words that follow."""
    if not rest:
        return True
    following = rest[0]
    if _is_attributed(rest) or following.form in ("'s", "than") or following.is_symbol:
        return False
    if following.form == "or":
        return binder in lexicon.NEGATORS or (following.after_pause and not binder and renames(rest))
    if changes_meaning(rest[:1]) and not (following.form == "so" and following.after_pause and not binder):
        return False
    if following.after_pause:
        listed = takewhile(lambda word: word.is_open or word.form == "or", rest[:12])
        return not any(word.form == "or" for word in listed)
    if binder:
        new_clause = following.form == "and" and any(map(verbs.is_finite, rest[1:3]))
        return following.form in ("but", "although", "while") or (
            new_clause and binder not in lexicon.BINDERS
        )
    if following.is_number:
        return last.is_month
    if last.form in lexicon.INCOMPLETE or verbs.is_finite(following):
        return False
    if last.is_name and following.shape == "ed" and not any(word.is_open for word in rest[1:2]):
        return False  # "She met the doctor Edda | recommended."
    if following.key == "and" and len(rest) > 2 and rest[1].is_number and last.lemma in lexicon.MEASURES:
        return False
    if following.form == "of" and last.is_name and rest[-1] is not following and rest[1].is_name:
        return False
    if following.is_joined and last.lemma in lexicon.ROLES and following.lemma in lexicon.ROLES:
        return True  # a singer-songwriter is a singer
    if following.shape == "s" and _has_object(rest) and (last.indefinite or last.lemma in lexicon.CLOTHES):
        return True  # a verb, and not the rest of a compound noun
    if (
        last.shape in ("ing", "is ing")
        and following.shape in ("base", "s")
        and last.lemma in lexicon.ACTIVITIES
    ):
        return True
    return (
        not following.is_open
        or (
            following.form in ("down", "up")
            and any(word.article for word in rest[1:2])
            and last.key in lexicon.ACTIVITIES
        )
        or bool(following.article)
        or starts_phrase(following)
        or following.form in lexicon.ASIDES
    )
