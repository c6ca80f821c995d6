import re

from tests.learning.helpers import NEW, OLD
from tests.support.counting import statements


def test_only_admins_change_rules_and_only_deciders_answer(scene, world, console):
    world.set_policy(spot_check_rate=1)
    rule = scene.rule()
    scene.update()
    [check] = scene.reviewer.items("/spot-checks")
    desk, auditor = console("reviewer"), console("auditor")
    for path in ("/rules/", f"/rules/{rule}/", "/spot-checks/", f"/spot-checks/{check['id']}/"):
        assert desk.get(path).status_code == auditor.get(path).status_code == 200
    assert desk.post(f"/rules/{rule}/", {"step": "retire"}).status_code == 403
    assert desk.post("/rules/new/").status_code == desk.post(f"/rules/suggestions/{rule}/").status_code == 403
    assert auditor.post(f"/spot-checks/{check['id']}/", {"answer": "right"}).status_code == 403


def test_a_second_checker_hears_who_came_first_and_keeps_what_they_typed(scene, world, desk):
    world.set_policy(spot_check_rate=1)
    scene.rule()
    scope = scene.update()["scope"]
    path = f"/spot-checks/{scene.check('right')['id']}/"
    late = desk.post(path, {"answer": "wrong:old", "reason": "<b>They stayed</b>"})
    assert late.status_code == 422
    assert "desk has already found this verdict right" in late.text
    assert "&lt;b&gt;They stayed" in late.text
    assert scene.active(scope) == [NEW]


def test_a_suggestion_that_is_adopted_leads_to_its_rule(scene, console):
    scene.decide(20)
    path, first, second = (
        f"/rules/suggestions/{scene.suggestions()[0]['id']}/",
        console("admin"),
        console("admin"),
    )
    rule = first.post(path).url
    assert first.get(path).url == second.post(path).url == rule
    assert f"{first.user.username} has adopted this suggestion" in second.get(rule).text
    assert len(scene.admin.items("/policy/rules")) == 1


def test_a_rule_written_by_hand_is_tried_then_saved_once(scene, console):
    [review] = scene.decide(1, "old", category="<i>home</i>")
    admin = console("admin")
    form = {
        "source": "chat",
        "reasons": "contradiction",
        "against": "any",
        "choice": "new",
        "value": "<i>home</i>",
    }
    assert admin.post("/rules/new/", form).status_code == 422
    tried = admin.post("/rules/new/", form | {"label": "category", "step": "test"})
    assert review in tried.text
    assert OLD in tried.text
    assert "<i>home" not in tried.text
    assert scene.admin.items("/policy/rules") == []
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', tried.text)[1]
    saving = form | {"label": "category", "step": "save", "csrfmiddlewaretoken": token}
    assert admin.post("/rules/new/", saving).url == admin.post("/rules/new/", saving)["Location"]
    assert len(scene.admin.items("/policy/rules")) == 1


def test_pages_make_as_many_queries_for_many_rows_as_for_few(scene, world, desk):
    world.set_policy(spot_check_rate=1)
    rule, counts = scene.rule(category="home"), []
    for _ in range(2):
        scene.decide(2)
        for _ in range(2):
            scene.update(category="home")
        desk.get("/rules/")
        with statements() as made:
            for path in ("/rules/", f"/rules/{rule}/", "/spot-checks/"):
                assert desk.get(path).status_code == 200
        counts.append(len(made))
    assert counts[0] == counts[1]


def test_the_overview_says_that_a_rule_has_stopped(scene, world, desk):
    world.set_policy(spot_check_rate=1)
    scene.rule()
    for said in (False, False, True):
        scene.update()
        scene.check("wrong")
        assert ("A rule stopped itself" in desk.get("/").text) == said
