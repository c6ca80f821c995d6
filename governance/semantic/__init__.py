"""The optional local models. They give scores, and a score can only send a write to a person."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Protocol

from governance import home
from governance.errors import Unavailable

SWITCH = "MEMDOCKET_SEMANTIC"
NLI_MODEL = "MEMDOCKET_NLI_MODEL"
EMBEDDING_MODEL = "MEMDOCKET_EMBEDDING_MODEL"
_DEFAULTS = {
    NLI_MODEL: "cross-encoder/nli-deberta-v3-xsmall",
    EMBEDDING_MODEL: "sentence-transformers/all-MiniLM-L6-v2",
}

_loading = threading.Lock()
_paused = ContextVar("paused", default=False)


class Models(Protocol):
    name: str  # of the model that judges, as reviews show it

    def vectors(self, texts: Sequence[str]) -> list[list[float]]:
        """Of length 1, and close for texts on one topic. A vector reveals its text: never keep one."""

    def contradiction(self, premise: str, hypothesis: str) -> float: ...

    def entailment(self, premise: str, hypothesis: str) -> float: ...


def models() -> Models | None:
    """None while the extra is off. Switched on, it loads them or raises, so no check is skipped."""
    if not _switched_on() or _paused.get():
        return None
    with _loading:
        return _load()


@contextmanager
def paused() -> Iterator[None]:
    """For a script of writes whose outcomes must not depend on which model is installed."""
    before = _paused.set(True)
    try:
        yield
    finally:
        _paused.reset(before)


def chosen(variable: str) -> str:
    return home.setting(variable) or _DEFAULTS[variable]


def unavailable(cause: str) -> Unavailable:
    return Unavailable(f"{SWITCH} is on, but {cause}", code="semantic_unavailable")


@cache
def _switched_on() -> bool:
    value = (home.setting(SWITCH) or "0").strip()
    if value not in ("0", "1"):
        raise Unavailable(f"{SWITCH} must be 1 or 0, not {value!r}.", code="semantic_unavailable")
    return value == "1"


@cache
def _load() -> Models:
    try:
        from governance.semantic.local import LocalModels
    except ImportError as error:
        raise unavailable(
            f'its libraries cannot be imported ({error}). Install them: pip install ".[semantic]"'
        ) from error
    return LocalModels()
