from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from django.db.backends.signals import connection_created
from django.test import RequestFactory

from review.project.serving import Application


@pytest.fixture
def opened():
    """The connections to the main database that are opened during the test."""
    found = []

    def note(connection, **_):
        if connection.alias == "default":
            found.append(connection)

    connection_created.connect(note)
    yield found
    connection_created.disconnect(note)
    for connection in found:
        connection.close()


def get(application, client, path):
    headers = {"Authorization": f"Bearer {client.token}"}
    return application(RequestFactory().get(f"/api/v1{path}", headers=headers).environ, lambda *_: None)


def test_requests_in_turn_share_a_connection_whatever_their_thread(crm, opened):
    crm.write("Noor Haddad rows.")
    application = Application()
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        for thread in (one, other, one):
            [body] = thread.submit(get, application, crm, "/memories").result()
            assert b"Noor Haddad rows." in body
    assert len(opened) == 1


def test_a_stream_keeps_its_connection_and_its_snapshot_to_itself(crm, admin, opened):
    application = Application()
    with ThreadPoolExecutor(1) as streaming, ThreadPoolExecutor(1) as other:
        stream = streaming.submit(get, application, admin, "/export").result()
        lines = iter(stream)
        streaming.submit(next, lines).result()
        crm.write("Noor Haddad rows.")
        assert b"Noor Haddad rows." in other.submit(get, application, crm, "/memories").result()[0]
        assert b"Noor Haddad rows." not in streaming.submit(b"".join, lines).result()
        streaming.submit(stream.close).result()
    assert len(opened) == 2


def test_an_abandoned_export_leaves_no_request_in_its_snapshot(server, crm, admin, rules_alone):
    crm.write_all([{"text": f"Crate {number} is stored. " + "Dry. " * 1500} for number in range(300)])
    with httpx.Client(base_url=f"{server.url}/api/v1") as http:
        with http.stream("GET", "/export", headers={"Authorization": f"Bearer {admin.token}"}) as export:
            next(export.iter_lines())
        http.headers["Authorization"] = f"Bearer {crm.token}"
        for number in range(24):
            assert http.post("/memories", json={"text": "Team", "key": f"plan/{number}"}).status_code == 201
            assert len(http.get("/memories", params={"key": f"plan/{number}"}).json()["items"]) == 1
