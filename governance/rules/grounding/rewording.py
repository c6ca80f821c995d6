"""Other orders of a sentence's words that say the same. Claim and evidence both go through them."""

from collections.abc import Callable
from dataclasses import replace

from governance.rules.grounding import lexicon, verbs
from governance.rules.grounding.reading import Words, marked, plain

_BY = plain("by")
_OF = plain("of")
_PASSIVE = {"ed": "was ed", "s": "is ed"}
_LONGEST_PHRASE = 8


def _phrase_end(words: Words, start: int) -> int:
    """Where the noun phrase at `start` ends, taking in "of", "'s", brackets and lists of names."""
    at, bracketed = start, False
    while at < len(words):
        word = words[at]
        bracketed = "(" in word.marks or (bracketed and ")" not in word.marks)
        if not (bracketed or _continues(words, start, at)):
            break
        at += 1
    return at


def _continues(words: Words, start: int, at: int) -> bool:
    before, word, following = words[at - 1], words[at], words[at + 1 : at + 2]
    if at == start:
        return word.is_open or word.form in lexicon.DETERMINERS
    if word.key == "and":
        return before.is_name and any(each.is_name for each in following) and not _is_subject(words, at + 1)
    if word.after_pause or (word.article and before.is_open):
        return before.is_name and word.is_name and not _is_subject(words, at)
    if word.form in lexicon.DETERMINERS or word.form == "of":
        return word.form in ("of", "'s") or before.form == "of"
    is_verb = verbs.is_finite(word) or (
        before.is_open and not word.is_name and word.shape not in ("base", "s")
    )
    return word.is_open and not is_verb


def _is_subject(words: Words, at: int) -> bool:
    after = next((word for word in words[at : at + _LONGEST_PHRASE] if not word.is_name), None)
    return after is not None and not after.marks and (after.is_open or verbs.is_finite(after))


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
    if words[0].form not in lexicon.MOVABLE:
        return words
    end = next(
        (at for at, word in enumerate(words) if at > 1 and word.after_pause and _opens_clause(words, at)), 0
    )
    dated = next((at for at, word in enumerate(words) if at and not word.is_number), 0)
    if dated > 1 and _opens_clause(words, dated):
        end = dated
    if not end or any(
        word.form in lexicon.NEGATORS or word.lemma in lexicon.ATTITUDES or verbs.is_finite(word)
        for word in words[:end]
    ):
        return words
    close = _clause_end(words, end)
    return marked(words[end:close], "") + words[:end] + words[close:]


def _opens_clause(words: Words, at: int) -> bool:
    word = words[at]
    if word.form in lexicon.PRONOUNS or word.form in lexicon.DETERMINERS:
        return True
    return (
        _is_subject(words, at) if word.is_name else bool(word.article) or (word.is_open and word.after_pause)
    )


def _phrases_in_order(words: Words) -> Words:
    """To York from Leeds: from Leeds to York. Each place keeps its preposition."""
    found: Words = []
    at = 0
    while at < len(words):
        run: list[Words] = []
        while (
            at < len(words)
            and words[at].form in lexicon.MOVABLE
            and (end := _phrase_end(words, at + 1)) > at + 1
        ):
            first = words[at + 1]
            if words[at].form == "to" and not (first.is_name or first.article or first.is_number):
                break
            run.append(marked(words[at:end], ""))
            at = end
        # What a "which" or a participle describes stays next to it.
        is_described = at < len(words) and (words[at].key == "which" or words[at].shape == "participle")
        if not is_described and not any(word.form in lexicon.BINDING for phrase in run for word in phrase):
            run.sort(key=lambda phrase: (phrase[1].is_number, phrase[0].form))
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


_STEPS: tuple[Callable[[Words], Words], ...] = (
    _unfronted,
    _passive,
    _owners_last,
    _lists_in_order,
    _phrases_in_order,
)


def equivalents(words: Words) -> list[Words]:
    """The sentence as it stands, then after each further step that changes it."""
    found = [_heads_last(_without_there(words))]
    for step in _STEPS:
        if (changed := step(found[-1])) != found[-1]:
            found.append(changed)
    return found
