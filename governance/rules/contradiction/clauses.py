"""A sentence as clauses: who or what each is about, its verb, its tense, and whether it is denied."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from governance.rules import names, text, wordlists
from governance.rules.contradiction import vocabulary, words
from governance.rules.contradiction.words import Word
from governance.rules.subjects import USER

Tense = Literal["present", "past", "future"]

_LONGEST_SUBJECT = 8  # words
_LONGEST_OPENING = 8
_FIRST_PERSON = frozenset({"i", "my", "we", "our"})
_THIRD_PERSON = frozenset({"he", "she", "his", "her", "they", "their"})
_POSSESSIVES = frozenset({"my", "our", "his", "her", "their"})
_CONJUNCTIONS = frozenset({"and", "but", "so", "because", "although", "while", "whereas"})
_SUBORDINATORS = frozenset({"when", "who", "which", "that", "where", "until", "except", "than"})
_PAST_AUXILIARIES = frozenset({"was", "were", "did", "had", "formerly"})
_PRESENT_AUXILIARIES = frozenset({"am", "is", "are", "has", "have", "do", "does", "can"})
_ARTICLES = frozenset({"a", "an", "the"})


@dataclass(slots=True)
class Clause:
    party: str  # the key of a name, or the lemmas of a noun phrase
    party_words: Sequence[Word] = ()
    possession: Sequence[Word] = ()  # "brother" in "Ilse's brother lives ..."
    predicate: Sequence[Word] = ()  # from the main verb on, without fillers and the denial
    denial: Word | None = None
    tense: Tense = "present"
    opening: Sequence[Word] = ()  # "In March"
    lemmas: list[str] = field(default_factory=list)  # of the predicate

    @property
    def verb(self) -> str:
        return self.lemmas[0]

    @property
    def owned(self) -> str:
        return " ".join(word.lemma for word in self.possession)

    @property
    def content(self) -> list[Word]:
        """What is said after the verb."""
        return [word for word in self.predicate[1:] if word.is_content]


class Cast:
    """Whom the names and pronouns of one memory stand for."""

    def __init__(self, subjects: Sequence[str], speaker: str | None) -> None:
        self.subjects = list(dict.fromkeys(map(names.key, subjects)))
        only = self.subjects[0] if len(self.subjects) == 1 else None
        self.speaker = names.key(speaker) if speaker else only or ("" if self.subjects else USER)
        self.topic = only or self.speaker  # whom "she" means
        self.implied = self.topic  # whom "Lives in Leeds" is about

    def named(self, name: Sequence[Word]) -> str:
        """The subject that a name, or a part of one, stands for."""
        forms = [word.form for word in name]
        key, given = " ".join(forms), set(forms) - wordlists.words("titles")
        if key in self.subjects:
            return key
        fitting = [subject for subject in self.subjects if given and given <= set(subject.split())]
        return fitting[0] if len(fitting) == 1 else key

    def opens(self, run: Sequence[Word]) -> int:
        """The length of the subject's name that opens `run`, in whatever case."""
        said = " ".join(word.form for word in run[:_LONGEST_SUBJECT]) + " "
        return max((each.count(" ") + 1 for each in self.subjects if said.startswith(each + " ")), default=0)


def read(sentence: str, cast: Cast) -> Iterator[Clause]:
    """The clauses that assert something: not those of a question, a condition or a guess."""
    found = words.read(sentence)
    if sentence.rstrip().endswith(("?", "？")) or any(word.form in ("if", "unless") for word in found):
        return
    before = None
    for run in _runs(found):
        clause = _clause(run, cast, before)
        before = clause or before
        if clause and not any(map(_hedges, run)):
            yield clause


def _hedges(word: Word) -> bool:
    return word.form in vocabulary.words("hedges") or word.written == "may"


