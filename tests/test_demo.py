import pytest

from governance import demo
from governance.models import TRIPWIRES, Event, EventType, LegalHold
from governance.queries import actors, erasures, events, ledger, overview, reviews, tripwires
from governance.queries.learning import rules, suggestions, verdicts
from governance.queries.tallies import Period


@pytest.fixture(scope="module")
def admin(installed):
    demo.fill()
    return actors.operator(demo.TENANT)


def test_every_page_has_something(admin):
    figures = overview.of(Period.last(30), actor=admin)
    assert all(map(sum, figures.outcomes.values()))
    assert len([count for count in figures.statuses.values() if count]) == 8
    assert [each.kind for each in tripwires.records(Period.last(30), actor=admin) if each.hits] == list(
        TRIPWIRES
    )
    waiting = {finding.code for case in reviews.listed(actor=admin).items for finding in case.findings}
    assert waiting >= {"key_conflict", "contradiction", "burst", "injection", "secret"}
    assert [each.status for each in erasures.listed(actor=admin).items] == ["requested", "certified"]


def test_it_shows_learning_teamwork_and_a_legal_hold(admin):
    assert [each.terms.source for each in suggestions.listed(actor=admin)] == ["shop-assistant"]
    [(_, settled, checks)] = rules.records(rules.listed(actor=admin).items)
    assert (settled, checks.checked) == (8, 5)
    assert verdicts.open_count(actor=admin) >= 3
    [comment] = Event.objects.filter(tenant=admin.tenant, type=EventType.REVIEW_COMMENTED)
    assert comment.review.status == "open"
    assert LegalHold.objects.filter(tenant=admin.tenant).count() == 1


def test_its_rollback_brings_something_back(admin):
    returns = events.listed(events.EventFilter(key="shipping/returns"), actor=admin).items
    assert [event.type for event in returns][-2:] == ["rolled_back", "restored"]


def test_its_history_runs_forward_and_verifies(admin):
    moments = list(Event.objects.filter(tenant=admin.tenant).order_by("id").values_list("at", flat=True))
    assert moments == sorted(moments)
    [certified] = erasures.certified(actor=admin).items
    assert all(check["passed"] for check in erasures.verify_live(certified, actor=admin))


def test_filling_again_changes_nothing(admin):
    size = ledger.head(actor=admin).size
    demo.fill()
    assert ledger.head(actor=admin).size == size
