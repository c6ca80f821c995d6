"""Finding a person's name in text: by whole words, whatever the case, accents or separators."""

from collections.abc import Iterable, Iterator, Sequence

from governance.rules import text, wordlists

Words = tuple[str, ...]
REDACTED = "[redacted]"


def key(name: str) -> str:
    """Equal for two spellings of one name."""
    return " ".join(text.words(name)) or text.normalise(name)


def forms(name: str) -> set[Words]:
    """A name as given, without its title, surname first, and run together as in a user name."""
    given = tuple(text.words(name))
    if not given or any(map(text.is_spaceless, given)):
        return {given} - {()}
    untitled = given[1:] if len(given) > 2 and given[0] in wordlists.words("titles") else given
    found = {given, untitled}
    if len(untitled) > 1 and parts(name) == set(untitled):
        found |= {(untitled[-1], *untitled[:-1]), ("".join(untitled),)}
    return found


def parts(name: str) -> set[str]:
    """The words of a name that could stand for the person on their own."""
    common = wordlists.words("stopwords") | wordlists.words("titles")
    return {word for word in text.words(name) if len(word) > 1 and word.isalpha() and word not in common}


def runs(words: Sequence[str], lengths: Iterable[int]) -> Iterator[tuple[int, Words]]:
    """Every run of consecutive words of the given lengths, with its position."""
    for length in lengths:
        yield from enumerate(zip(*(words[skip:] for skip in range(length)), strict=False))


def is_another_party(longer: str, name: str) -> bool:
    """Whether `longer`, which holds `name`, means someone else: "Ann Lee" does, "Dr. Ann" and "Ann's cat" do not."""
    words, common = text.words(longer), wordlists.words("stopwords") | wordlists.words("titles")
    return not any(
        (start == 0 or words[start - 1] in common) and (end == len(words) or words[end] in common)
        for start, end in _spans(words, forms(name))
    )


class Matcher:
    """Finds `names`, except where one is only a part of the longer name of one of the `others`."""

    def __init__(self, names: Iterable[str], others: Iterable[str] = ()) -> None:
        names = list(names)
        self.forms = {form for name in names for form in forms(name)}
        self.parts = {part for name in names if len(text.words(name)) > 1 for part in parts(name)}
        self._others = {tuple(text.words(name)) for name in others} - self.forms - {()}

    def names(self, passage: str) -> bool:
        return bool(self._find(text.words(passage), self.forms))

    def names_in_part(self, passage: str) -> bool:
        return bool(self._find(text.words(passage), {(part,) for part in self.parts}))

    def without_names(self, passage: str) -> str:
        tokens = text.tokens(passage)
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
        covered = {
            (inner_start, inner_end)
            for start, end in _spans(words, self._others)
            for inner_start in range(start, end)
            for inner_end in range(inner_start + 1, end + 1)
            if inner_end - inner_start < end - start
        }
        return [hit for hit in hits if hit not in covered]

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
            elif not (topic and wordlists.words("pronouns") & set(text.words(sentence))):
                continue
            found.add(position)
        return found


def _spans(words: Sequence[str], wanted: set[Words]) -> list[tuple[int, int]]:
    lengths = {len(form) for form in wanted}
    return sorted((start, start + len(run)) for start, run in runs(words, lengths) if run in wanted)


def _introduces_someone(sentence: str) -> bool:
    """Opens with another full name or a speaker's label, so later pronouns mean somebody else."""
    opening = text.tokens(sentence)[:2]
    ordinary = wordlists.words("stopwords") | wordlists.words("pronouns")
    if len(opening) < 2 or opening[0].word in ordinary or not sentence[opening[0].start].isupper():
        return False
    between = sentence[opening[0].end : opening[1].start].strip()
    if between == ":":
        return opening[1].word not in wordlists.words("third-person")
    return not between and opening[1].word not in ordinary and sentence[opening[1].start].isupper()
