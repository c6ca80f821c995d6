from playwright.sync_api import expect

from tests.browser.checks import overflows, serious_findings


def look_at(page):
    assert serious_findings(page) == []
    assert not overflows(page)


def test_a_suggestion_is_adopted_proves_wrong_stops_and_is_reopened(signed_in, world, chat, reviewer):
    users = iter(range(100))

    def update():
        scope = f"user-{next(users)}"
        chat.admit("Has 2 children", scope=scope)
        return chat.write("Has 3 children", scope=scope)

    for choice in ["new"] * 19 + ["old"]:
        reviewer.decide(update()["review"], choice).raise_for_status()
    world.set_policy(spot_check_rate=1)
    page = signed_in("admin")
    page.goto("/rules/")
    page.get_by_role("link", name="When a write from chat").click()
    expect(page.get_by_label("Backtest")).to_contain_text("it matches 20, and 19 agree")
    look_at(page)
    page.get_by_role("button", name="Adopt the rule").click()
    expect(page.get_by_role("button", name="Retire the rule")).to_be_visible()
    assert [update()["outcome"] for _ in range(5)] == ["admitted"] * 5

    page.goto("/spot-checks/")
    with page.expect_navigation():
        page.keyboard.press("g")
    look_at(page)
    page.keyboard.type("rThey say so, only now.")
    page.keyboard.press("Escape")
    for key in "yobw":
        with page.expect_navigation():
            page.keyboard.press(key)
    assert [each["reason"] for each in reviewer.items("/spot-checks", status="right")] == [
        "They say so, only now."
    ]
    assert [each["decision"]["choice"] for each in reviewer.items("/reviews", status="decided")][-2:] == [
        "old",
        "both",
    ]
    expect(page.locator("#toasts")).to_contain_text("has stopped itself")
    page.reload()
    page.go_back()
    page.goto("/spot-checks/")
    expect(page.locator("svg.chart")).to_contain_text("Rules: 75.0% (30.1% to 95.4%), 3 wrong of 4")
    look_at(page)

    page.goto("/rules/")
    page.get_by_role("link", name="See what it settled").click()
    page.get_by_role("button", name="Reopen what it settled").click()
    expect(page.locator("#toasts")).to_contain_text("Sent to the queue: 1.")
    look_at(page)
    page.goto("/rules/new/")
    page.get_by_label("It contradicts a memory").check()
    page.get_by_role("button", name="Try it on past reviews").click()
    expect(page.get_by_label("Backtest")).to_be_visible()
    look_at(page)


def test_a_reason_outlasts_a_colleagues_answer(signed_in, world, chat, admin, reviewer):
    world.set_policy(spot_check_rate=1)
    admin.post("/policy/rules", source="chat", reasons=["contradiction"], choice="new").raise_for_status()
    for text in ("Has 2 children", "Has 3 children"):
        chat.admit(text, scope="user-7")
    [check], page = reviewer.items("/spot-checks"), signed_in()
    page.goto(f"/spot-checks/{check['id']}/")
    page.get_by_label("Reason").fill("One is a nephew.")
    reviewer.post(f"/spot-checks/{check['id']}/answer", answer="right").raise_for_status()
    page.reload()
    expect(page.get_by_label("Your reason")).to_be_visible()
    expect(page.get_by_label("Your reason")).to_have_value("One is a nephew.")
