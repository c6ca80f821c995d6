"""One process holds the models for all of a host's workers."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support.api import codes
from tests.support.processes import model_processes
from tests.support.waiting import wait_until

OLD, NEW = "Lives in Austin", "Moved to Denver last month"


def update(agent, scope):
    agent.admit(OLD, scope=scope)
    return codes(agent.write(NEW, scope=scope))


def test_workers_and_commands_share_one_process_and_leave_no_text(served, agent):
    assert agent.get("/me").json()["judge"] == "models"
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(lambda n: update(agent, f"customer-{n}"), range(12)))
    assert found == [["model_contradiction"]] * 12
    before = model_processes(served)
    assert "DeBERTa" in served.run("models").stdout
    assert (len(before), model_processes(served)) == (1, before)
    assert served.files_holding("Denver") == []


def test_a_process_that_dies_fails_the_write_in_hand_and_starts_again(served, agent):
    agent.admit(OLD, scope="crash")
    [pid] = model_processes(served)
    writes = [{"text": f"Spent day {n} of the trip hiking.", "scope": "crash"} for n in range(300)]
    threads = len(os.listdir(f"/proc/{pid}/task"))  # noqa: PTH208
    with ThreadPoolExecutor(1) as pool:
        batch = pool.submit(agent.post, "/memories/batch", writes=writes)

        def killed_at_work():
            os.kill(pid, signal.SIGSTOP)
            attending = len(os.listdir(f"/proc/{pid}/task")) > threads  # noqa: PTH208
            os.kill(pid, signal.SIGKILL if attending else signal.SIGCONT)
            return attending

        wait_until(killed_at_work)
        reply = batch.result(120)
    # Killed between two questions, it is started again unseen.
    stored = len(agent.items("/memories", scope="crash", status="any", limit=500)) - 1
    assert (reply.status_code, stored) in ((503, 0), (200, len(writes)))
    assert codes(agent.write(NEW, scope="crash")) == ["model_contradiction"]
    assert len(set(model_processes(served)) - {pid}) == 1


def test_the_server_is_not_ready_while_the_process_does_not_answer(served):
    def probe():
        reply = httpx.get(f"{served.url}/readyz", timeout=120)
        return reply.status_code, reply.json().get("code")

    [pid] = model_processes(served)
    os.kill(pid, signal.SIGSTOP)
    try:
        assert probe() == (503, "semantic_unavailable")
    finally:
        os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not model_processes(served))
    assert (probe(), len(model_processes(served))) == ((200, None), 1)


def test_the_process_ends_with_its_last_caller(new_installation):
    installation = new_installation(MEMDOCKET_SEMANTIC="1")
    installation.run("models")
    wait_until(lambda: not model_processes(installation))


def test_a_model_that_cannot_load_stops_serve_only_where_models_are_required(new_installation, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    strict = new_installation(MEMDOCKET_SEMANTIC="1", MEMDOCKET_NLI_MODEL=str(empty))
    done = strict.run("serve", "--port", strict.port, check=False)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert f"the model {empty} cannot be loaded" in done.stderr

    lenient = new_installation(MEMDOCKET_SEMANTIC="auto", MEMDOCKET_NLI_MODEL=str(empty)).start()
    me = lenient.client("crm").get("/me").json()
    assert me["judge"] == "rules"
    assert "rules alone" in me["notice"]
    assert f"the model {empty} cannot be loaded" in lenient.log.read_text()
