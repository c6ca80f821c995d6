"""The order of work in the model process."""

from governance.judges.queue import BATCH_CHARACTERS, QUIET_BATCH_CHARACTERS, URGENT_IN_A_ROW, Job, Queue

LONG = "x" * QUIET_BATCH_CHARACTERS


def run(*jobs, failing=None):
    batches = []

    def answer(task, items):
        batches.append([item[0][:4] for item in items])
        if task == failing:
            raise RuntimeError(items)
        return [item[0][:4].upper() for item in items]

    queue = Queue(answer)
    for job in jobs:
        queue.add(job)
    while not all(job.done.is_set() for job in jobs):
        queue.run_one_batch()
    return batches


def test_requests_share_a_batch_and_each_gets_its_own_answers_in_order():
    one, other = Job("read", [["ccc"], ["a"]], True), Job("read", [["bb"]], True)
    assert run(one, other) == [["a", "ccc", "bb"]]
    assert (one.answers, other.answers) == (["CCC", "A"], ["BB"])


def test_single_writes_go_first_but_do_not_starve_bulk_work():
    bulk = Job("read", [["bulk" + LONG]] * 2, False)
    singles = [Job("read", [["solo" + LONG]], True) for _ in range(URGENT_IN_A_ROW + 1)]
    assert [batch[0] for batch in run(bulk, *singles)] == ["solo"] * URGENT_IN_A_ROW + [
        "bulk",
        "solo",
        "bulk",
    ]


def test_bulk_batches_shrink_while_single_writes_are_about():
    items = [["x" * BATCH_CHARACTERS]] * 4
    assert list(map(len, run(Job("read", items, False)))) == [4]
    assert list(map(len, run(Job("read", items, False), Job("embed", [["a"]], True)))) == [1] * 5


def test_two_bulk_jobs_take_turns():
    jobs = [Job("read", [[name + LONG]] * 2, False) for name in ("mine", "your")]
    assert [batch[0] for batch in run(*jobs)] == ["mine", "your", "mine", "your"]


def test_a_failure_spoils_only_its_batch_and_quotes_no_text():
    broken, sound = Job("embed", [["secret" + LONG]] * 3, True), Job("read", [["a"]], True)
    assert len(run(broken, sound, failing="embed")) == 2
    assert (broken.failure, sound.failure, sound.answers) == ("RuntimeError", None, ["A"])
