"""The order of work in the model process: requests share batches, and bulk work goes last.

Recalls and single writes are urgent.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

# A batch ends at about this many characters. Larger ones are quicker, but a single write waits for their end.
BATCH_CHARACTERS, QUIET_BATCH_CHARACTERS = 1200, 4800
_QUIET_SECONDS = 30  # since the last urgent job
URGENT_IN_A_ROW = 8  # then bulk work has a turn, or a busy server would never finish an import
_FOLLOW_UP_SECONDS = 0.03  # a write asks several questions in turn, and should not queue for each


@dataclass(eq=False)
class Job:
    task: str
    items: list[list[str]]  # a text to embed, or a pair to read
    urgent: bool
    answers: list[Any] = field(init=False)
    waiting: deque[int] = field(init=False)
    failure: str | None = None
    done: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        self.answers = [None] * len(self.items)
        self.waiting = deque(sorted(range(len(self.items)), key=self.size))  # like lengths need less padding

    def size(self, at: int) -> int:
        return sum(map(len, self.items[at]))


class Queue:
    def __init__(self, run: Callable[[str, list[list[str]]], list[Any]]) -> None:
        self._run = run
        self._jobs: list[Job] = []
        self._changed = threading.Condition()
        self._urgent_in_a_row = 0  # while bulk work waited
        self._last_urgent = -math.inf

    def add(self, job: Job) -> None:
        with self._changed:
            self._jobs.append(job)
            if job.urgent:
                self._last_urgent = time.monotonic()
            self._changed.notify()

    def drop(self, job: Job) -> None:
        """For a job whose caller has stopped waiting."""
        with self._changed:
            if job in self._jobs:
                self._jobs.remove(job)

    def run_one_batch(self) -> None:
        """Waits for work. One thread calls this: the networks use every core themselves."""
        with self._changed:
            if 0 < self._urgent_in_a_row < URGENT_IN_A_ROW:
                self._changed.wait_for(lambda: any(job.urgent for job in self._jobs), _FOLLOW_UP_SECONDS)
            self._changed.wait_for(lambda: self._jobs)
            batch = self._next_batch()
        try:
            answers = self._run(batch[0][0].task, [job.items[at] for job, at in batch])
            for (job, at), answer in zip(batch, answers, strict=True):
                job.answers[at] = answer
        except Exception as error:
            for job, _ in batch:
                job.failure = type(error).__name__  # its message might quote a memory
                self.drop(job)
        for job, _ in batch:
            if job.failure or not job.waiting:
                job.done.set()

    def _next_batch(self) -> list[tuple[Job, int]]:
        urgent = [job for job in self._jobs if job.urgent]
        bulk = [job for job in self._jobs if not job.urgent]
        line = urgent if urgent and not (bulk and self._urgent_in_a_row >= URGENT_IN_A_ROW) else bulk
        self._urgent_in_a_row = self._urgent_in_a_row + 1 if line is urgent and bulk else 0
        is_quiet = time.monotonic() - self._last_urgent > _QUIET_SECONDS
        batch, room = [], QUIET_BATCH_CHARACTERS if is_quiet else BATCH_CHARACTERS
        for job in line:
            if job.task == line[0].task and room > 0:
                while job.waiting and room > 0:
                    batch.append((job, at := job.waiting.popleft()))
                    room -= job.size(at)
                self._jobs.remove(job)
                if job.waiting:  # to the back, so that one long job does not hold up its equals
                    self._jobs.append(job)
        return batch