def _runs(sentence: list[Word]) -> Iterator[list[Word]]:
    run: list[Word] = []
    for position, word in enumerate(sentence):
        ahead = sentence[position + 1 : position + 4]
        if word.form in _CONJUNCTIONS and run and (word.form in ("but", "because") or _opens_clause(ahead)):
            yield run
            run = []
            continue
        if run and (word.gap == ";" or (word.form in ("i", "my") and _interrupts(run, word))):
            yield run
            run = []
        run.append(word)
    yield run


def _interrupts(run: list[Word], word: Word) -> bool:
    return word.gap == "," and run[0].form not in wordlists.words("sentence-openers")


def _opens_clause(ahead: list[Word]) -> bool:
    ahead = [word for word in ahead if word.form not in vocabulary.words("fillers")]
    if len(ahead) < 2:
        return False
    first = ahead[0]
    if first.form in ("i", "we", "he", "she", "they", "it"):
        return True
    if first.capital or first.form in _POSSESSIVES:
        return any(map(_is_verb, ahead[1:]))
    return _is_verb(first) and not first.form.endswith("ing")


def _is_verb(word: Word) -> bool:
    if word.capital or (word.form == "s" and word.gap):
        return False
    return word.lemma in vocabulary.words("verbs") or word.form in vocabulary.words("auxiliaries")


def _clause(run: list[Word], cast: Cast, before: Clause | None) -> Clause | None:
    start = _after_opening(run)
    if start == len(run):
        return None
    clause, rest = _subject(run[start:], cast, before)
    clause.opening = run[:start]
    _read_predicate(clause, rest)
    return clause if clause.predicate and (clause.party or clause.denial or len(rest) > 2) else None


def _after_opening(run: list[Word]) -> int:
    if not run or run[0].form not in wordlists.words("sentence-openers"):
        return 0
    for position, word in enumerate(run[1 : _LONGEST_OPENING + 1], 1):
        if word.form in ("i", "he", "she", "we") or (word.gap in (",", ":") and not word.is_number):
            return position
    return 0 if not run[0].is_content and run[0].form not in _CONJUNCTIONS else 1


def _subject(run: list[Word], cast: Cast, before: Clause | None) -> tuple[Clause, list[Word]]:
    first = run[0]
    known = cast.opens(run)
    if not known and (first.form in _FIRST_PERSON or first.form in _THIRD_PERSON):
        party = cast.speaker if first.form in _FIRST_PERSON else cast.topic
        return _with_possession(Clause(party, run[:1]), run[1:], first.form in _POSSESSIVES)
    if not known and _lacks_subject(run, continues=before is not None):
        if before:
            return Clause(before.party, before.party_words, before.possession), run
        return Clause(cast.implied), run
    if not known and text.is_spaceless(first.form):
        return Clause(cast.implied), run
    if first.form in ("it", "this", "that", "there", "you", "a", "an", "some", "someone") and not known:
        return Clause(""), []  # no telling which thing is meant
    run = run[1:] if first.form == "the" and not known else run
    end = max(known, _name_length(run))
    if end and (end == len(run) or not _continues_noun_phrase(run, end)):
        party = cast.topic = cast.named(run[:end])
    else:
        end = _noun_phrase_length(run)
        party = " ".join(word.lemma for word in run[:end] if word.is_content)
    if party == USER and USER not in cast.subjects:
        party = cast.implied
    possessive = end < len(run) and _is_possessive(run[end])
    return _with_possession(Clause(party, run[:end]), run[end + possessive :] if end else [], possessive)


def _lacks_subject(run: list[Word], continues: bool) -> bool:
    first = run[0]
    if first.form in vocabulary.words("fillers") or first.form in ("not", "formerly"):
        return True
    if first.form in vocabulary.words("auxiliaries"):
        return first.form not in ("will", "may") or not first.capital
    if first.lemma not in vocabulary.words("verbs") or (first.form == first.lemma and first.capital):
        return False
    return continues or not any(word.form in _PRESENT_AUXILIARIES for word in run[1:3])


