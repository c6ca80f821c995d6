"""One place for the words that say when, where and how, which English lets stand in several."""

from governance.rules.grounding import cues, lexicon, quantities, verbs
from governance.rules.grounding.nouns import is_subject, phrase_end
from governance.rules.grounding.reading import Word, Words, marked

_TIMING = ("in", "on", "since", "until", "by", "from", "during", "before", "after")
_LONGEST_CLAUSE = 25
_LONGEST_OPENING = 8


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


def unfronted(words: Words) -> Words:
    """In March, Kito cancelled: Kito cancelled in March."""
    if words[0].form not in lexicon.MOVABLE:
        return words
    end = next(
        (at for at, word in enumerate(words) if at > 1 and word.after_pause and _opens_clause(words, at)), 0
    )
    dated = next((at for at, word in enumerate(words) if at and not word.is_number), 0)
    if dated > 1 and _opens_clause(words, dated):
        end = dated
    end = end or _subject_after_phrase(words)
    if not end or any(
        word.form in lexicon.NEGATORS or word.lemma in lexicon.ATTITUDES or verbs.is_finite(word)
        for word in words[:end]
    ):
        return words
    close = _clause_end(words, end)
    return marked(words[end:close], "") + words[:end] + words[close:]


def _subject_after_phrase(words: Words) -> int:
    """Where the clause begins in "After the merger Noor left", which has no comma."""
    for at, word in enumerate(words[2:_LONGEST_OPENING], 2):
        if _is_predicate(word):
            break
        is_named = (
            word.is_name and words[at - 1].is_noun and not words[at - 1].is_name and is_subject(words, at)
        )
        if words[at - 1].is_open and (is_named or word.form in ("i", "he", "she", "we", "they")):
            return at
    return 0


def reason_last(words: Words) -> Words:
    """Because it shut, Noor left: Noor left because it shut."""
    pauses = [at for at, word in enumerate(words) if word.after_pause]
    if words[0].form not in ("because", "when", "although", "though") or len(pauses) != 1:
        return words
    reason, main = words[: pauses[0]], marked(words[pauses[0] :], "")
    # "Noor did not leave because it shut" may deny only the reason.
    if any(cues.qualifies(word) or word.form in lexicon.CONNECTIVES for word in main):
        return words
    return main + reason


def _opens_clause(words: Words, at: int) -> bool:
    word = words[at]
    if word.form in lexicon.PRONOUNS or word.form in lexicon.DETERMINERS:
        return True
    return (
        is_subject(words, at) if word.is_name else bool(word.article) or (word.is_open and word.after_pause)
    )


def phrases_in_order(words: Words) -> Words:
    """To York from Leeds: from Leeds to York. Each place keeps its preposition."""
    found: Words = []
    at = 0
    while at < len(words):
        run: list[Words] = []
        while (
            at < len(words)
            and words[at].form in lexicon.MOVABLE
            and (end := phrase_end(words, at + 1)) > at + 1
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


def _time_end(words: Words, start: int) -> int:
    """Where "on 3 May 2026", "from 2001 to 2005" or "two years later" ends; `start` if none is there."""
    three = words[start : start + 3]
    if (
        len(three) == 3
        and three[0].is_number
        and three[1].lemma in lexicon.SPANS
        and three[2].form in ("later", "earlier", "ago")
    ):
        return start + 3
    at = start + 1
    while words[start].form in _TIMING and at < len(words) and not words[at].marks:
        if not (words[at].is_number or (words[at].form == "to" and words[start].form == "from")):
            break
        at += 1
    is_date = at > start + 1 and (words[at - 1].is_month or quantities.is_year(words[at - 1]))
    return at if is_date and not words[start + 1].article else start


def _is_predicate(word: Word) -> bool:
    return verbs.is_finite(word) or (
        word.shape in ("ed", "participle") and not (word.is_name or word.article)
    )


def _verb_of(words: Words, start: int, end: int) -> int | None:
    """The verb that a time belongs to: the next one if its clause has had none, or else the last."""
    earlier = range(start - 1, max(-1, start - _LONGEST_CLAUSE), -1)
    for at in earlier:
        if _is_predicate(words[at]):
            rest = words[end : end + 2]
            # In "met Bo in 2019 and Al later", the year is only Bo's.
            is_shared = not (rest and rest[0].key == "and" and not any(map(_is_predicate, rest)))
            return at if is_shared else None
        if words[at].form in lexicon.CONNECTIVES and not (words[at].form == "and" and words[at + 1].is_name):
            if at + 1 < start:
                return None
            break
        if (
            words[at].is_month
            or quantities.is_year(words[at])
            or words[at].form in lexicon.BINDING
            or (words[at].form == "to" and not words[at + 1].is_name)
            or verbs.ongoing(words[at])
        ):
            return None
    for at in range(end, min(len(words), end + _LONGEST_CLAUSE)):
        if _is_predicate(words[at]):
            return at
        if cues.qualifies(words[at]) or (words[at].form in lexicon.CONNECTIVES and words[at].form != "and"):
            break
    return None


def times_after_verbs(words: Words) -> Words:
    """In 2019 she met Bo, she met Bo in 2019: she met in 2019 Bo."""
    found, at = list(words), 0
    while at < len(found):
        end = _time_end(found, at)
        verb = _verb_of(found, at, end) if end > at else None
        if verb is None:
            at = max(end, at + 1)
            continue
        time = marked(found[at:end], "")
        if verb < at:
            found[verb + 1 : end] = time + found[verb + 1 : at]
            at = end
        elif _has_other_time(found, verb):
            at = end
        else:
            found[at : verb + 1] = marked(found[end : verb + 1], found[at].marks) + time
            at = verb + 1
    return found


def _has_other_time(words: Words, verb: int) -> bool:
    for at in range(verb + 1, min(len(words), verb + _LONGEST_CLAUSE)):
        if _is_predicate(words[at]):
            break
        if _time_end(words, at) > at:
            return True
    return False


def adverbs_before_verbs(words: Words) -> Words:
    """Originally it was built, it sang later: it was originally built, it later sang."""
    found = [word for word in words if word.form not in lexicon.PADDING] or list(words)
    if found[0].form in lexicon.SENTENCE_ADVERBS and (size := cues.subject_end(found[1:])):
        found[: size + 1] = [*marked(found[1 : size + 1], ""), found[0]]
    for at in range(1, len(found)):
        verb, adverb = found[at - 1], found[at]
        if adverb.form in lexicon.SENTENCE_ADVERBS and _is_predicate(verb) and not adverb.article:
            found[at - 1 : at + 1] = [*marked([adverb], verb.marks), *marked([verb], "")]
    return found
