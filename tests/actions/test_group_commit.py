from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from governance.actions.write.group_commit import GroupCommit
from tests.support.waiting import wait_until


class Counter:
    """Serves its first job only once `go` is set, so that the others gather behind it."""

    def __init__(self, enough_items):
        self.line, self.go, self.rounds = GroupCommit(enough_items), Event(), []

    def serve(self, jobs):
        self.rounds.append(jobs)
        assert self.go.wait(60)
        if ["bad"] in jobs:
            raise OSError("full")
        return [f"done {job[0]}" for job in jobs]

    def queue(self, pool, jobs):
        futures = []
        for job in jobs:
            futures.append(pool.submit(self.line.wait, job, self.serve))
            wait_until(lambda: self.rounds and len(self.line._places) == len(futures))
        self.go.set()
        return futures


def test_those_who_wait_are_served_together_and_each_gets_its_own_answer():
    counter = Counter(enough_items=3)
    with ThreadPoolExecutor(5) as pool:
        futures = counter.queue(pool, [["a"], ["b"], ["c", "c"], ["d"], ["e"]])
    assert [each.result() for each in futures] == ["done a", "done b", "done c", "done d", "done e"]
    assert counter.rounds == [[["a"]], [["b"], ["c", "c"]], [["d"], ["e"]]]


def test_a_failure_reaches_all_of_its_round_and_no_later_one():
    counter = Counter(enough_items=2)
    with ThreadPoolExecutor(4) as pool:
        before, beside, bad, after = counter.queue(pool, [["a"], ["b"], ["bad"], ["c"]])
    assert (before.result(), after.result()) == ("done a", "done c")
    for failed in (beside, bad):
        with pytest.raises(OSError, match="full"):
            failed.result()
