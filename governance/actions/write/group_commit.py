"""Threads that want the same work done, and one of them doing it for all."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

ItemT = TypeVar("ItemT")
AnswerT = TypeVar("AnswerT")
Serve = Callable[[list[list[ItemT]]], Sequence[AnswerT]]


@dataclass
class _Place:
    job: list[Any]
    answer: Future[Any] = field(default_factory=Future)
    called: threading.Event = field(default_factory=threading.Event)  # it is answered, or at the front


class GroupCommit(Generic[ItemT, AnswerT]):
    """The thread at the front serves itself and those behind it, who sleep until they have their answer."""

    def __init__(self, enough_items: int) -> None:
        self._enough_items = enough_items
        self._guard = threading.Lock()
        self._places: deque[_Place] = deque()

    def wait(self, job: list[ItemT], serve: Serve[ItemT, AnswerT]) -> AnswerT:
        """`serve` answers each of several jobs. If it raises, it does so for all of them."""
        place = _Place(job)
        with self._guard:
            self._places.append(place)
            is_first = len(self._places) == 1
        if not is_first:
            place.called.wait()
        if not place.answer.done():
            self._lead(serve)
        answer: AnswerT = place.answer.result()
        return answer

    def _lead(self, serve: Serve[ItemT, AnswerT]) -> None:
        served = self._front()
        try:
            answers = list(zip(served, serve([place.job for place in served]), strict=True))
        except BaseException as error:
            for place in served:
                place.answer.set_exception(error)
        else:
            for place, answer in answers:
                place.answer.set_result(answer)
        with self._guard:
            for _ in served:
                self._places.popleft().called.set()
            if self._places:
                self._places[0].called.set()

    def _front(self) -> list[_Place]:
        front, items = [], 0
        with self._guard:
            for place in self._places:
                front.append(place)
                items += len(place.job)
                if items >= self._enough_items:
                    break
        return front
