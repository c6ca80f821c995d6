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
