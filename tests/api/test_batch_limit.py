"""Large batches take turns, and nothing else waits for them."""

from concurrent.futures import ThreadPoolExecutor, wait

from governance.api import batch_limit

MANY = batch_limit.LARGE + 1


def send(world, pool, count):
    client = world.client("crm")
    return pool.submit(client.write_all, [{"text": f"Crate c{n} is full."} for n in range(count)])


def test_a_large_batch_waits_only_for_its_own_tenants(new_world):
    busy, other = new_world(), new_world()
    with ThreadPoolExecutor(4) as pool:
        with batch_limit.taken(busy.tenant.id, MANY, 60):
            large = [send(busy, pool, MANY) for _ in range(2)]
            assert len(send(busy, pool, batch_limit.LARGE).result(60)) == batch_limit.LARGE
            assert len(send(other, pool, MANY).result(60)) == MANY
            assert not wait(large, timeout=1).done
        assert [len(each.result(60)) for each in large] == [MANY, MANY]


def test_a_third_tenants_large_batch_waits_for_a_place(new_world):
    first, second, third = new_world(), new_world(), new_world()
    with ThreadPoolExecutor(2) as pool, batch_limit.taken(first.tenant.id, MANY, 60):
        with batch_limit.taken(second.tenant.id, MANY, 60):
            large = send(third, pool, MANY)
            assert len(send(third, pool, batch_limit.LARGE).result(60)) == batch_limit.LARGE
            assert not wait([large], timeout=1).done
        assert len(large.result(60)) == MANY


def test_a_large_batch_that_gets_no_turn_in_time_is_told_to_come_again(world, crm):
    batch = {"writes": [{"text": f"Crate c{n} is full."} for n in range(MANY)]}
    with batch_limit.taken(world.tenant.id, MANY, 60):
        reply = crm.http.post("/memories/batch", json=batch, headers={"prefer": "wait=0"})
    assert (reply.status_code, reply.json()["code"], crm.items("/memories")) == (503, "busy", [])
    assert reply.headers["retry-after"]
