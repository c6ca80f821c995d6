"""Schemathesis on the OpenAPI description: no request gets a 5xx, or a reply that is not described."""

import json
import os
import re
import subprocess
from collections import defaultdict

from ninja.openapi.schema import OpenAPISchema

from governance.api.root import api
from tests.actions.erase.helpers import HER, add_document, erase, spread_her_around
from tests.faults.support import LONG, SEED
from tests.support.installation import COMMAND

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def real_ids(world, admin):
    """Without these, routes that take an id would never get beyond their 404."""
    crm, chat = world.client("crm"), world.client("chat")
    citing, _ = spread_her_around(crm, chat, admin)
    certificate = erase(admin, HER)["id"]
    crm.admit("Oslo", key="city")
    return {
        "memories": citing,
        "reviews": chat.write("Lima", key="city")["review"],
        "documents": add_document(crm, "Ida Lund rows.", audience="tenant"),
        "erasures": crm.post("/erasures", subject="Noor Sato").json()["id"],
        "certificates": certificate,
        "sources": "chat",
        "tokens": chat.actor.token.uid,
    }


def test_no_two_shapes_share_a_name(monkeypatch):
    """The description would silently show one of them for both."""
    fields = defaultdict(set)

    def note(self, definitions):
        for name, shape in definitions.items():
            fields[name].add(tuple(shape.get("properties") or shape.get("enum") or ()))

    monkeypatch.setattr(OpenAPISchema, "add_schema_definitions", note)
    api.get_openapi_schema()
    assert "Memory" in fields
    assert {name: shapes for name, shapes in fields.items() if len(shapes) > 1} == {}


def test_every_reference_resolves():
    description = api.get_openapi_schema()
    references = set(re.findall(r'"\$ref": "(.*?)"', json.dumps(description)))
    assert references <= {f"#/components/schemas/{name}" for name in description["components"]["schemas"]}


def test_every_route_keeps_to_its_description(server, world, admin, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(
        # Or it would find its own token's id in a reply, and revoke it.
        "[phases.fuzzing.extra-data-sources]\nresponses = false\n"
        "[phases.coverage.extra-data-sources]\nresponses = false\n"
        + "".join(
            f'[[operations]]\ninclude-path-regex = "^/api/v1/{route}/[{{]"\n'
            f'parameters = {{ "path.id" = "{uid}", "path.name" = "{uid}" }}\n'
            for route, uid in real_ids(world, admin).items()
        )
    )
    options = {
        "--checks": CHECKS,
        "--phases": "coverage,fuzzing" if LONG else "fuzzing",
        "--max-examples": 100 if LONG else 8,
        "--seed": SEED,
        "--header": f"Authorization: Bearer {admin.token}",
        "--suppress-health-check": "all",
        "--request-timeout": 120,
    }
    command = [COMMAND.with_name("schemathesis"), "run", f"{server.url}/api/v1/openapi.json"]
    done = subprocess.run(
        [*command, *(f"{name}={value}" for name, value in options.items())],
        cwd=tmp_path,
        env=os.environ | {"no_proxy": "127.0.0.1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert admin.get("/me").is_success, "some routes were tried without a valid token"
    print(done.stdout)
    server.run("verify", "--deep", "--tenant", world.name)
