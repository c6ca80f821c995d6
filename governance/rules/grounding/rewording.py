"""Other orders of a sentence's words that say the same. Claim and evidence both go through them."""

from collections.abc import Callable
from dataclasses import replace

from governance.rules.grounding import adverbials, cues, lexicon, predicates, verbs
from governance.rules.grounding.nouns import phrase_end
from governance.rules.grounding.reading import Words, marked, plain

_BY = plain("by")
_OF = plain("of")
_PASSIVE = {"ed": "was ed", "s": "is ed", "is ing": "is being ed"}
_LONGEST_PHRASE = 8


def _passive(words: Words) -> Words:
    """Edda approved the refund: the refund was approved by Edda."""
    at = cues.subject_end(words)
    if not at or any(word.form in lexicon.BINDING or word.form in lexicon.PRONOUNS for word in words[:at]):
        return words
    if words[at].shape not in _PASSIVE or not words[at].is_open or words[at].marks:
        return words
    end = phrase_end(words, at + 1)
    if end == at + 1 or (
        end < len(words) and words[end].form not in lexicon.PREPOSITIONS and not words[end].after_pause
    ):
        return words
    verb = replace(words[at], shape=_PASSIVE[words[at].shape])
    return [*words[at + 1 : end], verb, _BY, *words[:at], *words[end:]]


def _without_there(words: Words) -> Words:
    """There is a man waiting, some men are waiting: a man waiting, men are waiting."""
    if len(words) > 3 and words[0].form == "there" and words[1].key == "is" and words[2].is_open:
        return words[2:]
    if len(words) > 2 and words[0].form == "some" and words[1].is_open and not words[1].is_number:
        return [replace(words[1], article="a"), *words[2:]]
    return words


def _name_first(words: Words) -> Words:
    """The owner is Edda: Edda is the owner."""
    at = next((at for at, word in enumerate(words) if verbs.is_finite(word)), 0)
    if not at or words[0].article != "the" or words[at].key not in ("is", "was"):
        return words
    start = at + 1 + any(word.form == "not" for word in words[at + 1 : at + 2])
    names = words[start:]
    if (
        names
        and names[-1].is_name
        and all(word.is_name or word.form == "and" for word in names)
        and not all(word.is_name for word in words[:at])
    ):
        return [*marked(names, ""), *marked(words[at:start], ""), *words[:at]]
    return words


def _item(words: Words, start: int, named: bool) -> int:
    """Where the name, or else the single word, at `start` ends."""
    if not named:
        return start + (
            start < len(words)
            and words[start].is_open
            and not words[start].is_name
            and not words[start].is_number
        )
    at = start
    while (
        at < len(words)
        and words[at].is_name
        and (at == start or not (words[at].after_pause or words[at].article))
    ):
        at += 1
    return at


def _list_at(words: Words, start: int) -> tuple[list[Words], int]:
    """The items of "A, B and C" at `start`, and where it ends; no items if there is no such list."""
    items: list[Words] = []
    named, at = words[start].is_name, start
    while (end := _item(words, at, named)) > at and len(items) < 2 * _LONGEST_PHRASE:
        items.append(words[at:end])
        if (
            end < len(words)
            and words[end].form in ("and", "or")
            and (last := _item(words, end + 1, named)) > end + 1
        ):
            whole = (
                last == len(words)
                or words[last].after_pause
                or not words[last].is_open
                or named
                or verbs.is_finite(words[last])
            )
            return ([*items, words[end + 1 : last]], last) if whole else ([], start)
        if end == len(words) or "," not in words[end].marks:
            break
        at = end
    return [], start


def _lists_in_order(words: Words) -> Words:
    """Tea, milk and jam: jam and milk and tea."""
    if any(word.form == "respectively" for word in words):
        return words
    found: Words = []
    at = 0
    while at < len(words):
        follows_modifier = (
            at and words[at - 1].is_open and words[at - 1].shape == "base" and not words[at].marks
        )
        items, end = ([], at) if follows_modifier else _list_at(words, at)
        if not items:
            found.append(words[at])
            at += 1
            continue
        joiner = replace(words[end - len(items[-1]) - 1], marks="")
        items.sort(key=lambda item: [word.key for word in item])
        found += marked([word for item in items for word in (joiner, *marked(item, ""))][1:], words[at].marks)
        at = end
    return found


