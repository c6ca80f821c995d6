import json

import psycopg
import pytest

from tests import conftest
from tests.actions.erase.test_key_files import PARTITIONS, in_files, keys
from tests.management.scripts import run_script

START = """
import json, shutil
from pathlib import Path
from governance.actions import backup, erase, install, policy, tokens
from governance.actions.privacy import legal_holds, lifts
from governance.actions.write import write
from governance.errors import Conflict
from governance.queries import actors, verify
from governance.queries.closure import Target
from governance.queries.legal_holds import listed
from governance.storage import key_backup
install.open_installation()
by = {"actor": actors.operator("default")}
crm = {"actor": actors.for_token(tokens.create("crm", **by)[1])}
def wrote(verb, *names):
    return [str(each.outcome) for each in write([{"text": f"{name} {verb}."} for name in names], **crm)]
def hold(name):
    return legal_holds.place(legal_holds.NewHold(subject=name, reason=f"Case {name[0]}"), **by).uid
def erased(name):
    try:
        return erase.erase(Target(subject=name), **by).erasure.uid
    except Conflict as refusal:
        return refusal.code
"""
AFTER_A_BACKUP = """
wrote("rows", "Ada Quill", "Ben Ott", "Cy Dunn", "Di Marsh", "Ed Voss")
earlier, first = hold("Ben Ott"), erased("Di Marsh")
backup.back_up(Path(sys.argv[1]))
shutil.copytree(key_backup.remembered(), sys.argv[2])
legal_holds.release(earlier, "Settled", **by)
legal_holds.release(hold("Cy Dunn"), **by)
for each in (first, erased("Ed Voss")):
    lifts.lift(each, "Asked", **by)
hold("Ada Quill")
backup.back_up_erasures(Path(sys.argv[3]))
"""
WHAT_STANDS = """
list(verify.verify(deep=True))
holds = [(each.note.content.text, each.released_at is None) for each in listed(**by).items]
found = {
    "holds": sorted(holds),
    "erased": [erased(name) != "legal_hold" for name in ("Ben Ott", "Cy Dunn", "Ada Quill")],
    "writes": wrote("skis", "Di Marsh", "Ed Voss"),
}
install.open_installation()
list(verify.verify(deep=True))
print(json.dumps(found))
"""


def test_holds_releases_and_lifts_survive_the_restore_of_an_older_backup(new_installation, tmp_path):
    site = new_installation()
    data, old_keys, latest = (tmp_path / name for name in ("monday", "monday-keys", "erasures"))
    assert run_script(site, START + AFTER_A_BACKUP, data, old_keys, latest).stderr == ""
    for target, options in [
        (new_installation(), []),  # from the keyring's backup
        (new_installation(), ["--keyring", old_keys, "--erasures", latest]),
        (site, []),  # with the keyring itself
    ]:
        target.run("restore", data, "--replace", *options)
        found = run_script(target, START + WHAT_STANDS)
        assert found.stderr == ""
        assert json.loads(found.stdout) == {
            "holds": [["Case A", True], ["Case B", False], ["Case C", False]],
            "erased": [True, True, False],
            "writes": ["admitted", "admitted"],
        }


DIVIDE = """
from governance.storage import key_partitions
key_partitions.KEYS_EACH = 5
key_partitions.divide()
"""
A_RELEASE = """
from governance.models import LegalHold, RecordKey
uid = hold("Flo Gant")
key = RecordKey.objects.get(id=LegalHold.objects.get(uid=uid).key_id)
legal_holds.release(uid, "Dropped", **by)
print(bytes(key.wrapped).hex())
"""


@pytest.mark.skipif(not conftest.POSTGRES, reason="needs TEST_DATABASE=postgres")
def test_with_the_keyring_on_postgresql_holds_survive_and_a_released_key_leaves_the_files(
    new_installation, tmp_path
):
    urls = [conftest.POSTGRES.new_database() for _ in range(2)]
    site, elsewhere = (new_installation(MEMDOCKET_KEYRING_URL=url) for url in urls)
    data, old_keys, latest = (tmp_path / name for name in ("monday", "monday-keys", "erasures"))
    done = run_script(site, START + AFTER_A_BACKUP + DIVIDE + A_RELEASE, data, old_keys, latest)
    assert done.stderr == ""
    with psycopg.connect(urls[0], autocommit=True) as ring:
        live = {key: wrapped for key, wrapped in keys(ring).items() if wrapped}
        assert len(ring.execute(PARTITIONS).fetchall()) > 1
        assert in_files(ring, live | {"released": bytes.fromhex(done.stdout)}) == set(live)
    holds = [["Case A", True], ["Case B", False], ["Case C", False]]
    for target, options, since in [
        (elsewhere, ["--keyring", old_keys, "--erasures", latest], []),
        (site, [], [["Case F", False]]),
    ]:
        target.run("restore", data, "--replace", *options)
        found = run_script(target, START + DIVIDE + WHAT_STANDS)
        assert found.stderr == ""
        assert json.loads(found.stdout) == {
            "holds": holds + since,
            "erased": [True, True, False],
            "writes": ["admitted", "admitted"],
        }
