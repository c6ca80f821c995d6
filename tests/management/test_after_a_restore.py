"""What a restore of an older backup must not bring back, or put out of an erasure's reach."""

import json

import pytest

from governance.actions import revoke_again
from governance.models import Credential
from tests.actions.erase.helpers import HER, HIS, erase, read
from tests.management.scripts import run_script
from tests.support.api import Api

REVOKING_AFTER_A_BACKUP = """
from pathlib import Path
from django.contrib.auth.models import User
from governance.actions import backup, install, policy, sources, tokens, users
from governance.actions.learning import rules
from governance.actions.webhooks import subscribe
from governance.models import Webhook
from governance.queries import actors
install.open_installation()
by = {"actor": actors.operator("default")}
made = {name: tokens.create(name, **by)[0] for name in ("kept", "revoked", "rotated", "paused", "back")}
for name, role in dict(boss="admin", gone="admin", demoted="admin", promoted="reviewer").items():
    users.grant(name, role, "the first password" if name == "boss" else None, **by)
subscribe.add("http://127.0.0.1:1/", **by)
written = [
    rules.add(rules.NewRule(source=name, reasons=["unsupported"], choice="new"), **by)
    for name in ("kept", "back")
]
policy.set_policy({"retention_days": 1}, **by)
backup.back_up(Path(sys.argv[1]))
rules.retire(written[1].uid, **by)
policy.set_policy({"retention_days": None, "second_admin": True, "require_second_factor": True}, **by)
tokens.revoke(made["revoked"].uid, **by)
tokens.rotate(made["rotated"].uid, **by)
for name, suspended in [("paused", True), ("back", True), ("back", False)]:
    sources.suspend(name, suspended, **by)
users.remove("gone", **by)
users.grant("demoted", "auditor", **by)
users.grant("promoted", "admin", **by)
users.set_password(User.objects.get(username="boss"), "the second password", actor_name="boss")
subscribe.remove(Webhook.objects.get().uid, **by)
"""
WHO_MAY = """
import json
from django.contrib.auth.models import User
from governance.actions import install
from governance.models import Event, Membership, Rule, Token, Webhook
from governance.queries import actors, verify
events = Event.objects.count()
install.open_installation()
list(verify.verify())
working = Token.objects.filter(revoked_at=None, source__suspended=False)
print(json.dumps({
    "tokens": sorted(each.source.name for each in working),
    "roles": dict(Membership.objects.values_list("user__username", "role")),
    "new password": User.objects.get(username="boss").check_password("the second password"),
    "webhooks": Webhook.objects.count(),
    "rules": dict(Rule.objects.values_list("source__name", "status")),
    "settings": actors.operator("default").policy.tenant,
    "repeated at the next start": Event.objects.count() - events,
}))
"""


def test_what_was_revoked_stays_revoked_here_and_on_a_new_host(new_installation, tmp_path):
    site = new_installation()
    assert run_script(site, REVOKING_AFTER_A_BACKUP, tmp_path / "monday").stderr == ""
    for target in (new_installation(), site):
        target.run("restore", tmp_path / "monday", "--replace")
        found = run_script(target, WHO_MAY)
        assert found.stderr == ""
        assert json.loads(found.stdout) == {
            "tokens": ["back", "kept"],
            "roles": {"boss": "admin", "demoted": "auditor", "promoted": "reviewer"},
            "new password": True,
            "webhooks": 0,
            "rules": {"kept": "active", "back": "retired"},
            "settings": {"retention_days": 0, "second_admin": True, "require_second_factor": True},
            "repeated at the next start": 0,
        }


@pytest.mark.parametrize(
    ("name", "restored", "later", "wins"),
    [
        ("retention_days", 30, 365, True),
        ("retention_days", 30, 0, True),
        ("retention_days", 30, 7, False),
        ("retention_days", 0, 7, False),
        ("second_admin", False, True, True),
        ("require_second_factor", True, False, False),
    ],
)
def test_a_later_safeguard_wins_only_if_it_is_safer(name, restored, later, wins):
    assert revoke_again._is_outdated(Credential.SAFEGUARD, name, restored, later) is wins


@pytest.fixture
def two_backups(new_installation, tmp_path):
    """Monday's is restored. Only Tuesday's holds the memory `later`."""
    site = new_installation().start("--no-worker")
    admin = site.client("ops", role="admin")
    admin.admit(HIS)
    admin.admit(f"{HER} takes insulin.")
    admin.admit("Tomas Brandt rows.")
    site.run("backup", tmp_path / "monday")
    later = admin.admit(f"{HER} keeps bees.")
    erase(admin, "Tomas Brandt")
    site.run("backup", tmp_path / "tuesday")
    site.kill()
    site.run("restore", tmp_path / "monday", "--replace")
    return site, Api(admin.token, site.url), later


def test_the_next_erasure_destroys_the_keys_that_only_later_backups_need(two_backups, tmp_path):
    site, admin, later = two_backups
    site.run("restore", tmp_path / "tuesday", "--replace")  # a wrong restore alone loses nothing
    assert "keeps bees" in site.run("export", "-").stdout
    site.run("restore", tmp_path / "monday", "--replace")
    site.start("--no-worker")
    erase(admin, HER)
    assert [each["text"] for each in admin.items("/memories")] == [HIS]
    site.kill()

    assert "whose key is lost: 1" in site.run("restore", tmp_path / "tuesday", "--replace").stdout
    site.start("--no-worker")
    assert read(admin, later)["text"] is None
    assert "quarrie" not in admin.get("/export").raise_for_status().text.lower()
    erase(admin, memory=later)
    site.run("verify", "--deep")
