"""Whether a write is part of a flood, when no burst limit is set.

Speed alone proves nothing: honest agents serve thousands of users, and save a conversation at once.
So only what one source sends to one scope counts, and only in one of four shapes.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Protocol

from governance.rules import text as reading
from governance.rules import wordlists

AT_ONE_KEY = 20  # in a window
LOOK_ALIKES = 30  # in a window
FROM_A_NEW_SOURCE = 50  # in a window
AT_ONE_SCOPE = 1000  # in a period: more than a long conversation yields
WINDOWS_A_PERIOD = 10
TIMES_THE_USUAL = 4
COMPARED = 120  # the latest writes at a scope, with which a new one is compared
ESTABLISHED_SCOPE = 10  # memories from other sources
ESTABLISHED_SOURCE = 100  # memories admitted elsewhere
# Only older writes show what is usual, or a source could raise its own limit by the minute.
SETTLED = timedelta(days=1)

_SHARED_WORDS = 0.7
_CHARACTERS_COMPARED = 2000


@dataclass
class Sent:
    """A write, as far as floods are told by it."""

    text: str
    key: str | None = None

    @cached_property
    def normal_key(self) -> str | None:
        return reading.normalise(self.key) if self.key else None

    @cached_property
    def template(self) -> frozenset[str]:
        """Its telling words, with every number and identifier as one and the same."""
        words = {
            word if word.isalpha() or not any(map(str.isdigit, word)) else "0"
            for word in reading.words(self.text[:_CHARACTERS_COMPARED])
        }
        return frozenset(words - wordlists.words("stopwords") or words)

    def has_key_of(self, other: "Sent") -> bool:
        return self.normal_key is not None and self.normal_key == other.normal_key

    def looks_like(self, other: "Sent") -> bool:
        ours, theirs = self.template, other.template
        return len(ours & theirs) >= _SHARED_WORDS * max(len(ours), len(theirs))


@dataclass
class Traffic:
    """What one source has lately stored at one scope, admitted or held."""

    in_window: int = 0
    in_period: int = 0
    latest: deque[Sent] = field(default_factory=lambda: deque(maxlen=COMPARED))  # of the window

    def add(self, sent: Sent) -> None:
        self.in_window += 1
        self.in_period += 1
        self.latest.append(sent)


@dataclass(frozen=True)
class Precedent:
    """A write that was held as a burst, and what a reviewer made of it."""

    sent: Sent
    scope: int
    accepted: bool


class History(Protocol):
    """A source's past. It costs a read, so it is asked only about a write that looks like a flood."""

    @property
    def precedents(self) -> Sequence[Precedent]: ...

    @property
    def usual_peak(self) -> int: ...

    def is_stranger_at(self, scope: int) -> bool:
        """The source is new, and others had established the scope before it came."""


def flood(sent: Sent, scope: int, traffic: Traffic, history: History, window: int) -> str | None:
    """Why the write is held, in words for a reviewer."""
    if traffic.in_window < AT_ONE_KEY and traffic.in_period < AT_ONE_SCOPE:
        return None

    def accepted_before(is_like: Callable[[Precedent], bool]) -> bool:
        return sum(1 if each.accepted else -1 for each in history.precedents if is_like(each)) > 0

    def here(precedent: Precedent) -> bool:
        return precedent.scope == scope

    within = f"in {window} seconds"
    at_key = sum(map(sent.has_key_of, traffic.latest)) if sent.key else 0
    if at_key >= AT_ONE_KEY and not accepted_before(lambda each: sent.has_key_of(each.sent)):
        return f"The source has sent more than {AT_ONE_KEY} writes to this one key {within}."
    templated = _follows_a_template(sent, traffic.latest)
    if templated and not accepted_before(lambda each: sent.looks_like(each.sent)):
        return f"The source has sent more than {LOOK_ALIKES} look-alike texts to this scope {within}."
    if traffic.in_window >= FROM_A_NEW_SOURCE and history.is_stranger_at(scope) and not accepted_before(here):
        return (
            f"A new source has sent more than {FROM_A_NEW_SOURCE} writes {within} "
            "to a scope that other sources built up."
        )
    if traffic.in_period >= AT_ONE_SCOPE:
        usual = max(history.usual_peak, AT_ONE_SCOPE if accepted_before(here) else 0)
        if traffic.in_period >= (limit := max(AT_ONE_SCOPE, TIMES_THE_USUAL * usual)):
            return (
                f"The source has sent more than {limit:,} writes to this scope in "
                f"{window * WINDOWS_A_PERIOD} seconds, far more than it usually does."
            )
    return None


def _follows_a_template(sent: Sent, earlier: Sequence[Sent]) -> bool:
    if len(earlier) < LOOK_ALIKES:
        return False
    if sum(map(sent.looks_like, earlier)) >= LOOK_ALIKES:
        return True
    # Several templates in turn: none is frequent, yet most texts differ from another only in a number.
    templates = {each.template for each in earlier}
    return sent.template in templates and len(earlier) - len(templates) >= 2 * LOOK_ALIKES


def peak(writes: Iterable[tuple[int, datetime]], window: int) -> int:
    """The most of these (scope, moment) pairs that fall at one scope in one period."""
    period = window * WINDOWS_A_PERIOD
    return max(Counter((scope, at.timestamp() // period) for scope, at in writes).values(), default=0)
