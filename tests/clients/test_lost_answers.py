"""The client on a network that loses the first answer to every change."""

import httpx

from governance.clients import Client, connection
from review.project.wsgi import application


class Lossy(httpx.WSGITransport):
    posts = 0

    def handle_request(self, request):
        response = super().handle_request(request)
        response.read()
        self.posts += request.method == "POST"
        if request.method == "POST" and self.posts % 2:
            raise httpx.ReadError("The connection was reset.")
        return httpx.Response(response.status_code, headers=response.headers, content=response.content)


def test_nothing_is_written_twice(world, monkeypatch):
    monkeypatch.setattr(connection.time, "sleep", lambda _: None)
    network = Lossy(app=application)
    bot = Client("http://127.0.0.1", world.client("bot").token, http=httpx.Client(transport=network))

    first = bot.write("The plan is Free.", key="plan")
    second = bot.write("The plan is Team.", key="plan", supersedes=[first.memory.id])
    [held] = bot.write_many([{"text": "The plan is Pro.", "key": "plan"}])
    assert [each.outcome for each in (first, second, held)] == ["admitted", "admitted", "quarantined"]
    assert bot.give_feedback(second.memory.id, "important").importance == 0.65
    assert bot.delete(second.memory.id).status == "deleted"
    bot.add_document("The plan is Team.")

    assert network.posts == 12
    assert (bot.stats().documents, bot.review(held.review).count) == (1, 1)
    assert len(list(bot.memories(status="any"))) == 3
