"""A restore of an older backup leaves an account as well guarded as it last was."""

import json

from tests.management.scripts import run_script

CHANGES_AFTER_A_BACKUP = """
from pathlib import Path
from governance.actions import backup, install, tenants, users
from governance.actions.accounts import factors, provider, sign_ins
from governance.queries import actors
install.open_installation()
tenants.create("second", actor_name="cli:test")
made = {}
for name in ("boss", "replaced", "reset", "late", "spent"):
    user = users.grant(name, "admin", actor=actors.operator("default"))[0]
    users.grant(name, "reviewer", actor=actors.operator("second"))
    made[name] = sign_ins.start(user, with_factor=False, proved_at=None, address="")
codes = {name: factors.add("totp", b"old", 0, sign_in=made[name]) for name in ("replaced", "reset", "spent")}
provider.admit("issuer", "subject", "leaver", {"default": "admin", "second": "auditor"})
backup.back_up(Path(sys.argv[1]))
users.grant("replaced", "auditor", actor=actors.operator("default"))
factors.add("totp", b"new", 0, sign_in=made["replaced"])
users.set_password(made["replaced"].user, "the second password", actor_name="cli:test")
factors.add("totp", b"new", 0, sign_in=made["late"])
factors.use_recovery_code(made["spent"].user, codes["spent"][0])
users.reset_factors("reset", actor_name="cli:test")
provider.admit("issuer", "subject", "leaver", {"second": "auditor"})
"""
ACCOUNTS = """
import json
from django.contrib.auth.models import User
from governance.actions import install
from governance.models import Event, SignIn
from governance.queries import accounts, verify
from governance.storage.authenticators import unseal
events = Event.objects.count()
install.open_installation()
list(verify.verify())
print(json.dumps({
    user.username: [
        [unseal(each).decode() for each in accounts.factors(user)],
        accounts.recovery_codes(user).count(),
        sorted(user.memberships.values_list("role", flat=True)),
        user.has_usable_password(),
    ]
    for user in User.objects.exclude(username="boss")
} | {"sessions": SignIn.objects.count(), "repeated": Event.objects.count() - events}))
"""


def test_no_removed_factor_used_code_or_lost_role_returns(new_installation, tmp_path):
    site = new_installation()
    assert run_script(site, CHANGES_AFTER_A_BACKUP, tmp_path / "monday").stderr == ""
    site.run("restore", tmp_path / "monday", "--replace")
    found = run_script(site, ACCOUNTS)
    assert found.stderr == ""
    assert json.loads(found.stdout) == {
        "replaced": [["new"], 10, ["auditor", "reviewer"], True],
        "reset": [[], 0, ["admin", "reviewer"], False],
        "late": [["new"], 10, ["admin", "reviewer"], False],
        "spent": [["old"], 9, ["admin", "reviewer"], False],
        "leaver": [[], 0, ["auditor"], False],
        "sessions": 0,
        "repeated": 0,
    }
