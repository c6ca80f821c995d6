"""Who or what a clause is about."""

from collections.abc import Sequence

from governance.rules import names, text, wordlists
from governance.rules.contradiction import vocabulary
from governance.rules.contradiction.clause import Clause
from governance.rules.contradiction.predicates import is_verb
from governance.rules.contradiction.words import Word
from governance.rules.subjects import USER

_LONGEST_SUBJECT = 8  # words
_FIRST_PERSON = frozenset({"i", "my", "we", "our"})
_THIRD_PERSON = frozenset({"he", "she", "his", "her", "they", "their"})
POSSESSIVES = frozenset({"my", "our", "his", "her", "their"})
_PRESENT_AUXILIARIES = frozenset({"am", "is", "are", "has", "have", "do", "does", "can"})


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


def read_party(run: list[Word], cast: Cast, before: Clause | None) -> tuple[Clause, list[Word]]:
    first = run[0]
    known = cast.opens(run)
    if not known and (first.form in _FIRST_PERSON or first.form in _THIRD_PERSON):
        party = cast.speaker if first.form in _FIRST_PERSON else cast.topic
        return _with_possession(Clause(party, run[:1]), run[1:], first.form in POSSESSIVES)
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
    if end and (end == len(run) or not (_continues_noun_phrase(run, end) or (not known and _is_plural(run)))):
        party = cast.topic = cast.named(run[:end])
    else:
        end = _noun_phrase_length(run)
        party = " ".join(word.lemma for word in run[:end] if word.is_content)
    if 0 < end < len(run) and run[end].gap == ":" and run[end].form in _FIRST_PERSON:  # a speaker's label
        return _with_possession(Clause(party, run[:end]), run[end + 1 :], run[end].form in POSSESSIVES)
    if 0 < end < len(run) and run[end].gap == ",":  # "Ilse, a nurse, lives ..."
        resumed = next((at for at in range(end + 1, len(run)) if run[at].gap == ","), len(run))
        return Clause(party, run[:end]), run[resumed:]
    if party == USER and USER not in cast.subjects:
        party = cast.implied
    possessive = end < len(run) and _is_possessive(run[end])
    return _with_possession(Clause(party, run[:end]), run[end + possessive :] if end else [], possessive)


def _lacks_subject(run: list[Word], continues: bool) -> bool:
    first = run[0]
    if first.form in vocabulary.words("fillers") or first.form in ("not", "never", "formerly"):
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
        if not (word.capital or inside) or (position and word.gap in (",", ":")):
            return position
    return 0


def _is_plural(run: list[Word]) -> bool:
    """As in "Refunds take a week", where the capital only opens the sentence."""
    noun, verb = run[:2]
    return noun.form != noun.lemma and (verb.form == "are" or (is_verb(verb) and verb.form == verb.lemma))


def _continues_noun_phrase(run: list[Word], end: int) -> bool:
    """As "plan" does in "Team plan costs $20"."""
    word = run[end]
    if word.form == "and" or word.form == "of":
        return True
    between = run[end : _noun_phrase_length(run)]
    return bool(between) and all(each.is_content and each.form == each.lemma for each in between)


def _noun_phrase_length(run: list[Word]) -> int:
    """The words before the verb, or before "'s"; 0 when no verb is found."""
    head = run[: _LONGEST_SUBJECT + 1]
    for position, word in enumerate(head[1:], 1):
        if (
            _is_possessive(word)
            or word.form in vocabulary.words("auxiliaries")
            or word.form in ("not", "never", "formerly")
        ):
            return position
        following = head[position + 1] if position + 1 < len(head) else None
        # "plan" is a noun in "the Team plan costs" and "my work plan is".
        is_noun = following and is_verb(following) and not following.form.endswith("ing")
        if (is_verb(word) and not is_noun) or word.form in vocabulary.words("fillers"):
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
