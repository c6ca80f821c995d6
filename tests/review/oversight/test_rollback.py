from django.urls import reverse


def test_a_moment_edited_after_the_preview_is_previewed_again(crm, boss):
    memory, url = crm.admit("The gate is red."), reverse("rollback", args=["crm"])
    previewed = boss.post(url, {"since": "2999-01-01T00:00"}).context["since"].isoformat()
    again = boss.post(url, {"since": "2020-01-01T00:00", "confirm": previewed, "suspend": "on"})
    assert (again.context["plan"].withdrawn, crm.status(memory)) == ([memory], "active")


def test_the_moment_is_in_the_readers_zone(crm, boss):
    boss.cookies["memdocket_zone"] = "Asia/Tokyo"
    shown = boss.post(reverse("rollback", args=["crm"]), {"since": "2030-01-01T09:00"}).context
    assert shown["since"].isoformat() == "2030-01-01T09:00:00+09:00"


def test_the_preview_lists_votes_and_confirming_takes_them_back(crm, chat, boss):
    memory, url = crm.admit("The gate is red."), reverse("rollback", args=["chat"])
    chat.post(f"/memories/{memory}/feedback", action="unimportant").raise_for_status()
    form = {"since": "2020-01-01T00:00", "suspend": "on"}
    preview = boss.post(url, form)
    assert preview.text.index("to be taken back") < preview.text.index("The gate is red.")
    done = boss.post(url, form | {"confirm": preview.context["since"].isoformat()}, follow=True)
    assert "1 reverted" in done.text
    assert (crm.get(f"/memories/{memory}").json()["importance"], chat.get("/memories").status_code) == (
        0.5,
        403,
    )
