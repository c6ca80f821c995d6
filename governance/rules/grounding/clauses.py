"""A claim that joins statements with "and" is as good as each of them."""

from governance.rules.grounding import cues, lexicon, verbs
from governance.rules.grounding.reading import Word, Words, marked

_LONGEST_SUBJECT = 6


def _is_verb(word: Word) -> bool:
    return verbs.is_finite(word) or (word.shape in ("ed", "participle") and not word.is_name)


def _subject(words: Words) -> Words:
    """The name or pronoun that opens the words, if a verb follows it."""
    for at, word in enumerate(words[: _LONGEST_SUBJECT + 1]):
        if at and not word.marks and (_is_verb(word) or (word.shape == "s" and not word.is_name)):
            return words[:at]
        if not (word.is_name or word.form in lexicon.PRONOUNS or (word.is_open and words[0].article)):
            break
    return []


def split(claim: Words) -> list[Words]:
    """The claim's clauses, each with its subject. Nothing is split under a negation, condition or report."""
    subject = _subject(claim)
    if not subject or any(
        word.form in lexicon.BINDING or cues.distances(word) or word.key == "which" for word in claim
    ):
        return [claim]
    parts: list[Words] = [[]]
    for at, word in enumerate(claim):
        ahead = claim[at + 1 : at + 2 + _LONGEST_SUBJECT]
        if (
            word.after_pause
            and word.form in ("he", "she", "it", "they")
            and any(map(_is_verb, parts[-1]))
            and _subject(claim[at : at + 2])
        ):
            parts.append([word])
            subject = [word]
        elif word.key != "and" or not ahead or len(parts[-1]) <= len(subject) + 1:
            parts[-1].append(word)
        elif _is_verb(ahead[0]) or (
            ahead[0].shape == "s" == parts[-1][len(subject)].shape and len(ahead) > 1
        ):
            parts.append(list(subject))
        elif own := _subject(ahead):
            parts.append([])
            subject = own
        else:
            parts[-1].append(word)
    return [marked(part, "") for part in parts]
