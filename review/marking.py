"""User text as HTML: escaped, with nothing in it left invisible, and chosen stretches marked."""

import unicodedata
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import pairwise

import regex
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

Span = tuple[int, int]
Change = tuple[int, int, int, int]  # where it starts and ends in the old tokens, then in the new

# The first branch passes over emoji, whose joiners and variation selectors are what they seem.
_INVISIBLE = regex.compile(
    r"\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?"
    r"(?:\u200d\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?)*(*SKIP)(*FAIL)"
    r"|\r\n(*SKIP)(*FAIL)"
    r"|(?![\n\t \u3000])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]"
)
_CODE = regex.compile(r"\[U\+([0-9A-F]{4,5})\]")
_SPACELESS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_SPACELESS}]]"
_TOKEN = regex.compile(rf"{_LETTER}+(?:['’.,]{_LETTER}+)*|[^\P{{White_Space}} \n\t]|(?![ \n\t])\X", regex.V1)
_DIFFED = 600  # tokens or sentences: matching is quadratic at worst, so a longer change is marked whole
_SENTENCE_ENDS = frozenset(".!?;。！？؟")
_CONTEXT, _WORTH_FOLDING = 100, 500  # characters


def visible(text: str) -> SafeString:
    return mark_safe(_INVISIBLE.sub(_name_of, escape(text)))  # noqa: S308  (escaped on this line)


def spelled_out(text: str) -> str:
    """For a form field, which can hold no markup, would hide what `visible` shows, and drops returns."""
    text = _CODE.sub(lambda match: f"[U+005B]{match[0][1:]}" if _coded(match) != match[0] else match[0], text)
    return _INVISIBLE.sub(lambda match: f"[U+{ord(match[0]):04X}]", text.replace("\r", "[U+000D]"))


def as_typed(sent: str) -> str:
    """The reverse of `spelled_out`, for what a browser sends of that field."""
    return _CODE.sub(_coded, sent.replace("\r\n", "\n"))


def _coded(match: regex.Match[str]) -> str:
    """Any other code is text, as `spelled_out` never writes it."""
    character = chr(int(match[1], 16))
    return character if character == "[" or _INVISIBLE.fullmatch(character) else match[0]


def _name_of(match: regex.Match[str]) -> str:
    name = unicodedata.name(match[0], "control character").lower()
    return format_html('<span class="invisible" title="{}">U+{}</span>', name, f"{ord(match[0]):04X}")


def marked(text: str, *, fold: bool = False, **layers: Iterable[Span]) -> SafeString:
    """Wrap spans in <mark>, with the names of their layers as its classes. Layers may overlap.

    With `fold`, the middle of a long stretch that has no mark is hidden behind a button.
    """
    edges = sorted(
        (position, name, step)
        for name, spans in layers.items()
        for start, end in spans
        for position, step in ((start, 1), (end, -1))
    )
    depth, pieces, done = dict.fromkeys(layers, 0), [], 0
    for position, name, step in [*edges, (len(text), "", 0)]:
        if position > done:
            piece = text[done:position]
            if classes := " ".join(each for each in layers if depth[each]):
                pieces.append(format_html('<mark class="{}">{}</mark>', classes, visible(piece)))
            else:
                pieces.append(_folded(piece) if fold and len(piece) > _WORTH_FOLDING else visible(piece))
            done = position
        depth[name] = depth.get(name, 0) + step
    return mark_safe("".join(pieces))  # noqa: S308  (every piece is escaped)


def _folded(text: str) -> SafeString:
    start = text.rfind(" ", _CONTEXT // 2, _CONTEXT) + 1 or _CONTEXT
    end = text.find(" ", -_CONTEXT, -_CONTEXT // 2) + 1 or len(text) - _CONTEXT
    return format_html(
        '{}<button class="button small fold" type="button" aria-expanded="false" data-toggle>'
        "{} unchanged characters</button><span>{}</span>{}",
        visible(text[:start]),
        f"{end - start:,}",
        visible(text[start:end]),
        visible(text[end:]),
    )


def occurrences(text: str, words: Iterable[str]) -> list[Span]:
    """Where these words or phrases stand in the text, whole if they ever do, in any case."""
    spans: list[Span] = []
    for word in filter(None, map(str.strip, words)):
        literal, flags = regex.escape(word), regex.V1 | regex.IGNORECASE
        whole = list(regex.finditer(rf"(?<!{_LETTER}){literal}(?!{_LETTER})", text, flags))
        spans += [match.span() for match in whole or regex.finditer(literal, text, flags)]
    return spans


def differences(old: str, new: str) -> tuple[list[Span], list[Span]]:
    """The stretches of words that only the old text has, and that only the new one has."""
    tokens = [list(_TOKEN.finditer(text)) for text in (old, new)]
    before, after = ([match[0] for match in each] for each in tokens)
    start = _shared_length(before, after)
    end = _shared_length(before[start:][::-1], after[start:][::-1])
    before, after = before[start : len(before) - end], after[start : len(after) - end]
    changes, budget = [], _DIFFED
    for a, b, c, d in _changed_passages(before, after):
        if (size := max(b - a, d - c)) > budget:
            changes.append((a, b, c, d))
            continue
        budget -= size
        changes += [(a + i, a + j, c + k, c + m) for i, j, k, m in _unequal(before[a:b], after[c:d])]

    def spans(side: list[regex.Match[str]], ranges: Iterable[Span]) -> list[Span]:
        return [(side[start + a].start(), side[start + b - 1].end()) for a, b in ranges if a < b]

    return spans(tokens[0], (each[:2] for each in changes)), spans(tokens[1], (each[2:] for each in changes))


def _changed_passages(before: list[str], after: list[str]) -> list[Change]:
    """Texts too long to compare word by word are narrowed to the sentences that differ."""
    old, new = (
        [0, *(at for at, token in enumerate(side[:-1], 1) if token in _SENTENCE_ENDS), len(side)]
        for side in (before, after)
    )
    if max(len(before), len(after)) <= _DIFFED or max(len(old), len(new)) > _DIFFED:
        return [(0, len(before), 0, len(after))]
    sentences = (
        [" ".join(side[a:b]) for a, b in pairwise(edges)] for side, edges in ((before, old), (after, new))
    )
    return [(old[a], old[b], new[c], new[d]) for a, b, c, d in _unequal(*sentences)]


def _unequal(before: list[str], after: list[str]) -> list[Change]:
    opcodes = SequenceMatcher(None, before, after).get_opcodes()
    return [(a, b, c, d) for kind, a, b, c, d in opcodes if kind != "equal"]


def _shared_length(one: list[str], other: list[str]) -> int:
    unequal = (position for position, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unequal, min(len(one), len(other)))
