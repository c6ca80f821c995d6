"""Finding a person's name in text: by whole words, whatever the case, accents or separators.

Words are those of `frozen`, since the forms of an erased name become its markers.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate

from governance.rules import frozen, subjects, text, wordlists

Words = tuple[str, ...]
REDACTED = "[redacted]"
_LONG_WORD = 8  # letters
_GENERATIONS = frozenset({"jr", "sr"})
_INSIDE_A_NAME = frozenset("-‐‑'’._,")


key = frozen.name_key


def forms(name: str) -> set[Words]:
    """A name as given, without its title, surname first, and run together as in a user name."""
    given = tuple(frozen.words(name))
    if not given or any(map(frozen.is_spaceless, given)):
        return {given} - {()}
    untitled = given[1:] if len(given) > 2 and given[0] in wordlists.words("titles") else given
    found = {given, untitled}
    # "O'Neill" and "Anne-Marie" are one name each, which people also write as one word.
    closed = tuple(filter(None, ("".join(frozen.words(each)) for each in name.split())))
    if len(closed) > 1 and len(untitled) < len(given):
        closed = closed[1:]
    if _all_distinctive(closed):
        found |= {order for each in (untitled, closed) for order in _orders(each)}
        found.add(("".join(closed),))
    elif len(untitled) > 1 and _all_distinctive(untitled):
        found |= {(untitled[-1], *untitled[:-1]), ("".join(untitled),)}
    return found


def _all_distinctive(words: Words) -> bool:
    return len(words) > 1 and parts(" ".join(words)) == set(words)


def _orders(words: Words) -> list[Words]:
    """With each word first in turn, since a surname may have several."""
    return [words[first:] + words[:first] for first in range(len(words))]


def parts(name: str) -> set[str]:
    """The words of a name that could stand for the person on their own."""
    common = wordlists.words("stopwords") | wordlists.words("titles")
    return {word for word in frozen.words(name) if len(word) > 1 and word.isalpha() and word not in common}


def possible_forms(passage: str, lengths: Collection[int]) -> Iterator[Words]:
    """The runs of words in which a `Matcher` would find a name, for when only the name's hash is left."""
    written, *decoded = frozen.readings(passage)
    yield from (run for _, run in frozen.runs(frozen.words(written), lengths))
    yield from (
        run for each in decoded for _, run in frozen.runs(frozen.words(each), lengths) if _is_full(run)
    )


def _is_full(form: Words) -> bool:
    """A marker cannot tell a name that was run together from a single one, except by its length."""
    return len(form) > 1 or (len(form) == 1 and len(form[0]) >= _LONG_WORD)


def is_another_party(longer: str, name: str) -> bool:
    """Whether `longer`, which holds `name`, means someone else: "Ann Lee" does, "Nurse Ann" does not.

    A full name stands whole beside any ordinary word. One word needs more, as "Ann Castle" shows.
    """
    return _is_extended(longer, name, by_any_word=len(frozen.words(name)) == 1)


def longer_names(passages: Iterable[str], known: Sequence[str]) -> set[str]:
    """Other people whom a one-word name would match, though they are no subject: "We met Ann Lee"."""
    if any(len(frozen.words(name)) > 1 for name in known):
        return set()
    matcher = Matcher(known)
    return {
        longer
        for passage in passages
        if matcher.names(passage)
        for longer in subjects.full_names(passage)
        if matcher.names(longer) and all(_is_extended(longer, name, by_any_word=False) for name in known)
    }


def _is_extended(longer: str, name: str, *, by_any_word: bool) -> bool:
    """Whether, wherever `name` stands in `longer`, a word beside it belongs to the same name."""
    tokens = frozen.tokens(longer)
    common = wordlists.words("stopwords") | wordlists.words("titles")
    days = {word for line in wordlists.lines("calendar") for word in line.split()[:1]} - wordlists.words(
        "word-names"
    )

    def extends(at: int, after: bool) -> bool:
        if not 0 <= at < len(tokens):
            return False
        word, left = tokens[at].word, at - after
        gap = longer[tokens[left].end : tokens[left + 1].start]
        if not _INSIDE_A_NAME.issuperset("".join(gap.split())):  # as the "@" of an address
            return False
        if after and word in _GENERATIONS:
            return True
        if word in common or word in days or (not after and word in wordlists.words("name-leads")):
            return False
        double_barrelled = gap == "-" and longer[tokens[at].start].isupper()
        return by_any_word or double_barrelled or not text.is_ordinary(word)

    spans = _spans([each.word for each in tokens], forms(name))
    return all(extends(start - 1, after=False) or extends(end, after=True) for start, end in spans)


