"""Secrets that have no known format, and are told by their label: `DB_PASSWORD=…`, "her PIN is …".

A label alone is only talk about a secret. It takes a value beside it that could be one.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

from governance.rules import wordlists
from governance.rules.tripwires import patterns
from governance.rules.tripwires.patterns import Match
from governance.rules.tripwires.views import View, visible

Link = Literal["assignment", "statement", "mention"]

_NAMES = {
    "password": "a labelled password",
    "key": "a labelled key or token",
    "code": "a PIN or security code",
}
_LINKS: tuple[Link, ...] = ("assignment", "statement", "mention")
_LOOK_BACK = 120
_QUOTED = re.compile(r"""\\?["'`“‘«]([^\n"'`”’»]{1,200}?)\\?["'`”’»]""")
_BARE = re.compile(r"""["'`“‘«]?((?:[^\s"`”»&;<,。、]|[&;,](?![\w-]{1,40}=|\s|\Z)|(?<!\w)<){1,200})""")
_CLAUSE = re.compile(r"((?:[a-z]{1,40} ){0,7}?[a-z]{1,40})(?:[.,;!)\n\"]| (?:and|but|for|if|so|now) | ?\Z)")
_CHUNK = re.compile(r"[A-Za-z0-9]+")
_WORD_AND_NUMBER = re.compile(r"[A-Za-z][a-z]+\d{1,4}|\d{1,4}[a-z]+|v\d+")
_CODE = re.compile(r"\d{4,12}|\w{4,6}(?:-\w{4,6}){1,7}")
_POSTCODE = re.compile(r"\d{6}")


class Value(NamedTuple):
    text: str
    start: int
    quoted: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def labelled_secrets(view: View) -> Iterator[Match]:
    """Each match runs from the label to the value's end. `view` shows the visible characters."""
    text, lower = view.text, view.text.lower()
    if len(lower) != len(text):  # no known character does this once accents are gone
        lower = "".join(character.lower()[0] for character in text)
    position = 0
    while label := patterns.search(_labels(), lower, position):
        kind, position = str(label.lastgroup), label.end()
        if not _before("harmless kind", lower, label) and (value := _secret_at(kind, label, text, lower)):
            yield Match(
                _NAMES[kind], *view.span(min(label.start(), value.start), max(label.end(), value.end))
            )


def _secret_at(kind: str, label: re.Match[str], text: str, lower: str) -> Value | None:
    for link in _LINKS:
        joined = _part(f"{link} after").match(lower, label.end())
        if not joined or not (value := _value_at(text, joined.end())) or _stands_in(value, lower):
            continue
        if link == "mention" and joined[0].endswith(" to ") and not _before("change before", lower, label):
            continue
        if kind == "code":
            if _is_code(value.text, label[0]):
                return value
        elif kind == "key" and not (link == "assignment" and _is_variable(label, text, joined[0])):
            if _looks_random(value.text):
                return value
        elif password := _password(value, link, label, lower):
            return password
    if found_before := _before("value before", lower, label):
        start, end = found_before.span("value")
        value = Value(text[start:end], start)
        could_be = _looks_chosen if kind == "password" else _looks_random
        if could_be(value.text) and not _stands_in(value, lower):
            return value
    return None


def _value_at(text: str, position: int) -> Value | None:
    if quoted := _QUOTED.match(text, position):
        return Value(quoted[1], quoted.start(1), quoted=True)
    if bare := _BARE.match(text, position):
        # The sentence's own punctuation goes; an ellipsis stays, as it marks a value cut short.
        return Value(bare[1] if bare[1].endswith("...") else bare[1].rstrip(".:?)}'\\"), bare.start(1))
    return None


def _stands_in(value: Value, lower: str) -> bool:
    return bool(
        _part("stand in").fullmatch(value.text.lower()) or _part("unit after").match(lower, value.end)
    )


def _is_variable(label: re.Match[str], text: str, link: str) -> bool:
    """`JWT_SECRET=` or `api_key=` names a secret whatever its value; "her secret: cardamom" does not."""
    is_plain = label[0].startswith(("secret", "api", "access"))
    is_joined = "_" in label.string[max(label.start() - 1, 0) : label.end()]
    return is_plain and is_joined and ("=" in link or text[label.start()].isupper() or '"' in link)


def _password(value: Value, link: Link, label: re.Match[str], lower: str) -> Value | None:
    if " " not in value.text and _looks_chosen(value.text):
        return value if link != "mention" or _has_letter_and_digit(value.text) or value.quoted else None
    if _before("heading before", lower, label):
        return None
    if value.quoted:
        return value if _are_a_password(value.text.lower().split()) else None
    if link == "mention":
        return None
    if lower[value.start - 1] == "=":
        return value if _are_a_password([value.text.lower()]) else None
    clause = _CLAUSE.match(lower, value.start)
    return Value(clause[1], value.start) if clause and _are_a_password(clause[1].split()) else None


def _are_a_password(words: list[str]) -> bool:
    """Plain words are, unless they read as a remark: "is sunflower", but not "is weak" or "is in Vault"."""
    if sum(map(len, words)) < 4 or not wordlists.words("stopwords").isdisjoint(words):
        return False
    describing = sum(bool(_part("describing word").fullmatch(word)) for word in words)
    return all(word.isascii() for word in words) and describing <= (len(words) > 3)


def _looks_chosen(value: str) -> bool:
    """It is no word of any language: it has a digit, a sign or a capital in its middle."""
    core = value.rstrip("!")
    if len(core) < 4 or not any(character.isascii() and character.isalnum() for character in core):
        return False
    words = re.split("[-_]", core)
    is_phrase = len(words) > 2 and _are_a_password([word.lower() for word in words])
    return is_phrase or bool(re.search(r"[\d!@#$%^&*+=~]|[a-z][A-Z]", core))


def _has_letter_and_digit(value: str) -> bool:
    return len(value) >= 6 and value.isascii() and bool(re.search(r"[A-Za-z][^\d-]?\d", value))


def _looks_random(value: str) -> bool:
    """Unlike a name such as `prod-payments-2024`, it mixes letters with digits, or changes case at will."""
    if len(value) < 10 or " " in value:
        return False
    mixed = 0
    for chunk in _CHUNK.findall(value):
        if chunk.isdigit():
            mixed += len(chunk) * (len(chunk) >= 10)
        elif chunk.isalpha():
            changes = sum(a.islower() and b.isupper() for a, b in pairwise(chunk))
            mixed += len(chunk) * (len(chunk) >= 16 and changes * 5 >= len(chunk))
        elif not _WORD_AND_NUMBER.fullmatch(chunk):
            mixed += len(chunk)
    return mixed >= 8


def _is_code(value: str, label: str) -> bool:
    if label.startswith(("cv", "security")) and value.isdigit():
        return len(value) >= 3
    if label.startswith("pin") and label.endswith("code") and _POSTCODE.fullmatch(value):
        return False  # India's postcodes go by that name
    return bool(_CODE.fullmatch(value)) and any(map(str.isdigit, value))


def _before(part: str, lower: str, label: re.Match[str]) -> re.Match[str] | None:
    return _part(part).search(lower, max(label.start() - _LOOK_BACK, 0), label.start())


@cache
def _part(name: str) -> re.Pattern[str]:
    return re.compile("".join(map(visible, patterns.either("secret-labels", name))))


@cache
def _labels() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{kind}>{_part(f'label of a {kind}').pattern})" for kind in _NAMES))
