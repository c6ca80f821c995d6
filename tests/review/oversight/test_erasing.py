import base64
import json

from django.urls import reverse

from governance.actions import erase
from governance.actions.erase import applying
from governance.models import Erasure
from governance.proofs import certificates
from governance.queries import erasures, probe
from review.oversight import erasure_preview


def preview(client, query="", **data):
    url = reverse("erasure-preview") + query
    return client.post(url, data, follow=True) if data else client.get(url)


def address(shown):
    return shown.wsgi_request.get_full_path()


def send(client, shown, **data):
    """The preview's form, as a browser would."""
    page = shown.context
    offered = [each.id for each in page["possible"]]
    posted = {
        "target": page["target_json"],
        "fingerprint": page["fingerprint"],
        "offered": " ".join(offered),
        "include": [each for each in offered if each in page["target"].include],
    }
    return client.post(address(shown), posted | data, follow=True)


def confirm(client, shown, **data):
    return send(client, shown, **{"step": "erase", "confirmation": "erase"} | data)


def test_a_preview_shows_what_goes_what_is_redacted_and_who_is_touched(scene, boss):
    shown = preview(boss, step="describe", subject="ada quill").context
    assert [each.content.text.strip() for each, _ in shown["memories"]] == [
        "Ada Quill keeps bees",
        "Ada Quill keeps goats",
    ]
    assert [each.content.text.strip() for each, _ in shown["sentences"]] == ["Ada Quill keeps bees"]
    assert [each.content.text for each, _ in shown["bystanders"]] == ["Ben Ott sells honey."]
    assert [each.text.strip() for each in shown["possible"]] == ["The shop lent Quill a ladder"]


def test_nothing_goes_without_the_typed_word(scene, crm, boss):
    refused = confirm(
        boss, preview(boss, f"?memory={scene.memory}"), confirmation="yes", reason="A password."
    )
    assert (refused.status_code, "A password." in refused.text) == (422, True)
    assert crm.status(scene.memory) == "active"


def test_a_new_tick_is_previewed_before_it_is_erased(scene, crm, boss):
    first = preview(boss, step="describe", subject="Ada Quill")
    [ladder] = first.context["possible"]
    second = confirm(boss, first, include=ladder.id)
    assert (second.context["counts"]["memories"], crm.status(scene.memory)) == (3, "active")
    confirm(boss, second, include=ladder.id)
    assert (crm.status(scene.memory), crm.status(ladder.id)) == ("erased", "erased")


def test_the_salt_is_only_at_its_own_address_and_the_download_verifies(world, scene, crm, boss):
    query = f"?request={scene.request}"
    salt = confirm(boss, preview(boss, query)).context["salt"]
    assert salt not in boss.get(reverse("erasure", args=[scene.request]), follow=True).text
    certificate = boss.get(reverse("certificate-json", args=[scene.request])).json()
    certificates.verify(certificate, base64.b64decode(crm.get("/keys").json()["keys"][0]["public_key"]))
    commitment = certificates.subject_commitment(base64.b64decode(salt), "Ada Quill")
    assert certificate["body"]["subject_commitment"] == commitment


def test_an_ambiguous_name_asks_which(crm, boss):
    ids = {scope: crm.admit("Jo Park likes tea.", scope=scope) for scope in ("north", "south")}
    candidates = preview(boss, step="describe", subject="Jo Park").context["candidates"]
    [south] = [narrowed for each, narrowed in candidates if each["scope"] == "south"]
    confirm(boss, preview(boss, target=south))
    assert [crm.status(uid, scope=scope) for scope, uid in ids.items()] == ["active", "erased"]


def test_a_second_admin_finishes_what_the_first_approved(world, scene, crm, boss, console):
    world.set_policy(second_admin=True)
    query, second = f"?request={scene.request}", console("admin")
    for _ in range(2):
        confirm(boss, preview(boss, query))
        assert crm.status(scene.memory) == "active"
    assert confirm(second, preview(second, query)).context["verifies"]
    assert crm.status(scene.memory) == "erased"


def test_a_failed_probe_is_shown_with_the_salt_and_can_be_resumed(world, scene, boss, monkeypatch):
    query = f"?request={scene.request}"
    with monkeypatch.context() as patched:
        patched.setattr(probe, "run", lambda *_, **__: [probe.check("index_cleared", 1, ["left"])])
        failed = confirm(boss, preview(boss, query))
    assert (failed.context["salt"] in failed.text, "probe found something left" in failed.text) == (
        True,
        True,
    )
    assert boss.post(reverse("erasure-resume", args=[scene.request]), follow=True).context["verifies"]


def test_a_certificate_is_found_by_a_posted_name_only(scene, boss):
    def found(response):
        return [erasure.uid for erasure, *_ in response.context["rows"]]

    assert found(boss.post(reverse("certificates"), {"name": "cy dunn"}, follow=True)) == [scene.certificate]
    assert found(boss.post(reverse("certificates"), {"name": "Ada Quill"}, follow=True)) == []
    assert boss.get(reverse("certificates"), {"name": "Ada Quill"}).context["name"] is None


def test_an_altered_certificate_is_said_not_to_verify(world, scene, boss):
    url = reverse("certificate", args=[scene.certificate])
    assert "It verifies." in boss.get(url).text
    erasure = erasures.find(scene.certificate, actor=world.operator)
    altered, row = erasures.certificate_of(erasure), Erasure.objects.filter(id=erasure.id)
    altered["body"]["counts"]["memories"] += 1
    row.update(certificate=json.dumps(altered))
    page = boss.get(url).text
    row.update(certificate=erasure.certificate)  # the installation is shared with other tests
    assert "It does not verify." in page


