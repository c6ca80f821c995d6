"""The sentences of a text, each with who says it and whether those around it let it stand."""

from dataclasses import dataclass

import regex

from governance.rules import sentence, text
from governance.rules.sentence import Word, Words

_LABEL = regex.compile(r"\s*+(\p{Lu}[\w.'’-]{0,30}(?: [\w.'’-]{1,30}){0,3}):\s++(?=\S)")
_QUOTES = regex.compile('["“”«»„]')
_FINISHED = regex.compile(r"[.!?。！？]\W{0,8}$")
_REACH = 2  # sentences that a correction looks back
_SHORT, _OPENING = 8, 3  # words


@dataclass
class Statement:
    written: str
    words: Words
    body: Words  # without the "Ilse:" of a transcript
    voice: str | None  # whom "I" means: "" for an unnamed speaker, None if it cannot be told
    withdrawn: bool = False  # framed, quoted or taken back
    revised: bool = False  # a later sentence may add to it


def read(source: str, speaker: str | None) -> list[Statement]:
    found: list[Statement] = []
    voice: str | None = speaker or ""
    framed = quoting = False
    for written in text.sentences(source):
        if words := sentence.read(written):
            body = words
            if (label := _LABEL.match(written)) and (rest := sentence.read(written[label.end() :])):
                body, voice = rest, (speaker or "") if is_unnamed(label[1]) else label[1]
            statement = Statement(written, words, body, voice, withdrawn=framed or quoting)
            _look_back(statement, found[-_REACH:])
            found.append(statement)
            framed = framed or _frames(statement)
            if written.rstrip().endswith(":"):  # "My sister wrote:"
                voice = None
        quoting ^= len(_QUOTES.findall(written)) % 2 == 1
        if written.count("\n") > 1:
            framed = quoting = False
    return found


def is_unnamed(speaker: str) -> bool:
    return all(word.form == "the" or word.among("unnamed") for word in sentence.read(speaker.lower()))


def _look_back(statement: Statement, earlier: list[Statement]) -> None:
    body = statement.body
    # Read again with its fillers, since "Actually" and "But" are the very signs.
    cues = [Word(each, each) for each in text.words(statement.written)[:_OPENING]]
    cues += body if len(body) <= _SHORT else body[:_OPENING]
    denies = [at for at, word in enumerate(body[: _OPENING + 1]) if word.among("negators")]
    takes_back = (
        any(word.among("retractions") for word in cues)
        or (denies[:1] == [0] and (len(body) <= _OPENING or body[1].form == ","))  # "Not really."
        or (bool(denies) and body[0].form in ("that", "this") and len(body) <= _SHORT)  # "That is not so."
    )
    adds = any(word.among("revisions") or word.figure for word in body + cues)
    for each in earlier:
        each.withdrawn |= takes_back
        each.revised |= adds
    # A line break ends a sentence for the splitter, but not for the writer.
    if earlier and statement.written[0].islower() and not _FINISHED.search(earlier[-1].written):
        earlier[-1].withdrawn |= body[0].among("hedges") or body[0].among("limiters")


def _frames(statement: Statement) -> bool:
    """ "The following is false:", "Imagine this.": the rest of the paragraph is not asserted."""
    words = statement.words
    leads_on = not _FINISHED.search(statement.written.rstrip()) and words[-1].form in (":", "that", "if")
    return any(word.among("frames") for word in words[:_OPENING]) or (
        leads_on
        and any(
            word.among("hedges") or word.among("negators") or word.lemma_among("attitudes") for word in words
        )
    )
