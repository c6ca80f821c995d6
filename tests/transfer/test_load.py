import pytest

from governance.actions.webhooks import subscribe
from governance.actions.write import write
from governance.errors import Conflict, Invalid, Unavailable
from governance.judges.base import Answer
from governance.models import KEYRING, Erasure, RecordKey, Webhook
from governance.queries import unseal
from governance.queries.verify import verify_tenant
from tests.support.api import codes
from tests.support.ports import free_port
from tests.transfer.support import bring, events, exported, records, rewritten, stored


@pytest.fixture
def export(lived_in):
    return exported(lived_in)


@pytest.fixture
def target(new_world):
    """Empty, but with a source that the export has too."""
    made = new_world()
    made.client("crm")
    return made


def first(found, kind):
    return next(each for each in found if each["type"] == kind and each.get("content", True))


def live_keys():
    return sum(any(key) for key in RecordKey.objects.using(KEYRING).values_list("wrapped", flat=True))


def test_a_loaded_tenant_exports_the_same_records_and_verifies(export, target):
    def comparable(found):
        kept = [each for each in found if each["type"] not in ("header", "source", "event", "end")]
        return [each | {"order": None, "added_seq": None} for each in kept]

    def history(found):
        return [each["entry"] | {"seq": 0, "tenant": ""} for each in found if each["type"] == "event"]

    assert bring(target, export).counts == {"imported": len(records(export)) - 2}
    again = records(exported(target))
    assert comparable(again) == comparable(records(export))
    loaded = events(target, type="export_loaded").get()
    assert history(again)[loaded.seq : -1] == history(records(export))
    summary = verify_tenant(target.operator.tenant, deep=True)
    assert (summary.receipts, summary.certificates) == (1, 1)


def test_a_loaded_tenant_goes_on_where_the_other_stood(export, target, admin):
    bring(target, export)
    crm, ops = target.client("crm"), target.client("ops", "admin")
    assert sorted(map(str, ops.items("/sources"))) == sorted(map(str, admin.items("/sources")))
    assert target.operator.settings.half_life_days == 10
    assert codes(crm.write("ilse marten's plan is Team")) == ["previously_erased"]
    assert len(ops.items("/certificates", subject="Ilse Marten")) == 1
    assert crm.live("plan", scope="acme") == ["The plan is Team."]
    [decided] = ops.items("/reviews", status="decided")
    ops.post(f"/reviews/{decided['id']}/undo", reason="too quick").raise_for_status()
    assert crm.live("commute") == ["Oriel Vance cycles to work."]
    ops.post("/erasures", subject="Bram Oduya").raise_for_status()
    assert verify_tenant(target.operator.tenant, deep=True).certificates == 2
    assert [each["text"] for each in admin.items("/memories", subject="Bram Oduya")] != []


def test_a_models_support_is_exported_and_loaded(world, judge, crm, target):
    judge.answer = Answer.SUPPORTED
    written = crm.write("Owns a small boat", evidence="Picked up a dinghy at last.")["memory"]
    bring(target, exported(world))
    [loaded] = target.client("audit", "auditor").items("/memories")
    assert (loaded["grounding"], loaded["support"]) == ("grounded_model", written["support"])


def test_an_export_of_a_loaded_tenant_loads_too(export, target, new_world):
    bring(target, export)
    bring(third := new_world(), exported(target))
    assert verify_tenant(third.operator.tenant, deep=True).certificates == 1


def test_loading_again_adds_nothing_and_a_tenant_in_use_refuses(export, target, lived_in):
    bring(target, b"\xef\xbb\xbf" + export.replace(b"\n", b"\r\n"))
    before = events(target).count()
    assert set(bring(target, export).counts) == {"duplicate"}
    with pytest.raises(Conflict, match="only into an empty tenant"):
        bring(target, exported(lived_in))
    assert events(target).count() == before


def test_a_preview_leaves_nothing(export, target):
    before = events(target).count(), live_keys(), target.operator.policy
    assert bring(target, export, dry_run=True).samples[0].fields["text"] == "Bram Oduya plays the oboe."
    assert (events(target).count(), live_keys(), target.operator.policy) == before


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda export: export[:-20], "cut short"),
        (lambda export: export[: export.rindex(b'{"type":"end"')], "cut short"),
        (lambda export: export.replace(b"oboe", b"tuba"), "checksum"),
        (lambda export: export + export, "after the export's last line"),
        (lambda export: export.replace(b'"version":2', b'"version":3', 1), "up to version 2"),
        (lambda export: b"[" + b",".join(export.splitlines()) + b"]", "reformatted"),
    ],
)
def test_a_damaged_file_loads_nothing(export, target, damage, cause):
    with pytest.raises(Invalid, match=cause):
        bring(target, damage(export))
    assert stored(target) == []


def test_a_malformed_record_loads_nothing_and_leaves_no_key(export, target):
    faults = [
        lambda found: found[0]["policy"]["tenant"].update(conflict="coin toss"),
        lambda found: first(found, "memory").update(status="unheard-of"),
        lambda found: first(found, "memory").update(created_at="soon"),
        lambda found: first(found, "memory").update(order=2**41),
        lambda found: first(found, "memory")["content"].update(text=["a list"]),
        lambda found: first(found, "review").update(memory="0" * 16),
        lambda found: first(found, "erasure").update(status="applied"),
        lambda found: first(found, "marker").pop("digest"),
        lambda found: found.pop(-2),
    ]
    before = events(target).count(), live_keys()
    for fault in faults:
        with pytest.raises(Invalid, match=r"^Lines? \d+.* Nothing was loaded"):
            bring(target, rewritten(export, fault))
    assert (events(target).count(), live_keys()) == before


def test_key_ids_of_another_keyring_are_dropped(export, target):
    def amended(found):
        first(found, "erasure")["content"]["target"]["earlier_keys"] = [1]

    bring(target, rewritten(export, amended))
    [request] = unseal.rows(Erasure.objects.filter(tenant=target.tenant, status="requested"))
    assert "earlier_keys" not in request.content.target


def test_a_write_that_began_before_the_load_cannot_miss_its_markers(export, target):
    waiting = target.client("crm").actor
    bring(target, export)
    with pytest.raises(Unavailable, match="Send the request again"):
        write([{"text": "Ilse Marten keeps goats."}], actor=waiting)


def test_the_export_of_one_subject_is_not_loaded(lived_in, target):
    with pytest.raises(Invalid, match="one subject or scope"):
        bring(target, exported(lived_in, subject="Bram Oduya"))


def test_webhooks_do_not_announce_the_loaded_history(export, target):
    subscribe.add(f"http://127.0.0.1:{free_port()}/", actor=target.operator)
    bring(target, export)
    webhook = Webhook.objects.get(tenant=target.tenant)
    assert webhook.queued_seq == events(target).count()
    subscribe.remove(webhook.uid, actor=target.operator)
