"""SIGKILL of the whole server, under concurrent writes, decisions and erasures."""

import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

from tests.faults import traffic
from tests.faults.support import LONG, SEED
from tests.support.waiting import wait_until

KILLS = 100 if LONG else 4


def work_until_killed(kind, random, clients, sent):
    with suppress(traffic.Unanswered):
        while True:
            sent.append(work := kind(random, *clients))
            work.send()
            work.acknowledged = True


def kill_under_load(installation, clients, random):
    sent, began, server = [], time.monotonic(), installation.process
    with ThreadPoolExecutor(len(traffic.KINDS)) as pool:
        lanes = [
            pool.submit(work_until_killed, kind, Random(random.random()), clients, sent)
            for kind in traffic.KINDS
        ]
        try:
            wait_until(
                lambda: (
                    any(lane.done() for lane in lanes)
                    or {type(work) for work in sent if work.acknowledged} == set(traffic.KINDS)
                )
            )
            assert not [lane.result() for lane in lanes if lane.done()], "a request was dropped"
            # As long again at most, so that on any machine the kill may meet any step of the next erasure.
            time.sleep(random.uniform(0, time.monotonic() - began))
        finally:
            installation.kill()
    assert server.returncode == -signal.SIGKILL, "the server had ended by itself"
    for lane in lanes:
        lane.result()
    return sent


def test_nothing_acknowledged_is_lost_and_nothing_is_half_applied(new_installation, capsys):
    installation, random, sent = new_installation().start(), Random(SEED), []
    clients = (
        installation.client("crm"),
        installation.client("chat"),
        installation.client("ops", role="admin"),
    )
    for _ in range(KILLS):
        latest = kill_under_load(installation, clients, random)
        installation.start()
        for work in latest:
            if not work.acknowledged:
                work.check()
        sent += latest
    for work in sent:
        work.check()
    installation.run("verify", "--deep")
    acknowledged = Counter(type(work).__name__ for work in sent if work.acknowledged)
    assert min(acknowledged[kind.__name__] for kind in traffic.KINDS) >= KILLS
    with capsys.disabled():
        print(f"\n{KILLS} kills, seed {SEED}, acknowledged: {dict(acknowledged)}")


def test_a_burst_goes_on_counting_after_a_kill(new_installation):
    installation = new_installation().start()
    installation.run("policy", "burst_window_seconds=3600")
    crm = installation.client("crm", burst_limit=2)
    crm.admit("Ida Lund rows.")
    crm.admit("Noor Sato sings.")
    installation.kill()
    installation.start()
    assert [reason["code"] for reason in crm.write("Mira Voss paints.")["reasons"]] == ["burst"]