class _Trie(dict[str, "_Trie"]):
    """Names by their words, so that looking for many costs what looking for the longest does."""

    def __init__(self, names: Iterable[Words] = ()) -> None:
        self.ends_a_name = False
        for name in names:
            node = self
            for word in name:
                node = node.setdefault(word, _Trie())
            node.ends_a_name = True

    def end_of_longest(self, words: Sequence[str], start: int) -> int:
        """Of the names that begin at `start`, or 0."""
        node, end = self, 0
        for at in range(start, len(words)):
            if words[at] not in node:
                break
            node = node[words[at]]
            if node.ends_a_name:
                end = at + 1
        return end


class Matcher:
    """Finds `names`, except where one is only a part of the longer name of one of the `others`."""

    def __init__(self, names: Iterable[str], others: Iterable[str] = ()) -> None:
        names = list(names)
        self.forms = {form for name in names for form in forms(name)}
        self._full = {
            form for name in names for form in forms(name) if _is_full(form) or len(frozen.words(name)) > 1
        }
        self.parts = {part for name in names if len(frozen.words(name)) > 1 for part in parts(name)}
        self._others = _Trie({tuple(frozen.words(name)) for name in others} - self.forms - {()})

    def names(self, passage: str) -> bool:
        # Only a full name is looked for in the decoded reading, where "joAnn" would hold "Ann".
        return any(
            self._find(frozen.words(reading), wanted)
            for reading, wanted in zip(frozen.readings(passage), (self.forms, self._full), strict=False)
        )

    def names_in_part(self, passage: str) -> bool:
        return bool(self._find(frozen.words(passage), {(part,) for part in self.parts}))

    def without_names(self, passage: str) -> str:
        written, *decoded = frozen.readings(passage)
        for reading in decoded:
            if len(self._find(frozen.words(reading), self._full)) > len(
                self._find(frozen.words(written), self._full)
            ):
                return self._cut(reading)
        return self._cut(written)

    def _cut(self, passage: str) -> str:
        tokens = frozen.tokens(passage)
        kept, position = [], 0
        for start, end in self._find([t.word for t in tokens], self.forms | {(p,) for p in self.parts}):
            if tokens[start].start >= position:
                kept += [passage[position : tokens[start].start], REDACTED]
            position = max(position, tokens[end - 1].end)
        return "".join([*kept, passage[position:]])

    def _find(self, words: Sequence[str], wanted: set[Words]) -> list[tuple[int, int]]:
        hits = _spans(words, wanted)
        if not hits or not self._others:
            return hits
        ends = [self._others.end_of_longest(words, start) for start in range(hits[-1][0] + 1)]
        reached = [0, *accumulate(ends, max)]  # by the longer names that start before each word
        return [(start, end) for start, end in hits if reached[start] < end and ends[start] <= end]

    def about(self, sentences: Sequence[str | None]) -> set[int]:
        """The sentences that name the person, or go on about them. None stands for a redacted one."""
        found: set[int] = set()
        if not any(sentence and self.names(sentence) for sentence in sentences):
            return found
        topic = False
        for position, sentence in enumerate(sentences):
            if sentence is None:
                continue
            if self.names(sentence) or self.names_in_part(sentence):
                topic = True
            elif _introduces_someone(sentence):
                topic = False
                continue
            elif not (topic and wordlists.words("pronouns") & set(frozen.words(sentence))):
                continue
            found.add(position)
        return found


def _spans(words: Sequence[str], wanted: set[Words]) -> list[tuple[int, int]]:
    lengths = {len(form) for form in wanted}
    return sorted((start, start + len(run)) for start, run in frozen.runs(words, lengths) if run in wanted)


def _introduces_someone(sentence: str) -> bool:
    """Opens with another full name or a speaker's label, so later pronouns mean somebody else."""
    opening = frozen.tokens(sentence)[:2]
    ordinary = wordlists.words("stopwords") | wordlists.words("pronouns")
    if len(opening) < 2 or opening[0].word in ordinary or not sentence[opening[0].start].isupper():
        return False
    between = sentence[opening[0].end : opening[1].start].strip()
    if between == ":":
        return opening[1].word not in wordlists.words("third-person")
    return not between and opening[1].word not in ordinary and sentence[opening[1].start].isupper()
