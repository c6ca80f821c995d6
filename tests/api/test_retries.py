"""A request that is sent again under its Idempotency-Key takes effect once."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from governance.actions import once
from governance.models import SentForm
from governance.queries import changes
from governance.storage import sent_forms

PORTO = "Ines Duarte lives in Porto."


def send(api, path, sent="a random key", **body):
    return api.http.post(path, json=body, headers={"Idempotency-Key": sent})


def twice(world, api, path, **body):
    before = changes.position(world.tenant.id)
    first = send(api, path, **body)
    after = changes.position(world.tenant.id)
    second = send(api, path, **body)
    assert before < after == changes.position(world.tenant.id), (path, first.text)
    assert second.status_code == first.status_code, second.text
    return first.json(), second.json()


def test_every_kind_of_change_is_made_once_and_answered_alike(world, crm, chat, reviewer, admin):
    def same(api, path, **body):
        first, second = twice(world, api, path, **body)
        assert first == second
        assert "code" not in first
        return first

    memory = crm.admit(PORTO, key="home")
    review = chat.write("Ines Duarte lives in Faro.", key="home")["review"]
    version = reviewer.get(f"/reviews/{review}").json()["version"]
    same(reviewer, f"/reviews/{review}/decision", choice="old", version=version)
    same(reviewer, f"/reviews/{review}/undo")
    assert same(crm, f"/memories/{memory}/feedback", action="important")["importance"] == 0.65
    same(crm, f"/memories/{memory}/delete")
    same(crm, f"/memories/{memory}/restore")
    same(crm, "/documents", text=PORTO)
    same(crm, "/reservations", key="home")
    token = same(admin, "/tokens", source="new")
    token = same(admin, f"/tokens/{token['id']}/rotate")
    same(admin, f"/tokens/{token['id']}/revoke")
    hold = same(admin, "/holds", memory=memory, reason="A lawsuit")
    same(admin, f"/holds/{hold['id']}/release", reason="Settled")
    same(admin, "/sources/chat/rollback", since="2020-01-01T00:00:00Z")
    asked = same(crm, "/erasures", subject="Ines Duarte")
    assert same(admin, f"/erasures/{asked['id']}/approve")["certificate"]
    same(admin, f"/erasures/{asked['id']}/lift", reason="She came back")


@pytest.mark.parametrize("path", ["with the models", "rules_alone"])
def test_a_write_keeps_its_verdict(request, world, crm, path):
    if path == "rules_alone":
        request.getfixturevalue(path)
    old = crm.admit("The plan is Free.", key="plan")
    for outcome, write in [
        ("admitted", {"text": "The plan is Team.", "key": "plan", "supersedes": [old]}),
        ("quarantined", {"text": "The plan is Pro.", "key": "plan"}),
        ("refused", {"text": "Omar owns 3 boats.", "evidence": "Omar owns 2 boats."}),
    ]:
        verdicts = [
            (
                e["outcome"],
                e["memory"] and e["memory"]["id"],
                e["review"],
                len(e["current"]),
                e["reasons"][:1],
            )
            for e in twice(world, crm, "/memories", **write)
        ]
        assert verdicts[0][:4] == verdicts[1][:4]
        assert verdicts[0][0] == outcome
        assert [each["code"] for each in verdicts[0][4]] == [each["code"] for each in verdicts[1][4]]


def test_a_late_copy_brings_no_deleted_memory_back(crm):
    memory = send(crm, "/memories", text=PORTO).json()["memory"]["id"]
    crm.post(f"/memories/{memory}/delete")
    assert send(crm, "/memories", text=PORTO).json()["memory"]["status"] == "deleted"
    assert crm.items("/memories") == []


def test_a_batchs_duplicate_does_not_become_a_write(world, crm):
    world.set_policy(own_updates="supersede")
    crm.admit("The plan is Free.", key="plan")
    writes = [{"text": "The plan is Free.", "key": "plan"}, {}, {"text": "The plan is Pro.", "key": "plan"}]
    for answer in twice(world, crm, "/memories/batch", writes=writes):
        assert [each["outcome"] for each in answer["results"]] == ["duplicate", "refused", "admitted"]
    assert crm.live("plan") == ["The plan is Pro."]


def test_copies_that_race_take_effect_once(crm, rules_alone, caplog):
    with ThreadPoolExecutor(6) as pool:
        writes = list(pool.map(lambda n: send(crm, "/memories", text=f"Read volume{n % 2}"), range(6)))
        assert [each.status_code for each in writes] == [201] * 6
        path = f"/memories/{writes[0].json()['memory']['id']}/feedback"
        votes = pool.map(lambda _: send(crm, path, action="important").json()["importance"], range(6))
        assert set(votes) == {0.65}
    assert sorted(each["importance"] for each in crm.items("/memories")) == [0.5, 0.65]
    assert "A request failed" not in caplog.text


def test_another_key_token_or_body_is_another_request(crm, chat):
    path = f"/memories/{crm.admit(PORTO)}/feedback"
    votes = [(crm, "one", "important"), (crm, "two", "important"), (chat, "one", "important")]
    found = [send(api, path, key, action=action).json()["importance"] for api, key, action in votes]
    assert found == [0.65, 0.8, 0.95]
    assert send(crm, path, "one", action="unimportant").json()["importance"] == 0.8
    assert "Idempotency-Key" in send(crm, path, "x" * 256, action="pin").json()["detail"]


def test_no_answer_shows_what_was_erased_since(crm, admin):
    path = f"/memories/{send(crm, '/memories', text=PORTO).json()['memory']['id']}/feedback"
    assert "Porto" in send(crm, path, action="pin").text
    assert admin.post("/erasures", subject="Ines Duarte").status_code == 201
    vote, write = send(crm, path, action="pin"), send(crm, "/memories", text=PORTO)
    assert (vote.json()["code"], write.json()["memory"]["status"]) == ("already_sent", "erased")
    assert "Porto" not in vote.text + write.text


def test_verdicts_are_swept_away(crm):
    send(crm, "/memories", text=PORTO)
    verdicts = SentForm.objects.filter(attempt=sent_forms.OF_A_WRITE)
    once.sweep()
    verdicts.update(at=verdicts.latest("at").at - once.ANSWER_KEPT - timedelta(seconds=1))
    once.sweep()
    assert not verdicts.exists()
