"""Who judges a write: the rules always, and the local models when they are on."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from importlib.util import find_spec
from typing import NamedTuple

from governance import home
from governance.errors import Unavailable
from governance.judges.base import ModelJudge
from governance.judges.connection import ModelProcess
from governance.judges.local import LocalModels

SWITCH = "MEMDOCKET_SEMANTIC"
WHAT_IS_LOST = (
    "A claim in other words than its evidence is not recognised, "
    "and an update goes unnoticed unless it only changes a figure or adds a denial. "
    "Recall goes by words alone."
)

_starting = threading.Lock()
_paused = ContextVar("paused", default=False)


class Setup(NamedTuple):
    make: Callable[[bool], ModelJudge] | None  # takes `urgent`
    why_not: str = ""


def models(*, urgent: bool = True) -> ModelJudge | None:
    """None on rules alone. Work that is not `urgent` gives way to recalls and single writes."""
    make = None if _paused.get() else setup().make
    return make(urgent) if make else None


def notice() -> str | None:
    """On rules alone: why, and what is lost."""
    found = setup()
    return None if found.make else f"Writes are judged by rules alone. {WHAT_IS_LOST} {found.why_not}"


@contextmanager
def paused() -> Iterator[None]:
    """For a script of writes whose outcomes must not depend on which model is installed."""
    before = _paused.set(True)
    try:
        yield
    finally:
        _paused.reset(before)


def setup() -> Setup:
    """Settled once. Models that fail later fail the request: `auto` never falls back while it runs."""
    with _starting:
        return _start()


@cache
def _start() -> Setup:
    value = (home.setting(SWITCH) or "auto").strip().lower()
    if value not in ("auto", "0", "1"):
        raise Unavailable(f"{SWITCH} must be auto, 1 or 0, not {value!r}.", code="semantic_unavailable")
    if value == "0":
        return Setup(None, f"The models are off because {SWITCH} is 0.")
    if value == "auto" and not (find_spec("torch") and find_spec("transformers")):
        return Setup(None, 'The models are not installed: pip install ".[semantic]" and restart.')
    try:
        return Setup(partial(LocalModels, ModelProcess()))
    except Unavailable as problem:
        if value == "1":
            raise
        return Setup(None, problem.message)