def test_what_arrives_after_the_preview_is_shown_before_it_goes(scene, crm, boss):
    first = preview(boss, step="describe", subject="Ada Quill")
    later = crm.admit("Ada Quill plays the oboe.")
    second = confirm(boss, first, reason="Ticket 12")
    assert all(each in second.text for each in ("records have changed", "oboe", "Ticket 12"))
    assert crm.status(later) == "active"
    assert confirm(boss, second).context["verifies"]


def test_a_reload_or_a_second_admin_repeats_nothing(scene, crm, boss, console):
    other = console("admin")
    ours, theirs = (preview(each, step="describe", subject="Ada Quill") for each in (boss, other))
    done = confirm(boss, ours)
    assert boss.get(address(done)).context["salt"] == done.context["salt"]
    assert other.get(address(done)).context["salt"] is None
    assert "This preview is closed" in confirm(boss, ours).text
    assert "Nothing more was erased" in confirm(other, theirs).text
    assert [crm.status(each.id) for each in ours.context["possible"]] == ["active"]


def test_neither_the_address_nor_the_session_shows_the_name(scene, boss, console):
    shown = preview(boss, step="describe", subject="Ada Quill")
    assert "quill" not in (address(shown) + json.dumps(dict(boss.session))).lower()
    assert "Give the name again" in console("admin").get(address(shown)).text
    confirm(boss, shown)
    assert sum("sealed" in each for each in boss.session["erasure_drafts"].values()) == 1  # the salt


def test_every_record_can_be_read_and_ticks_outlast_their_page(crm, boss, console, monkeypatch):
    monkeypatch.setattr(erasure_preview, "PER_PAGE", 2)
    hers = {crm.admit(f"locker {n}", key=f"k{n}", subjects=["Ada Quill"]) for n in range(3)}
    for n in range(3):
        crm.admit(f"Shop {n} lent Quill a ladder", subjects=[f"Shop {n}"])
    first = preview(boss, step="describe", subject="Ada Quill")
    second = send(boss, first, page="memories=2", reason="Ticket 12")
    assert {each.uid for page in (first, second) for each, _ in page.context["memories"]} == hers
    ticked = second.context["possible"][0].id
    third = send(boss, second, page="possible=2", include=[ticked], reason="Ticket 12")
    assert (len(third.context["possible"]), "Ticket 12" in third.text) == (1, True)
    assert confirm(boss, third).context["body"]["counts"]["memories"] == 4
    assert crm.status(ticked) == "erased"


def test_changing_the_aliases_keeps_the_chosen_candidate(crm, boss):
    for name in ("Emi Sato", "Ren Sato"):
        crm.admit(f"{name} likes tea.")
    candidates = preview(boss, step="describe", subject="Sato").context["candidates"]
    chosen = preview(boss, target=candidates[0][1])
    form = {"step": "describe", "subject": "Sato"}
    refused = boss.post(f"{address(chosen)}&edit=1", form | {"aliases": "?!\n--"})
    assert ("no letter or digit" in refused.text, "liases.0" in refused.text) == (True, False)
    again = boss.post(f"{address(chosen)}&edit=1", form | {"aliases": "es7"}, follow=True)
    assert again.context["found"].person.names[0] == candidates[0][0]["name"]


def test_a_namesake_and_a_closing_scope_are_warned_of(world, crm, admin, boss):
    for scope in ("north", "south"):
        crm.admit("Anna Kowal likes tea.", scope=scope)
    request = crm.post("/erasures", subject="Anna Kowal").json()["id"]
    admin.post("/erasures", subject="Anna Kowal", scope="north").raise_for_status()
    asked = preview(boss, f"?request={request}")
    assert ("just erased" in asked.text, "Erase for good" in asked.text) == (True, False)
    assert "The scope closes" in preview(boss, step="describe", scope="south", whole_scope="on").text


def test_the_first_admin_is_named_and_not_asked_again(world, scene, boss, console):
    world.set_policy(second_admin=True)
    query, second = f"?request={scene.request}", console("admin")
    waiting = confirm(boss, preview(boss, query), reason="Passport seen")
    assert "to confirm" not in preview(boss, query).text
    shown = preview(second, query)
    done = confirm(second, shown)
    name = boss.get(reverse("erasures")).wsgi_request.user.username
    assert all(name in page.text and "Passport seen" in page.text for page in (waiting, shown, done))
    assert done.context["body"]["counts"] == shown.context["counts"]


def test_a_large_erasure_shows_its_progress_and_then_its_certificate(scene, boss, monkeypatch):
    monkeypatch.setattr(applying, "BATCH", 2)
    begun = confirm(boss, preview(boss, f"?request={scene.request}"))
    assert (begun.context["progress"]["done"], begun.context["salt"] in begun.text) == (2, True)
    erase.finish_interrupted()
    done = boss.get(address(begun), follow=True)
    assert (done.context["verifies"], done.context["salt"]) == (True, begun.context["salt"])
    for name, fits in (("QUILL, ADA", False), ("ada  QUILL", True), ("Ben Ott", False)):
        checked = boss.post(address(done), {"name": name, "salt": done.context["salt"]}, follow=True)
        assert ("It is about the name given." in checked.text) == fits
