"""Other orders of a sentence's words that say the same. Claim and evidence both go through them."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

from governance.rules.grounding import lexicon, verbs
from governance.rules.grounding.reading import Word, Words, marked

_BY = Word("by", "by", "by", shape="base")
_OF = Word("of", "of", "of", shape="base")
_PASSIVE = {"ed": "was ed", "s": "is ed"}
_MOVABLE = ("in", "on", "at", "from", "to", "by", "for", "with", "during", "since", "after", "before")
_LONGEST_PHRASE = 8


def _phrase_end(words: Words, start: int) -> int:
    """Where the run of open words at `start` ends, taking in "of" and "'s"."""
    at = start
    while at < len(words) and (
        words[at].is_open
        or words[at].form in ("of", "'s")
        or (at == start and words[at].form in lexicon.DETERMINERS)
    ):
        word = words[at]
        if at > start and (
            word.after_pause or _is_verb(words[at - 1], word) or (word.article and words[at - 1].is_open)
        ):
            break
        at += 1
    return at


def _is_verb(before: Word, word: Word) -> bool:
    return verbs.is_finite(word) or (before.is_open and not word.is_name and word.shape not in ("base", "s"))


def _passive(words: Words) -> Words:
    """Edda approved the refund: the refund was approved by Edda."""
    at = next((at for at, word in enumerate(words) if not word.is_name), 0)
    if not at or words[at].shape not in _PASSIVE or not words[at].is_open or words[at].marks:
        return words
    end = _phrase_end(words, at + 1)
    if end == at + 1 or (end < len(words) and words[end].form not in lexicon.PREPOSITIONS):
        return words
    verb = replace(words[at], shape=_PASSIVE[words[at].shape])
    return [*words[at + 1 : end], verb, _BY, *words[:at], *words[end:]]


def _without_there(words: Words) -> Words:
    """There is a man waiting: a man waiting."""
    if len(words) > 3 and words[0].form == "there" and words[1].key == "is" and words[2].is_open:
        return words[2:]
    return words


def _clause_end(words: Words, start: int) -> int:
    for at in range(start + 1, len(words)):
        joins_verb = words[at].key == "and" and at + 1 < len(words) and not words[at + 1].is_name
        if (
            joins_verb
            or ";" in words[at].marks
            or (words[at].form in lexicon.CONNECTIVES and words[at].key != "and")
        ):
            return at
    return len(words)


def _unfronted(words: Words) -> Words:
    """In March, Kito cancelled: Kito cancelled in March."""
    if words[0].form not in _MOVABLE:
        return words
    end = next((at for at, word in enumerate(words) if at > 1 and word.after_pause), 0)
    dated = next((at for at, word in enumerate(words) if at and not word.is_number), 0)
    if (
        dated > 1
        and words[dated].form not in lexicon.PREPOSITIONS
        and (words[dated].article or words[dated].is_name or words[dated].form in lexicon.PRONOUNS)
    ):
        end = dated
    if not end or any(
        word.form in lexicon.NEGATORS or word.lemma in lexicon.ATTITUDES for word in words[:end]
    ):
        return words
    close = _clause_end(words, end)
    return marked(words[end:close], "") + words[:end] + words[close:]


def _phrases_in_order(words: Words) -> Words:
    """To York from Leeds: from Leeds to York. Each place keeps its preposition."""
    found: Words = []
    at = 0
    while at < len(words):
        run: list[Words] = []
        while at < len(words) and words[at].form in _MOVABLE and (end := _phrase_end(words, at + 1)) > at + 1:
            first = words[at + 1]
            if words[at].form == "to" and not (first.is_name or first.article or first.is_number):
                break
            run.append(marked(words[at:end], ""))
            at = end
        if at < len(words) and run and (words[at].key == "which" or words[at].shape == "participle"):
            run = [[word for phrase in run for word in phrase]]
        run.sort(key=lambda phrase: (phrase[-1].is_number, phrase[0].form))
        found += [word for phrase in run for word in phrase] + words[at : at + 1]
        at += 1
    return found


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
    """The River Aire: the Aire River."""
    found: Words = []
    for is_name, group in groupby(words, lambda word: word.is_name):
        run = list(group)
        if (
            is_name
            and len(run) > 1
            and run[0].form in lexicon.NAME_HEADS
            and not any(word.marks for word in run[1:])
        ):
            head = run[0]
            run = [
                replace(run[1], marks=head.marks, article=head.article),
                *run[2:],
                replace(head, marks="", article=""),
            ]
        found += run
    return found


def _owners_last(words: Words) -> Words:
    """Edda's cat: the cat of Edda."""
    found: Words = []
    at = 0
    while at < len(words):
        start = len(found)
        while (
            words[at].form == "'s"
            and start
            and len(found) - start < _LONGEST_PHRASE
            and found[start - 1].is_name
        ):
            start -= 1
            if found[start].marks:
                break
        end = at + 2
        if (
            start < len(found)
            and end <= len(words)
            and words[at + 1].is_open
            and (
                end == len(words) or not words[end].is_open or words[end].marks or verbs.is_finite(words[end])
            )
            and not any(word.form in ("'s", "of") for word in words[end : end + 1])
        ):
            found[start:] = [
                replace(words[at + 1], marks=found[start].marks),
                _OF,
                *marked(found[start:], ""),
            ]
            at = end
        else:
            found.append(words[at])
            at += 1
    return found


def _date_last(words: Words) -> Words:
    """It was sold in 2019 by Edda to Bram: it was sold by Edda to Bram in 2019."""
    found: Words = []
    held: Words = []
    at = 0
    while at < len(words):
        word = words[at]
        if held and (
            not (word.is_open or word.form in lexicon.PREPOSITIONS or word.form in lexicon.DETERMINERS)
            or word.is_number
            or (not word.is_name and word.shape not in ("base", "s"))
        ):
            # A date before the verb of a later clause stays where it was.
            found += held if word.key == "and" else []
            if word.key != "and":
                return words
            held = []
        end = at + 1
        while (
            word.form in ("in", "on")
            and end < len(words)
            and words[end].is_number
            and (end == at + 1 or not words[end].marks)
        ):
            end += 1
        if end > at + 1 and not held and end < len(words) and words[end].form in _MOVABLE:
            held = marked(words[at:end], "")
        else:
            found += words[at:end]
        at = end
    return found + held


_STEPS: tuple[Callable[[Words], Words], ...] = (
    _unfronted,
    _passive,
    _owners_last,
    _lists_in_order,
    _date_last,
    _phrases_in_order,
)


def equivalents(words: Words) -> list[Words]:
    """The sentence as it stands, then after each further step that changes it."""
    found = [_heads_last(_without_there(words))]
    for step in _STEPS:
        if (changed := step(found[-1])) != found[-1]:
            found.append(changed)
    return found
