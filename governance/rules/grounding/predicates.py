"""One wording for predicates that have several. Claim and evidence both go through these."""

from dataclasses import replace

from governance.rules.grounding import cues, lexicon, verbs
from governance.rules.grounding.nouns import phrase_end
from governance.rules.grounding.reading import Words, plain


def _verb_at(words: Words) -> int:
    """Where the verb after the subject stands, if at least two words follow it."""
    at = cues.subject_end(words)
    return at if at + 2 < len(words) and not words[at].marks else 0


def without_sort(words: Words) -> Words:
    """Tea is a kind of drink: tea is a drink."""
    at = _verb_at(words)
    is_sort = at and words[at + 1].form in ("kind", "type", "form") and words[at + 2].form == "of"
    if is_sort and words[at].key in ("is", "was") and words[at + 1].article == "a":
        return words[: at + 1] + words[at + 3 :]
    return words


def deed(words: Words) -> Words:
    """Edda is the founder of Fernlow: Edda founded Fernlow."""
    at = _verb_at(words)
    if not at or words[at].key not in ("is", "was") or words[at + 2].form != "of":
        return words
    past = lexicon.DOERS.get(words[at + 1].form)
    return [*words[:at], replace(plain(past), shape="ed"), *words[at + 3 :]] if past else words


def without_agent(words: Words) -> Words:
    """The depot was opened in 2019: the depot opened in 2019."""
    at = _verb_at(words)
    is_either = at and words[at].lemma in lexicon.ERGATIVES and words[at].shape == "was ed"
    if is_either and words[at + 1].form in ("in", "on") and all(word.form != "by" for word in words):
        return [*words[:at], replace(words[at], shape="ed"), *words[at + 1 :]]
    return words


def receiver_last(words: Words) -> Words:
    """Noor gave Kito the key: Noor gave the key to Kito."""
    at = _verb_at(words)
    if not at or words[at].lemma not in lexicon.DATIVES or verbs.is_passive(words[at]):
        return words
    thing = next((each for each in range(at + 1, len(words)) if not words[each].is_name), at + 1)
    if thing == at + 1 or not words[thing].article or words[thing].marks:
        return words
    end = phrase_end(words, thing)
    if any(word.form == "to" for word in words[end : end + 1]):
        return words
    return [*words[: at + 1], *words[thing:end], plain("to"), *words[at + 1 : thing], *words[end:]]
