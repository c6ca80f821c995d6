"""`AsyncClient`, on a real server."""

import asyncio
import inspect
import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from governance.clients import ApiError, AsyncClient, Client
from tests.support.receiver import Answer, receiving


def public(kind):
    return {name: value for name, value in vars(kind).items() if inspect.isfunction(value) and name[0] != "_"}


def test_it_has_each_of_the_clients_methods():
    ours, theirs = public(AsyncClient), public(Client)
    assert ours.keys() == theirs.keys(), "Each method of Client needs its line in async_client.py."
    for name in theirs.keys() - {"scoped", "narrowed"}:
        is_list = "Iterator" in str(inspect.signature(theirs[name]).return_annotation)
        assert inspect.isasyncgenfunction(ours[name]) == is_list, name
        assert ours[name].__wrapped__ is theirs[name]


def run(coroutine):
    """In a thread of its own, since a browser test may have left a loop in this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def test_tasks_share_one_client(site):
    token, admin, exported = site.token("bot"), site.token("ops", "admin"), io.BytesIO()

    async def main():
        async with AsyncClient(site.url, token) as client:
            acme = await client.narrowed("acme")
            written = await asyncio.gather(*(acme.write(f"Read volume{n}") for n in range(5)))
            listed = [each.id async for each in client.scoped("acme").memories()]
            assert sorted(listed) == sorted(each.memory.id for each in written)
            with pytest.raises(ApiError, match="no such memory"):
                await client.memory(listed[0])
        async with AsyncClient(site.url, admin) as client:
            await client.export(exported)

    run(main())
    assert b"Read volume4" in exported.getvalue()


def test_waiting_leaves_the_loop_free(site):
    bot_token, reviewer_token = site.token("bot"), site.token("rita", "reviewer")

    async def main():
        async with AsyncClient(site.url, bot_token) as bot, AsyncClient(site.url, reviewer_token) as reviewer:
            await bot.write("The plan is Free.", key="plan")
            held = await bot.write("The plan is Pro.", key="plan")
            waiting = asyncio.create_task(bot.wait(held, timeout=20, interval=0.02))
            await asyncio.sleep(0.1)
            assert not waiting.done()
            await reviewer.decide(held.review, "new", version=(await reviewer.review(held.review)).version)
            return await waiting

    assert run(main()).memory.text == "The plan is Pro."


def test_a_cancellation_ends_the_request_and_a_lost_answer_is_asked_for_again():
    released = threading.Event()

    async def main(url):
        async with AsyncClient(url, "t") as client:
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(client.checkpoint(), 0.5)
            return await client.checkpoint()

    with receiving() as fake:
        fake.answers += [Answer(before=lambda: released.wait(20)), Answer(502, b""), Answer(body="signed")]
        try:
            assert json.loads(run(main(fake.url))) == "signed"
        finally:
            released.set()
