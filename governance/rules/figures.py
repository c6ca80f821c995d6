"""The one reader of numbers: amounts, dates, times and identifiers, and when two provably differ."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from text_to_num import text2num

from governance.rules import text, wordlists

LONGEST = 8  # words and marks of one figure
_MAGNITUDES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9}
_CALENDAR = {name: at + 1 for at, line in enumerate(wordlists.lines("calendar")) for name in line.split()}
_MONTH = "(?P<month>{})".format("|".join(name for name, number in _CALENDAR.items() if number <= 12))
_DAY, _YEAR = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?", r"(?P<year>(?:19|20)\d\d)"
_BEFORE_DATES = frozenset({"in", "since", "until", "from", "of", "by", "last", "next", "this"})
_DATES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"{_YEAR}-(?P<month>0\d|1[0-2])-(?P<day>[0-3]\d) ",
        rf"{_DAY} (?:of )?{_MONTH} (?:(?:, )?{_YEAR} )?",
        rf"{_MONTH} (?:the )?{_DAY} (?:(?:, )?{_YEAR} )?",
        rf"{_MONTH} (?:, )?{_YEAR} ",
    )
]
_LONE_DATES = [re.compile(f"{_MONTH} "), re.compile(f"{_YEAR} ", re.ASCII)]
_TIME = re.compile(r"([0-2]?\d)(?::([0-5]\d))?(?: ?([ap])(?: \. )?m(?: \.)?)? ", re.ASCII)
_AMOUNT = re.compile(
    r"(?P<minus>− )?(?P<money>[$€£¥] )?(?P<also_minus>− )?"
    r"(?P<number>(?:0|[1-9]\d{0,14})(?:\.\d{1,2}|\.\d{4,12})?)"  # "1.000" is a thousand to many
    rf"(?P<suffix>(?!(?:s|st|nd|rd|th) )[a-z]{{1,3}})? (?:(?P<magnitude>{'|'.join(_MAGNITUDES)}) )?",
    re.ASCII,
)
_CODE = re.compile(r"(?!\d+s$).*\d.*|[a-z]{1,2}[#+-]+")  # "the 90s" are "the 1990s"


class Figure(NamedTuple):
    kind: Literal["amount", "date", "time", "code"]
    parts: dict[str, str]

    @property
    def spelling(self) -> str:
        """Equal for two ways of writing one figure."""
        return " ".join(f"{name}={value}" for name, value in sorted(self.parts.items()))


Found = tuple[Figure, int] | None  # with the number of words that it takes


@lru_cache(maxsize=16_384)
def may_start(word: str) -> bool:
    """A quick test, which most words fail."""
    return not word.isalpha() or word in _CALENDAR or word in ("a", "an", "per") or bool(in_digits([word]))


def in_digits(ahead: Sequence[str]) -> tuple[str, int] | None:
    """The number that these words start by spelling out, and how many of them it takes."""
    if ahead[0] in (ordinals := wordlists.lines("ordinals")):
        rank = ordinals.index(ahead[0]) + 1
        return f"{rank}{({1: 'st', 2: 'nd', 3: 'rd'}).get(rank, 'th')}", 1
    if ahead[0] in (*_MAGNITUDES, "o", "oh") or not ahead[0].isalpha() or not _spelled(ahead[0]):
        return None
    sizes = (size for size in range(len(ahead), 0, -1) if ahead[size - 1] != "and")
    return next((digits, size) for size in sizes if (digits := _spelled(" ".join(ahead[:size]))))


@lru_cache(maxsize=16_384)
def _spelled(number: str) -> str:
    try:
        return str(text2num(number, "en")) if number.replace(" ", "").isalpha() else ""
    except ValueError:
        return ""


def read(ahead: Sequence[str], before: str) -> Found:
    """The figure that these folded words and marks start with. Numbers are in digits by now."""
    for reader in (_date, _time, _amount):
        if found := reader(ahead, before):
            return found
    return (Figure("code", {"code": ahead[0]}), 1) if _CODE.fullmatch(ahead[0]) else None


def _line(ahead: Sequence[str]) -> str:
    return "".join(f"{text.ungrouped(word)} " for word in ahead)


def _date(ahead: Sequence[str], before: str) -> Found:
    if (weekday := _CALENDAR.get(ahead[0], 0)) > 12:
        return Figure("date", {"weekdays" if ahead[0].endswith("days") else "weekday": str(weekday)}), 1
    line = " ".join(ahead) + " "
    for pattern in _DATES + (_LONE_DATES if before in _BEFORE_DATES else []):
        if match := pattern.match(line):
            given = {name: value for name, value in match.groupdict().items() if value}
            parts = {name: str(_CALENDAR.get(value) or int(value)) for name, value in given.items()}
            return Figure("date", parts), match[0].count(" ")
    return None


def _time(ahead: Sequence[str], _before: str) -> Found:
    if not (match := _TIME.match(_line(ahead))) or not (match[2] or match[3]):
        return None
    hour = int(match[1])
    parts = {"hour": str(hour % 12), "minute": match[2] or "00"}
    if half := match[3] or ("p" if hour > 12 else "a" if match[1].startswith("0") else ""):
        parts["half"] = half
    return Figure("time", parts), match[0].count(" ")


def _amount(ahead: Sequence[str], _before: str) -> Found:
    following = ahead[1] if len(ahead) > 1 else ""
    if ahead[0] in ("a", "an", "per") and _units().get(following, ("", ""))[0] == "time":
        return Figure(
            "amount", {"value": "per" if ahead[0] == "per" else "1", "unit": _units()[following][1]}
        ), 2
    if not (match := _AMOUNT.match(_line(ahead))):
        return None
    size, value = match[0].count(" "), Decimal(match["number"])
    if match["magnitude"]:
        value = value.scaleb(_MAGNITUDES[match["magnitude"]])
    unit = (match["money"] or "").strip() + (match["suffix"] or "")
    if not unit and size < len(ahead) and ahead[size] in _units():
        unit, size = ahead[size], size + 1
    unit = _units().get(unit, ("", unit))[1]
    # Without a unit it may be a version, and 3.10 is not 3.1.
    digits = format(value.normalize() if unit else value, "f")
    sign = "-" if match["minus"] or match["also_minus"] else ""
    return Figure("amount", {"value": sign + digits, "unit": unit}), size


@cache
def _units() -> dict[str, tuple[str, str]]:
    """By spelling, what a unit measures and its usual name."""
    lines = map(str.split, wordlists.lines("units"))
    return {spelling: (measure, names[0]) for measure, *names in lines for spelling in names}


def differ(one: Figure, other: Figure, *, labels: bool = False) -> bool:
    """False also where one may be the other rounded, converted or shortened. `labels` are never so."""
    ours, theirs = one.parts, other.parts
    if one.kind != other.kind or ours == theirs:
        return False
    if one.kind == "code":
        return _codes_differ(ours["code"], theirs["code"])
    if one.kind != "amount":  # "in 1990" and "on 3 May" can both be true
        return any(ours[name] != theirs[name] for name in ours.keys() & theirs.keys())
    if ours["unit"] != theirs["unit"]:
        measures = {_units().get(each["unit"], ("",))[0] for each in (ours, theirs)}
        return ours["value"] == theirs["value"] and len(measures) == 1 and measures != {""}
    if "per" in (ours["value"], theirs["value"]):
        return False
    first, second = Decimal(ours["value"]), Decimal(theirs["value"])
    if labels and ours["value"].count(".") == theirs["value"].count("."):
        return True
    return first != second and not _rounds(first, second) and not _rounds(second, first)


def _rounds(rough: Decimal, exact: Decimal) -> bool:
    """As 50 does 49.99, and 2 million does 2,040,000. Small whole numbers are meant exactly."""
    step, finer = (Decimal(10) ** int(each.normalize().as_tuple().exponent) for each in (rough, exact))
    return step > finer and abs(rough - exact) < min(step, abs(exact) / 20 if abs(exact) >= 100 else 1)


def _codes_differ(one: str, other: str) -> bool:
    """Only codes of one pattern: "INV-2041" and "INV-2042", but not "Win11" and "Windows11"."""
    if not any(map(str.isdigit, one + other)):
        return True  # "C#" and "C++"
    groups = [sorted(each.lstrip("0") for each in re.findall(r"\d+|[a-z]+", code)) for code in (one, other)]
    if groups[0] == groups[1] or one.startswith(f"{other}.") or other.startswith(f"{one}."):
        return False
    letters = [re.sub("[^a-z]|(?<=[0-9])(?:st|nd|rd|th)$", "", code) for code in (one, other)]
    shapes = [re.sub("[a-z]", "a", re.sub(r"\d", "0", code)) for code in (one, other)]
    return shapes[0] == shapes[1] or letters[0] == letters[1] != ""
