from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from governance import clock
from tests.support.api import Api, codes


def reserve(client, key="plan", **fields):
    return client.post("/reservations", key=key, **fields).raise_for_status().json()["token"]


def test_the_first_write_wins_and_the_second_sees_it(crm):
    crm.admit("one", key="plan")
    first, second = reserve(crm), reserve(crm)
    crm.admit("two", key="plan", reservation=first)
    stale = crm.write("three", key="plan", reservation=second)
    assert (stale["outcome"], codes(stale), stale["current"][0]["text"]) == ("stale", ["key_changed"], "two")
    assert codes(crm.write("four", key="plan", reservation=first)) == ["reservation_spent"]
    assert len(crm.items("/memories", status="any")) == 2


def test_a_reservation_is_bound_to_its_source_key_scope_and_time(crm, chat):
    token = reserve(crm)
    assert codes(chat.write("x", key="plan", reservation=token)) == ["reservation_unknown"]
    assert codes(crm.write("x", key="other", reservation=token)) == ["reservation_mismatch"]
    assert codes(crm.write("x", key="plan", scope="acme", reservation=token)) == ["reservation_mismatch"]
    with clock.at(clock.now() + timedelta(minutes=5)):
        assert codes(crm.write("x", key="plan", reservation=token)) == ["reservation_expired"]


def test_a_version_never_repeats_after_a_delete(crm):
    first = crm.admit("one", key="plan")
    before_recreating = reserve(crm)
    crm.post(f"/memories/{first}/delete")
    while_empty = reserve(crm)
    second = crm.admit("one", key="plan")
    assert crm.write("two", key="plan", reservation=before_recreating)["outcome"] == "stale"
    crm.post(f"/memories/{second}/delete")
    assert crm.write("two", key="plan", reservation=while_empty)["outcome"] == "stale"
    crm.post(f"/memories/{first}/restore").raise_for_status()
    assert crm.write("two", key="plan", reservation=before_recreating)["outcome"] == "stale"


def test_a_reservation_does_not_replace_another_sources_memory(crm, chat):
    crm.admit("one", key="plan")
    assert chat.write("two", key="plan", reservation=reserve(chat))["outcome"] == "quarantined"


def test_one_of_many_wins_across_processes(server, crm):
    clients = [Api(crm.token, url) for url in (server.url, None) * 3]
    tokens = [reserve(client) for client in clients]
    with ThreadPoolExecutor(6) as pool:
        results = pool.map(
            lambda n: clients[n].write(f"draft {n}", key="plan", reservation=tokens[n]), range(6)
        )
    assert sorted(each["outcome"] for each in results) == ["admitted"] + ["stale"] * 5