def _heads_last(words: Words) -> Words:
    """The River Aire, the district of Hull: the Aire River, the Hull district."""
    found: Words = []
    at = 0
    while at < len(words):
        head = words[at]
        start = end = at + 1 + any(word.form == "of" for word in words[at + 1 : at + 2])
        if head.form in lexicon.NAME_HEADS and not (at and words[at - 1].is_name and not head.marks):
            while end < len(words) and words[end].is_name and not (words[end].marks or words[end].article):
                end += 1
        if end > start:
            first = replace(words[start], marks=head.marks, article=head.article)
            found += [first, *words[start + 1 : end], replace(head, marks="", article="")]
        else:
            found.append(head)
        at = end if end > start else at + 1
    return found


def _owner_start(words: Words) -> int:
    """Where the name or "the" phrase that ends the words begins; their length if there is none."""
    start = len(words)
    while start and len(words) - start < _LONGEST_PHRASE and words[start - 1].is_name:
        start -= 1
        if words[start].marks or words[start].article:
            break
    if start == len(words) and words and words[-1].article == "the":
        return start - 1
    return start


def _owners_last(words: Words) -> Words:
    """Edda's black cat: the black cat of Edda."""
    found: Words = []
    at = 0
    while at < len(words):
        start = _owner_start(found) if words[at].form == "'s" else len(found)
        end = at + 1
        while start < len(found) and end < min(len(words), at + 4) and _extends_noun(words, end, at + 1):
            end += 1
        following = words[end : end + 1]
        is_whole = all(
            word.form not in ("'s", "of")
            and (not word.is_open or word.marks or verbs.is_finite(word) or word.shape == "ed")
            for word in following
        )
        if end > at + 1 and is_whole:
            found[start:] = [
                *marked(words[at + 1 : end], found[start].marks),
                _OF,
                *marked(found[start:], ""),
            ]
            at = end
        else:
            found.append(words[at])
            at += 1
    return found


def _extends_noun(words: Words, at: int, start: int) -> bool:
    word = words[at]
    if at == start:
        return word.is_open
    is_plain = word.is_open and word.shape == words[at - 1].shape == "base"
    return is_plain and not (word.marks or word.article or word.is_name or verbs.is_adverb(word))


def _pairs_in_order(words: Words) -> Words:
    """White boots and a red hat: a red hat and white boots."""
    found = list(words)
    for at in range(3, len(words) - 2):
        first, second, after = found[at - 2 : at], found[at + 1 : at + 3], found[at + 3 : at + 4]
        is_pair = found[at].form == "and" and all(
            item[0].is_open
            and item[1].is_open
            and item[0].shape == "base"
            and item[1].shape in ("base", "s")
            and not (
                item[1].marks or item[1].article or item[0].is_name or item[0].is_number or item[1].is_name
            )
            for item in (first, second)
        )
        opens = (
            first[0].article
            or not found[at - 3].is_open
            or verbs.ongoing(found[at - 3])
            or verbs.is_verb(found[at - 3])
        )
        closes = all(
            word.after_pause or verbs.is_finite(word) or word.shape == "s" != second[1].shape
            for word in after
        )
        if is_pair and opens and closes and first[0].key > second[0].key:
            found[at - 2 : at + 3] = [*second, found[at], *first]
    return found


_OPENING_STEPS = (
    adverbials.adverbs_before_verbs,
    adverbials.unfronted,
    adverbials.reason_last,
    _name_first,
    predicates.without_sort,
    predicates.deed,
    predicates.without_agent,
    predicates.receiver_last,
)
_STEPS = (
    _owners_last,
    _lists_in_order,
    _pairs_in_order,
    adverbials.times_after_verbs,
    adverbials.phrases_in_order,
)


def _stages(words: Words, steps: tuple[Callable[[Words], Words], ...]) -> list[Words]:
    found = [words]
    for step in steps:
        if (changed := step(found[-1])) != found[-1]:
            found.append(changed)
    return found


def equivalents(words: Words) -> list[Words]:
    """The sentence as it stands, then after each further step that changes it, in either voice."""
    *opened, active = _stages(_heads_last(_without_there(words)), _OPENING_STEPS)
    passive = _passive(active)
    return opened + _stages(active, _STEPS) + (_stages(passive, _STEPS) if passive != active else [])
