"""Card, bank and national id numbers, told by python-stdnum's checksums.

One random number in ten passes a check digit, so a checksum never trips alone: the number must also be
written as its kind is, or follow a word that says what it is.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module

from stdnum import iban, luhn

from governance.rules.tripwires import patterns
from governance.rules.tripwires.patterns import Match
from governance.rules.tripwires.views import Reading, View, visible

_BEFORE = 48  # characters in which a label counts
_START, _END = r"(?<![\w+#/@])(?<!\w[-.])", r"(?![\w/@])(?![-.]\w)"
_THREE_DIGITS = re.compile(r"\d(?:\D?\d){2}")
_GOES_ON = re.compile(r"[-.]\w| \d{4}(?!\d)")
# A run of groups is tried up to the end of each, since an expiry date may follow a card.
_DIGITS = re.compile(rf"{_START}\d{{4,19}}(?:[ .-]\d{{1,19}}){{0,7}}(?!\w)", re.ASCII)
_CARD_GROUPS = {(4, 4, 4, 4), (4, 4, 4, 4, 3), (4, 6, 5), (4, 6, 4), (4, 4, 4, 3), (4, 4, 4, 1)}
_ISSUERS = re.compile(
    r"4\d{15}|(5[1-5]|2[2-7])\d{14}|3[47]\d{13}|3(0[0-5]|[689]\d)\d{11}|35[2-8]\d{13}|(6011|65\d\d|64[4-9]\d|62\d\d)\d{12}"
)
_CARD_WORD = re.compile(
    r"(?i)(?<![a-z])(card|visa|mastercard|amex|maestro|cc|pan|credit|debit|carte|tarjeta)(?![a-z])|karte"
)
_OTHER_WORD = re.compile(
    r"(?i)(?<![a-z])(order|invoice|tracking|parcel|ticket|ref|reference|serial|imei|id|timestamp|sku|transaction)"
    r"(\W+(number|no|is|was))*\W*$"
)
_IBAN = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{2}\d\d(?:[ -]?[A-Za-z0-9]){11,30}", re.ASCII)
_LABELLED = re.compile(
    rf"{_START}[A-Za-z]{{0,6}}\d[\dA-Za-z]*(?:[ .-]\d+){{0,6}}(?:-?[A-Za-z])?(?!\w)", re.ASCII
)


def _plain(character: str) -> str:
    if character.isdecimal():  # of any script
        return str(int(character))
    return "-" if character in "‐‑‒–—−" else visible(character)


_PLAIN = Reading(_plain)


def find_personal_data(text: str) -> Match | None:
    return next(personal_data_in(text), None)


def personal_data_in(text: str) -> Iterator[Match]:
    view = View(text, _PLAIN)
    if not _THREE_DIGITS.search(view.text):  # most texts end here
        return
    for search in (_cards, _ibans, _national_ids):
        for label, start, end in search(view.text):
            yield Match(label, *view.span(start, end))


def _beginnings(run: re.Match[str]) -> list[str]:
    """The run, and each shorter one that ends where a group does."""
    ends = [group.end() for group in re.finditer(r"[A-Za-z\d]+", run[0])]
    return [run[0][:end] for end in reversed(ends)]


def _cards(text: str) -> Iterator[Match]:
    for run in _DIGITS.finditer(text):
        before = text[max(run.start() - _BEFORE, 0) : run.start()]
        if written := next(
            (each for each in _beginnings(run) if _is_card(each, before, text, run.start())), None
        ):
            yield Match("a payment card number", run.start(), run.start() + len(written))


def _is_card(written: str, before: str, text: str, start: int) -> bool:
    groups, end = re.findall(r"\d+", written), start + len(written)
    digits = "".join(groups)
    if not 13 <= len(digits) <= 19 or _GOES_ON.match(text, end) or not luhn.is_valid(digits):
        return False
    if digits[0] in "23456" and _CARD_WORD.search(before):
        return True
    as_printed = len(groups) == 1 or tuple(map(len, groups)) in _CARD_GROUPS
    return bool(as_printed and _ISSUERS.fullmatch(digits) and not _OTHER_WORD.search(before))


def _ibans(text: str) -> Iterator[Match]:
    for run in _IBAN.finditer(text):
        for written in _beginnings(run):
            end = run.start() + len(written)
            if not text[end : end + 1].isalnum() and iban.is_valid(written, check_country=False):
                yield Match("a bank account number", run.start(), end)
                break


def _national_ids(text: str) -> Iterator[Match]:
    for label, pattern, is_valid in _kinds():
        for found in pattern.finditer(text):
            if "shape" in pattern.groupindex:
                if is_valid(found[0]):
                    yield Match(label, *found.span())
                continue
            for run in _LABELLED.finditer(text, found.end(), found.end() + 2 * _BEFORE):
                if run.start() - found.end() <= _BEFORE and (
                    written := next(filter(is_valid, _beginnings(run)), None)
                ):
                    yield Match(label, run.start(), run.start() + len(written))


@cache
def _kinds() -> list[tuple[str, re.Pattern[str], Callable[[str], bool]]]:
    kinds = []
    for label, line in patterns.read("personal-numbers"):
        module, how, pattern = line.split(" ", 2)
        if how == "shape":
            pattern = f"{_START}(?P<shape>{pattern}){_END}"
        else:
            pattern = f"(?i)(?<![a-z])(?:{pattern})(?![a-z])"
        kinds.append((label, re.compile(pattern, re.ASCII), import_module(f"stdnum.{module}").is_valid))
    return kinds
