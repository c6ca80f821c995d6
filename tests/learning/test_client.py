from governance import clock
from governance.clients import Client


def test_the_client_goes_from_a_suggestion_to_a_reopened_verdict(scene, world, server):
    world.set_policy(spot_check_rate=1)
    scene.decide(20)
    with Client(server.url, scene.admin.token) as admin:
        [suggestion] = admin.suggestions()
        assert admin.backtest("chat", ["contradiction"], "old", against="own").agreed == 0
        rule = admin.adopt_suggestion(suggestion.id)
        scene.update()
        [check], [verdict] = admin.spot_checks(), admin.rule_verdicts(rule.id)
        assert check == verdict == admin.spot_check(check.id)
        assert admin.answer_spot_check(check.id, "right").answer == "right"
        assert admin.error_rates()["rule"] == admin.rule(rule.id).checks
        assert [admin.retire_rule(rule.id, "Too wide.")] == list(admin.rules("retired"))
        assert admin.reopen_rule(rule.id, since=clock.now()).reopened == 0
