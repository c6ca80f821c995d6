"""Scopes under a path are found in the index, however many others there are."""

from governance.queries import scopes


def test_a_prefix_with_a_slash_tries_no_other_scope(crm, monkeypatch):
    names = ["users/ana", "users/ana/notes", "users/ana/notes/2026", "users/anabel/notes", "Users/ana/x"]
    others = [f"users/other{n}/notes" for n in range(20)]
    crm.write_all([{"text": "Prefers dark mode", "scope": name} for name in names + others])
    monkeypatch.setattr(scopes, "SCANNED", 4)
    monkeypatch.setattr(scopes, "_AT_ONCE", 4)
    assert crm.get("/scopes", prefix="users/ana/").json() == {"items": names[1:3], "next": None}
    assert crm.get("/scopes", prefix="users/ana/notes/20").json() == {"items": names[2:3], "next": None}
