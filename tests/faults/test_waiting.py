"""Reads go on while a write of any size holds its lock, and while more writes queue behind it."""

import http.client
import json
from contextlib import ExitStack, closing

from governance.actions.change import changing
from review.project import serving
from tests.support.world import PASSWORD


def test_reads_do_not_wait_for_a_writer(server, world, new_world):
    world.set_policy(rate_limit=59)  # so low that every request is counted by itself
    world.client("crm").admit("Ida Lund rows.")
    reader = world.client("chat", burst_limit=None, url=server.url)
    reader.http.timeout = 20  # it only keeps a broken test from hanging
    user = world.user("auditor", PASSWORD)
    reader.http.get(f"{server.url}/sign-in/")
    form = {"username": user.username, "password": PASSWORD}
    form["csrfmiddlewaretoken"] = reader.http.cookies["csrftoken"]
    assert reader.http.post(f"{server.url}/sign-in/", data=form).is_redirect
    admin = world.client("ops", role="admin", url=server.url)
    admin.http.timeout = 20
    by_post = {
        "/tokens/narrow": {"scope": "u1"},
        "/people/lookup": {"subject": "Ida Lund"},
        "/policy/backtest": {"source": "crm", "reasons": ["unsupported"], "choice": "new"},
        "/policy/trial": {"settings": {"conflict": "trust"}},
    }
    forms = {"search/memories/": {"q": "rows"}, "erasures/people/": {"subject": "Ida Lund"}}
    busy = new_world()
    headers = {"Authorization": f"Bearer {busy.client('crm').token}"}

    with ExitStack() as stack:
        writes = [
            stack.enter_context(closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=120)))
            for _ in range(2 * serving.AT_ONCE)
        ]
        with changing(actor=busy.operator):
            for number, write in enumerate(writes):
                write.request(
                    "POST", "/api/v1/memories", json.dumps({"text": "Team", "key": f"k{number}"}), headers
                )
            for _ in range(3):
                assert "Ida Lund rows." in reader.post("/recall", query="Who rows?").text
                assert len(reader.items("/memories")) == 1
                for page in ("healthz", "readyz", "memories/", "queue/", "static/console.css"):
                    assert reader.http.get(f"{server.url}/{page}").status_code == 200, page
            for route, body in by_post.items():
                assert admin.post(route, **body).is_success, route
            for page, fields in forms.items():
                csrf = {"csrfmiddlewaretoken": reader.http.cookies["csrftoken"]}
                assert reader.http.post(f"{server.url}/{page}", data=fields | csrf).status_code < 400, page
        assert {write.getresponse().status for write in writes} == {201}