def _is_possessive(word: Word) -> bool:
    return word.form == "s" and bool(word.gap)


def _name_length(run: list[Word]) -> int:
    for position, word in enumerate(run[:_LONGEST_SUBJECT]):
        inside = position and (word.is_number or word.form in wordlists.words("name-particles"))
        if not (word.capital or inside):
            return position
    return 0


def _continues_noun_phrase(run: list[Word], end: int) -> bool:
    """As "plan" does in "Team plan costs $20"."""
    word = run[end]
    if word.form == "and" or word.form == "of":
        return True
    plain = word.is_content and word.form == word.lemma and word.form not in vocabulary.words("fillers")
    return plain and word.form not in vocabulary.words("auxiliaries") and _noun_phrase_length(run) == end + 1


def _noun_phrase_length(run: list[Word]) -> int:
    """The words before the verb, or before "'s"; 0 when no verb is found."""
    head = run[: _LONGEST_SUBJECT + 1]
    for position, word in enumerate(head[1:], 1):
        if _is_possessive(word) or word.form in vocabulary.words("auxiliaries") or word.form == "not":
            return position
        following = head[position + 1] if position + 1 < len(head) else None
        # "plan" is a noun in "the Team plan costs" and "my work plan is".
        is_noun = following and _is_verb(following) and not following.form.endswith("ing")
        if (_is_verb(word) and not is_noun) or word.form in vocabulary.words("fillers"):
            return position
    return 0


def _with_possession(clause: Clause, rest: list[Word], possessive: bool) -> tuple[Clause, list[Word]]:
    while possessive and rest:
        end = _noun_phrase_length(rest)
        if not end:
            return clause, []
        clause.possession = [*clause.possession, *(word for word in rest[:end] if word.is_content)]
        possessive = _is_possessive(rest[end])
        rest = rest[end + possessive :]
    return clause, rest


def _read_predicate(clause: Clause, rest: list[Word]) -> None:
    negators, fillers = vocabulary.words("negators"), vocabulary.words("fillers")
    kept: list[Word] = []
    for word in rest:
        if word.form in _SUBORDINATORS and word.form != "than" and len(kept) > 1 and word.gap == ",":
            break
        early = sum(each.form not in vocabulary.words("auxiliaries") for each in kept[:4]) <= 1
        if word.form in negators and not clause.denial and (early or text.is_spaceless(word.form)):
            clause.denial = word
        elif word.form == "formerly":
            clause.tense = "past"
        elif word.capital or word.form not in fillers or word.form == "never":
            kept.append(word)
    if not kept:
        return
    if clause.tense == "present":
        clause.tense = _tense(kept[0])
    while len(kept) > 1 and _only_helps(kept[0], kept[1]):
        kept = kept[1:]
    if kept[0].lemma == "own":
        kept[0] = replace(kept[0], lemma="have") if not kept[-1].capital else kept[0]
    clause.predicate, clause.lemmas = kept, [word.lemma for word in kept]


def _tense(first: Word) -> Tense:
    if first.form in ("will", "shall", "would"):
        return "future"
    if first.form in _PRESENT_AUXILIARIES:
        return "present"
    inflected = first.form != first.lemma and not first.form.endswith(("s", "ing"))
    return (
        "past" if inflected or first.form in _PAST_AUXILIARIES | vocabulary.words("past-forms") else "present"
    )


def _only_helps(word: Word, following: Word) -> bool:
    """Whether a word is the auxiliary of the next: "does like", "has moved", "is working"."""
    if word.form in ("will", "shall", "would"):
        return True
    if not (following.is_content or following.lemma in ("be", "have", "do")) or following.is_number:
        return False
    if word.lemma == "do":
        return True
    if word.lemma == "have":
        return not following.capital and _tense(following) == "past" or following.form == "been"
    return word.lemma == "be" and following.form.endswith("ing") and _is_verb(following)
