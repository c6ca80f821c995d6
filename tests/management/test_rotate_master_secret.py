"""Changing the master secret: under kills, beside running servers, and with the backups from before."""

import base64
import json
import os
import shutil
from pathlib import Path

import httpx
import pytest

from tests.management.scripts import run_script
from tests.support.api import Api
from tests.support.installation import Installation

HERS, HIS = "Ilse Marten keeps bees.", "Corvin Hale owns a bookshop."

_FILL = f"""
from pathlib import Path
from governance.actions import backup, install, tokens
from governance.actions.webhooks import subscribe
from governance.queries import actors
from tests.support.world import World
install.open_installation()
world = World()
crm, admin = world.client("crm"), world.client("ops", "admin")
crm.admit({HERS!r}), crm.admit({HIS!r})
admin.post("/erasures", subject="Ilse Marten").raise_for_status()
tokens.revoke(tokens.create("leaky", actor=admin.actor)[0].uid, actor=admin.actor)
subscribe.add("http://127.0.0.1:9/hook", actor=admin.actor, allow_http=True)
backup.back_up(Path(sys.argv[1]))
print(tokens.create("reader", actor=admin.actor)[1])
"""

# Every value of both databases that the wrapping key of a secret opens, wherever it is said to lie.
_OPENED_BY = """
import base64, json
from contextlib import suppress
from django.apps import apps
from django.db import models
from governance.proofs import sealing

def opened_by(secret):
    sealer, found = sealing.Sealer(sealing.derive(base64.b64decode(secret), "wrapping")), set()
    for model in apps.get_app_config("governance").get_models():
        for field in (each for each in model._meta.fields if isinstance(each, models.BinaryField)):
            for row in model.objects.all():
                names = [getattr(row, name, "") for name in ("pk", "uid", "public_key")]
                kinds = ("key", "signing", "policy", "markers", "webhook")
                places = ["kept keys", getattr(row, "place", ""), *(f"{k}/{n}" for k in kinds for n in names)]
                for place in places:
                    with suppress(sealing.DoesNotOpen):
                        sealer.open(bytes(getattr(row, field.name) or b""), place)
                        found.add(f"{model.__name__}.{field.name}")
    return sorted(found)
"""

# Each rotation and each check is a process of its own, forked before this one has touched a secret.
_KILL_AT_EVERY_STEP = f"""
import itertools, signal, traceback
from pathlib import Path
from django.db.backends.base.base import BaseDatabaseWrapper
from governance import home, master_secret
from governance.actions import install, rotate_secret
from governance.models import Keyring, RecordKey
from governance.queries import verify
from governance.storage import dumps, key_backup, manifests, rewrapping, sql, transactions
from governance.rules import text
from tests.support.api import Api
import governance.api.urls
text.terms("Loaded once, for all the children.")

def in_a_child(work, *arguments):
    if (child := os.fork()) == 0:
        try:
            work(*arguments)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

def rotate(fatal):
    steps = itertools.count()
    def dying(real):
        def step(*arguments, **named):
            if next(steps) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)
            return real(*arguments, **named)
        return step
    rewrapping._CHUNK = 20
    for owner, name in [
        (BaseDatabaseWrapper, "commit"), (Path, "replace"), (Path, "rename"),
        (sql, "execute_many"), (transactions, "clear_journals"),
    ]:
        setattr(owner, name, dying(getattr(owner, name)))
    rotate_secret.rotate_master_secret(actor_name="cli:test")

def check(before):
    copy = key_backup.latest_in(key_backup.remembered())
    [ring] = dumps.read(Keyring, copy)
    manifests.read(copy, "keyring")
    assert master_secret.from_file(copy / "master.secret").check == ring["secret_check"]
    install.open_installation()
    after = master_secret.file().read_text()
    assert len(list(verify.verify(deep=True))) == 2
    reader = Api(sys.argv[1])
    assert [each["text"] for each in reader.items("/memories", q="bookshop")] == [{HIS!r}]
    assert "previously_erased" in reader.post("/memories", text={HERS!r}, dry_run=True).text
    assert after == before or opened_by(before) == []
    print(json.dumps([after != before, opened_by(after), home.derived_key("any purpose").hex()]), flush=True)

for fatal in itertools.count():
    before = master_secret.file().read_text()
    status = in_a_child(rotate, fatal)
    assert status in (0, -signal.SIGKILL) and in_a_child(check, before) == 0, fatal
    if status == 0:
        break
"""


