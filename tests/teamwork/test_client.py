from governance.clients import Client


def test_the_client_comments_assigns_and_tries_a_policy(world, held, admin):
    client, name = Client("http://127.0.0.1", admin.token, http=admin.http), world.user("reviewer").username
    assert [client.comment(held["review"], "Ask first.")] == list(client.comments(held["review"]))
    assert client.assign(held["review"], name).assignee == name
    assert [each.id for each in client.reviews(assignee=name)] == [held["review"]]
    assert client.assign(held["review"], None).assignee is None
    [change] = client.try_policy({"conflict": "overwrite", "trust_gap": None}).changes
    assert (change.would_be, change.examples[0].memory) == ("admitted", held["memory"]["id"])
