"""After an erasure every run of words is hashed: before the lock, and a few at a time."""

import pytest

from governance.queries import markers
from tests.support.api import codes
from tests.support.counting import watch

ILSE = "Ilse Marten"


def ids(write, count=1000):
    return " ".join(f"id{write}x{number}" for number in range(count))


def erase(admin, name, **target):
    admin.admit(f"{name} keeps goats.", **target)
    assert admin.post("/erasures", subject=name, **target).status_code == 201


@pytest.fixture
def hashed(admin, monkeypatch):
    erase(admin, ILSE)
    return watch(monkeypatch, markers, "digests", lambda tenant, forms: len(forms))


@pytest.fixture
def meanwhile(monkeypatch):
    """Runs something once, between a search ahead and the lock."""

    def arrange(action):
        real, waiting = markers.search_ahead, [action]

        def search_ahead(rows, tenant):
            real(rows, tenant)
            if waiting:
                waiting.pop()()

        monkeypatch.setattr(markers, "search_ahead", search_ahead)

    return arrange


@pytest.mark.parametrize("judging", ["judge", "rules_alone"])
def test_a_batch_is_hashed_before_the_lock_and_in_parts(request, crm, hashed, judging):
    request.getfixturevalue(judging)
    texts = [ids(write) for write in range(12)]
    texts[7] += f" for {ILSE}"
    results = crm.write_all([{"text": text} for text in texts])
    assert [at for at, each in enumerate(results) if codes(each) == ["previously_erased"]] == [7]
    assert hashed.locked == []
    assert max(hashed.free) <= markers.RUNS_AT_ONCE < hashed.total


def test_a_document_is_hashed_before_the_lock(crm, hashed):
    assert crm.post("/documents", text=ids(0)).status_code == 201
    divided = crm.post("/documents", text=f"{ids(0)} Ilse\nMarten")
    assert (divided.json()["code"], hashed.locked) == ("previously_erased", [])


@pytest.mark.parametrize("path", ["/memories", "/documents"])
@pytest.mark.parametrize("earlier", [[], [ILSE]], ids=["the first erasure", "a later one"])
def test_an_erasure_between_the_search_and_the_lock_still_refuses(crm, admin, meanwhile, path, earlier):
    for name in earlier:
        erase(admin, name)
    meanwhile(lambda: erase(admin, "Noor Sato"))
    reply = crm.post(path, text=f"{ids(0)} for Noor Sato")
    assert (reply.status_code, "previously_erased" in reply.text) == (422, True)


def test_an_erasure_in_another_scope_leaves_the_search_standing(crm, admin, hashed, meanwhile):
    meanwhile(lambda: (erase(admin, "Noor Sato", scope="other"), hashed.locked.clear()))
    crm.admit(f"{ids(0)} for Noor Sato", scope="own")
    assert hashed.locked == []


def test_an_erasure_in_any_scope_overtakes_the_search_for_a_shared_memory(crm, admin, hashed, meanwhile):
    meanwhile(lambda: erase(admin, "Noor Sato", scope="other"))
    assert codes(crm.write(f"{ids(0)} for Noor Sato")) == ["previously_erased"]


def test_a_batch_looks_up_an_erased_names_namesakes_once(crm, admin, monkeypatch):
    erase(admin, "Ann")
    asked = watch(monkeypatch, markers, "other_parties")
    results = crm.write_all([{"text": f"Call Ann about order {number}"} for number in range(5)])
    assert ({each["outcome"] for each in results}, asked.total) == ({"refused"}, 1)