def new_secret():
    return base64.b64encode(os.urandom(32)).decode()


def script(site, code, *arguments):
    done = run_script(site, code, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def fails(site, *arguments):
    done = site.run(*arguments, check=False)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    return done.stderr


def test_a_kill_at_any_step_loses_nothing(new_installation, tmp_path):
    site = new_installation(MEMDOCKET_WEBHOOK_NETWORKS="127.0.0.0/8")
    token = script(site, _FILL, tmp_path / "monday").strip()
    results = [
        json.loads(line) for line in script(site, _OPENED_BY + _KILL_AT_EVERY_STEP, token).splitlines()
    ]
    rotated, opened, derived = zip(*results, strict=True)
    assert (list(rotated), rotated.count(False) >= 3, rotated.count(True) >= 8) == (
        sorted(rotated),
        True,
        True,
    )
    assert len(set(derived)) == 1
    assert opened[-1] == [
        "KeptKeys.sealed",
        "RecordKey.wrapped",
        "Revocation.sealed",
        "SigningKey.wrapped",
        "Tenant.sealed_marker_key",
        "Tenant.sealed_policy",
        "Webhook.sealed_address",
    ]


def test_a_running_server_follows_and_backups_from_before_still_restore(new_installation, tmp_path):
    site = new_installation().start("--no-worker")
    admin, secret = site.client("ops", role="admin"), site.home / "master.secret"
    admin.admit(HIS), admin.admit(HERS), admin.admit("Noor Sato rows.")
    (tmp_path / "certificate").write_text(admin.post("/erasures", subject="Noor Sato").text)
    site.run("backup", "monday", "--keyring", "keys")
    shutil.copytree(tmp_path / "keys", tmp_path / "old keys")
    old = secret.read_text()
    narrowed = Api(admin.post("/tokens/narrow", scope="acme").json()["token"], site.url)
    bound = site.client("kiosk", "--scope", "acme")
    last_key = "from governance.models import *; print({}.objects.order_by('{}').values_list('{}').last()[0])"
    drawn_before = int(script(site, last_key.format("RecordKey", "id", "id")))

    printed = site.run("rotate-master-secret").stdout
    assert "are replaced" in printed
    assert (secret.read_text() != old, secret.stat().st_mode & 0o777) == (True, 0o600)
    assert secret.read_text().strip() not in printed
    assert [each.read_text() for each in (tmp_path / "keys").rglob("master.secret")] == [secret.read_text()]

    assert [each.get("/me").json()["scope"] for each in (narrowed, bound)] == ["acme"] * 2
    assert narrowed.get("/memories", scope="other").status_code == 403
    admin.admit("Tea is at four.")
    assert int(script(site, last_key.format("Memory", "id", "key_id"))) > drawn_before  # not from its stock
    assert [each["text"] for each in admin.items("/memories", q="bookshop")] == [HIS]
    assert len(admin.items("/events", type="master_secret_rotated")) == 1
    admin.post("/erasures", subject="Ilse Marten").raise_for_status()
    key = admin.get("/keys").json()["keys"][0]["public_key"]
    site.run("verify-certificate", "certificate", "--public-key", key)
    site.run("backup", "erasures", "--erasures-only")
    site.kill()

    new = secret.read_text()
    secret.write_text(old)
    assert "not the one" in fails(site, "verify")
    secret.write_text(new)
    site.run("restore", "monday", "--replace")
    lost_host = new_installation()
    lost_host.run("restore", "monday")
    stale = ("restore", "monday", "--keyring", "old keys", "--erasures", "erasures")
    assert "has been rotated since" in fails(new_installation(), *stale)
    with_old_keys = new_installation(MEMDOCKET_MASTER_SECRET=new)
    with_old_keys.run(*stale)
    look = """
from governance.queries import actors, verify
from governance.models import Memory
from governance.storage import records
list(verify.verify(deep=True))
texts = [each.content.text for each in records.unseal(Memory.objects.exclude(sealed=None))]
print(json.dumps([opened_by(sys.argv[1]), texts]))
"""
    for each in (site, lost_host, with_old_keys):
        assert json.loads(script(each, _OPENED_BY + look, old)) == [[], [HIS]]


def test_of_two_other_hosts_the_one_with_the_new_secret_follows_and_the_other_stops(
    new_installation, tmp_path
):
    old, new = new_secret(), new_secret()
    ready = new_installation(MEMDOCKET_MASTER_SECRET=old)
    assert "MEMDOCKET_NEW_MASTER_SECRET" in fails(ready, "rotate-master-secret")
    left_out = Installation(ready.home, **ready.environment)
    (tmp_path / "new").write_text(new)
    ready.environment["MEMDOCKET_NEW_MASTER_SECRET_FILE"] = str(tmp_path / "new")
    try:
        left_out.start("--no-worker"), ready.start("--no-worker")
        token = ready.run("token", "create", "crm").stdout.strip()
        here, there = Api(token, ready.url), Api(token, left_out.url)
        there.admit(HIS)
        assert "move MEMDOCKET_NEW_MASTER_SECRET_FILE to MEMDOCKET_MASTER_SECRET_FILE" in (
            ready.run("rotate-master-secret").stdout
        )
        refusals = [there.post("/memories", text=HERS), there.get("/memories")]
        refusals += [httpx.get(f"{left_out.url}{path}") for path in ("/readyz", "/")]
        assert {(each.status_code, each.json()["code"]) for each in refusals} == {(503, "secret_rotated")}
    finally:
        left_out.kill()
    assert "was rotated" in ready.log.read_text()
    here.admit("Tea is at four.")
    assert len(here.items("/memories")) == 2
    assert "in use already" in ready.run("rotate-master-secret").stdout
    back = Installation(
        ready.home,
        **left_out.environment | {"MEMDOCKET_MASTER_SECRET": new, "MEMDOCKET_NEW_MASTER_SECRET": old},
    )
    assert "was retired" in fails(back, "rotate-master-secret")
    assert ready.files_holding(old) + ready.files_holding(new) == []


def test_what_release_1_stored_outlives_a_rotation(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "fixtures/release-1/home", tmp_path / "home")
    old = (tmp_path / "home/master.secret").read_text()
    rotate = """
from governance.actions import install, rotate_secret
from governance.queries import verify
install.open_installation()
assert opened_by(sys.argv[1])
rotate_secret.rotate_master_secret(actor_name="cli:test")
assert list(verify.verify(deep=True)) and opened_by(sys.argv[1]) == []
"""
    script(Installation(tmp_path / "home"), _OPENED_BY + rotate, old)


def test_a_rotation_ends_sessions_and_password_links(new_installation):
    script(
        new_installation(),
        """
from django.contrib.auth.tokens import default_token_generator as links
from governance.actions import install, rotate_secret
from tests.support.world import World
install.open_installation()
user = World().user("admin")
link, session = links.make_token(user), user.get_session_auth_hash()
assert links.check_token(user, link)
rotate_secret.rotate_master_secret(actor_name="cli:test")
assert not links.check_token(user, link) and user.get_session_auth_hash() != session
""",
    )


@pytest.mark.parametrize("purpose", ["index/1", "leaf/1", "any purpose"])
def test_the_secret_alone_gives_no_lasting_key(installed, purpose):
    from governance import home, master_secret
    from governance.proofs import sealing

    assert home.derived_key(purpose) != sealing.derive(master_secret.in_use().raw, purpose)
