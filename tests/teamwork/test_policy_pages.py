import pytest
from django.urls import reverse

from tests.review.oversight.test_settings import as_shown


@pytest.fixture
def boss(console):
    return console("admin")


def test_each_policy_form_can_be_tried_and_saves_nothing(world, held, boss):
    before, link = world.operator.policy.model_dump(), reverse("memory", args=[held["memory"]["id"]])
    for url in (reverse("settings"), reverse("source-policy", args=["chat"]), reverse("overrides")):
        edits = {"conflict": "overwrite", "key_prefix": "dr", "try": "1"}
        page = boss.post(url, as_shown(boss.get(url)) | edits).text
        assert link in page
        assert '<option value="overwrite" selected>' in page
    assert world.operator.policy.model_dump() == before


def test_a_sources_override_can_be_removed(world, crm, chat, boss):
    world.set_policy(source="crm", conflict="trust")
    remove = reverse("source-policy-remove", args=["crm"])
    assert remove in boss.get(reverse("overrides")).text
    boss.post(remove)
    assert list(world.operator.policy.sources) == ["chat"]


@pytest.mark.parametrize(
    ("conflict", "said"),
    [
        ("overwrite", "It would supersede</strong>"),
        ("keep_both", "This would stay active:"),
        ("manual", "This would stay active until a reviewer decides:"),
    ],
)
def test_a_tried_write_says_what_becomes_of_the_old_memory(world, crm, desk, conflict, said):
    crm.admit("tea", key="drink")
    world.set_policy(conflict=conflict)
    page = desk.post(reverse("try-write"), {"source": "crm", "key": "drink", "text": "coffee"}).text
    assert said in page
    assert page.count("It would supersede") + page.count("This would stay") == 1
