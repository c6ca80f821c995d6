"""A restore loosens no token."""

from tests.management.scripts import run_script

BEFORE = """
from datetime import timedelta
from pathlib import Path
from governance import clock
from governance.actions import backup, erase, install, tokens
from governance.actions.write import write
from governance.queries import actors
from governance.queries.closure import Target
install.open_installation()
by = {"actor": actors.operator("default")}
terms = dict(bound={"scope": "acme"}, brief={"ttl_seconds": 600}, revoked={}, erased={"scope": "gone"})
made = {name: tokens.create(name, **each, **by) for name, each in terms.items()}
secrets = [secret for _, secret in made.values()]
for name in ("bound", "revoked"):
    secrets.append(tokens.narrow(tokens.Narrowing(scope="acme"), actor=actors.for_token(made[name][1])).token)
write([{"text": "tea"}], actor=actors.for_token(made["erased"][1]))
backup.back_up(Path(sys.argv[1]))
tokens.revoke(made["revoked"][0].uid, **by)
erase.erase(Target(scope="gone", whole_scope=True), **by)
with clock.at(clock.now() + timedelta(hours=1)):
    tokens.revoke_expired(**by)
print(*secrets)
"""
AFTER = """
from governance.actions import install
from governance.errors import Unauthenticated
from governance.queries import actors, verify
install.open_installation()
list(verify.verify())
for secret in sys.argv[1:]:
    try:
        print(actors.for_token(secret).scope)
    except Unauthenticated:
        print("refused")
"""


def test_bounds_and_ends_outlast_a_restore_on_a_new_host(new_installation, tmp_path):
    made = run_script(new_installation(), BEFORE, tmp_path / "monday")
    assert made.stderr == ""
    target = new_installation()
    target.run("restore", tmp_path / "monday", "--replace")
    found = run_script(target, AFTER, *made.stdout.split())
    assert (found.stdout.split(), found.stderr) == (["acme", *["refused"] * 3, "acme", "refused"], "")
