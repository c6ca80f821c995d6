import json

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
    for target, keys in [
        (new_installation(), []),  # from the keyring's backup
        (new_installation(), ["--keyring", old_keys, "--erasures", latest]),
        (site, []),  # with the keyring itself
    ]:
        target.run("restore", data, "--replace", *keys)
        found = run_script(target, START + WHAT_STANDS)
        assert found.stderr == ""
        assert json.loads(found.stdout) == {
            "holds": [["Case A", True], ["Case B", False], ["Case C", False]],
            "erased": [True, True, False],
            "writes": ["admitted", "admitted"],
        }
