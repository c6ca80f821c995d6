"""A claim that joins statements is as good as each of them."""

from governance.rules.grounding import cues, lexicon, verbs
from governance.rules.grounding.reading import Word, Words, marked

_LOOKAHEAD = 12
_JOINERS = ("and", "but", "while", "whereas", "although")


def _is_verb(word: Word) -> bool:
    return verbs.is_finite(word) or (
        word.shape in ("ed", "participle") and not (word.is_name or word.article)
    )


def _opens_predicate(words: Words) -> bool:
    first = next(
        (word for word in words if not (verbs.is_adverb(word) or word.form in ("not", "never"))), None
    )
    return first is not None and (_is_verb(first) or words[0].form in ("not", "never"))


def _subject(words: Words) -> Words:
    """The noun phrase that opens the words, if a verb follows it."""
    at = cues.subject_end(words)
    is_predicated = (
        at and not words[at].marks and (_opens_predicate(words[at:]) or words[at].shape in ("s", "present"))
    )
    return words[:at] if is_predicated else []


def _is_closed(part: Words) -> bool:
    """Whether nothing in the clause reaches over into what follows it."""
    return not any(
        word.form in lexicon.BINDING or cues.distances(word) or word.key == "which" for word in part
    )


def _describes_subject(part: Words, subject: Words, word: Word) -> bool:
    """Whether the word goes on about the subject of "Edda is a pilot": "who lives", "born in"."""
    predicate = part[len(subject) :]
    is_class = len(predicate) > 1 and predicate[0].key in ("is", "was") and predicate[1].article == "a"
    return (
        is_class
        and all(each.is_open or each.form == "and" for each in predicate[1:])
        and (word.key == "which" or word.shape == "participle")
        and predicate[-1].is_open
    )


def split(claim: Words) -> list[Words]:
    """The claim's clauses, each with its subject. Nothing is split under a negation, condition or report."""
    subject = _subject(claim)
    if not subject or any(word.form in ("when", "whenever", "until", "respectively") for word in claim):
        return [claim]
    parts: list[Words] = [list(subject)]
    is_closed = _is_closed(subject)
    for at in range(len(subject), len(claim)):
        word, ahead, part = claim[at], claim[at + 1 : at + _LOOKAHEAD], parts[-1]
        is_whole = len(part) > len(subject) + 1 and bool(ahead)
        own = _subject(claim[at : at + _LOOKAHEAD]) if is_whole and word.after_pause else []
        if own and (
            ";" in word.marks
            or (is_closed and (word.form in lexicon.PRONOUNS or verbs.is_finite(claim[at + len(own)])))
        ):
            parts.append([word])
            subject, is_closed = own, True
        elif not (is_whole and is_closed):
            part.append(word)
        elif len(part) < _LOOKAHEAD + len(subject) and _describes_subject(part, subject, word):
            parts.append([*subject] if word.key == "which" else [*subject, word])
            continue
        elif word.form not in _JOINERS or (word.form == "while" and not word.after_pause):
            part.append(word)
        elif word.key == "and" and (
            _opens_predicate(ahead) or (ahead[0].shape == "s" == part[len(subject)].shape and len(ahead) > 1)
        ):
            parts.append(list(subject))
        elif own := _subject(ahead):
            parts.append([])
            subject = own
        else:
            part.append(word)
        is_closed = is_closed and _is_closed([word])
    return [marked(part, "") for part in parts]
