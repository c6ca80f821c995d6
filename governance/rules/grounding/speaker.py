"""A claim in the words that its subject would use: "Ilse loves her job" as "I love my job"."""

from governance.rules import sentence, text
from governance.rules.grounding.statements import is_unnamed
from governance.rules.sentence import Word, Words

FIRST_PERSON = frozenset({"i", "me", "my", "mine", "myself"})
_I, _AM, _MY = Word("i", "I"), Word("am", "am"), Word("my", "my")
_AGREEING = {"is": "am", "has": "have", "does": "do", "was": "was"}


def as_spoken(claim: Words, voice: str, *, is_speaker: bool) -> list[Words]:
    """What `voice` might have said. Only the write's own speaker is meant by a claim that names nobody."""
    forms = sentence.forms(claim)
    if not FIRST_PERSON.isdisjoint(forms) or '"' in forms:
        return []
    for name in _names(voice):
        if forms[: len(name)] == name and (rest := _own(claim[len(name) :])):
            return [[_MY, *rest[1:]]] if rest[0].form == "'s" else [[_I, *_agreeing(rest)]]
    if not is_speaker or claim[0].is_name:
        return []
    rest = _own(claim)
    return [[_I, *_agreeing(rest)], [_I, _AM, *rest], [_MY, *rest]]


def _names(voice: str) -> list[tuple[str, ...]]:
    if is_unnamed(voice):
        return [("the", "user"), ("user",), *filter(None, [sentence.forms(sentence.read(voice))])]
    name = sentence.read(voice)
    return [sentence.forms(name)] + [(name[0].form,)] * (name[0].is_name and not name[0].among("titles"))


def _own(words: Words) -> Words:
    return [word._replace(form="my") if word.form in ("his", "her", "their") else word for word in words]


def _agreeing(words: Words) -> Words:
    """With the first verb in the first person."""
    for at, word in enumerate(words):
        if not (word.among("adverbs") or word.form in ("no", "longer")):
            is_inflected = word.form.endswith("s") and not word.is_name
            form = _AGREEING.get(word.form) or (text.lemma(word.form) if is_inflected else word.form)
            return [*words[:at], word._replace(form=form), *words[at + 1 :]]
    return words
