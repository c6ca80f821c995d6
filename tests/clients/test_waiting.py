"""`wait` follows a write to its end."""

import pytest

from governance.clients import ApiError, Client, ReviewTimeout
from tests.support.receiver import Answer, receiving


@pytest.fixture
def bot(site):
    return site.client("bot")


@pytest.fixture
def held(bot):
    bot.write("The plan is Free.", key="plan", scope="acme")
    return bot.write("The plan is Pro.", key="plan", scope="acme")


@pytest.mark.parametrize(
    ("choice", "text"),
    [("new", "The plan is Pro."), ("edit", "The plan is Team."), ("old", None), ("neither", None)],
)
def test_it_gives_the_memory_that_a_decision_leaves(site, bot, held, choice, text):
    reviewer = site.client("rita", "reviewer")
    version = reviewer.review(held.review).version
    reviewer.decide(held.review, choice, version=version, text=text if choice == "edit" else None)
    for settled in (bot.wait(held), bot.scoped("acme").wait(held.review)):
        assert (settled.accepted, settled.review.decision.choice) == (bool(text), choice)
        assert (settled.memory and (settled.memory.text, settled.memory.status)) == (
            text and (text, "active")
        )


def test_an_open_review_times_out_and_a_withdrawn_one_ends(bot, held):
    with pytest.raises(ReviewTimeout):
        bot.wait(held, timeout=0)
    bot.scoped("acme").delete(held.memory.id)
    settled = bot.wait(held)
    assert (settled.accepted, settled.review.status) == (False, "withdrawn")


def test_a_write_that_was_never_held_is_settled_already(bot):
    assert bot.wait(bot.write("Omar owns 2 boats.")).memory.status == "active"
    assert not bot.wait(bot.write("Ana owns 3 cars.", evidence="Ana owns 2 cars.")).accepted


def test_it_outlasts_a_restart_but_not_a_refusal(bot, held):
    review = bot.scoped("acme").review(held.review).model_dump(mode="json")
    away = [Answer(502, b""), Answer(503, {"code": "unavailable"}, {"retry-after": 1})]
    with receiving() as fake, Client(fake.url, "t", max_retry_wait=0) as client:
        fake.answers += [Answer(body=review), *away, Answer(body=review | {"status": "withdrawn"})]
        assert client.wait(held.review, interval=0).review.status == "withdrawn"
        fake.answers.append(Answer(404, {"code": "not_found"}))
        with pytest.raises(ApiError):
            client.wait(held.review, interval=0)
