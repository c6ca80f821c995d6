import pytest

from tests.support.counting import statements


@pytest.mark.usefixtures("rules_alone")
def test_ids_tell_outsiders_nothing(scene, world, new_world, chat):
    world.set_policy(spot_check_rate=1)
    scene.decide(20, old="Has 2 cats", text="Has 3 cats", category="pets")
    rule = scene.rule(category="home")
    scene.update("Has 3 cats", old="Has 2 cats", category="home")
    [suggestion], [check] = scene.suggestions(), scene.admin.items("/spot-checks")
    calls = [
        ("POST", "/policy/suggestions/{}/adopt", suggestion["id"], None),
        ("GET", "/policy/rules/{}", rule, None),
        ("GET", "/policy/rules/{}/verdicts", rule, None),
        ("POST", "/policy/rules/{}/retire", rule, {}),
        ("POST", "/policy/rules/{}/reopen", rule, {}),
        ("GET", "/spot-checks/{}", check["id"], None),
        ("POST", "/spot-checks/{}/answer", check["id"], {"answer": "right"}),
    ]
    outsiders = ((chat, 403), (new_world().client("ops", "admin"), 404))
    for method, path, uid, body in calls:
        for outsider, status in outsiders:
            real, unknown = (
                outsider.http.request(method, path.format(e), json=body) for e in (uid, "0" * 16)
            )
            assert (real.status_code, real.text) == (status, unknown.text)
        assert scene.admin.http.request(method, path.format(uid), json=body).status_code == 200


def test_a_plain_write_reads_no_rule_and_a_draw_costs_no_statement(scene, chat, chance):
    scene.rule()
    scene.update()
    with statements() as plain:
        chat.admit("Likes rye", scope="u")
    assert not [each for each in plain if "governance_rule" in each or "automaticverdict" in each]
    counts = []
    for chance.number in (0.9, 0.0):
        with statements() as made:
            scene.update()
        counts.append(len([each for each in made if "keyring" not in each]))
    assert counts[0] == counts[1]
    assert len(scene.admin.items("/spot-checks")) == 1
