"""Assistants that write in their own words, a scope for each rider: a suggestion, a rule and its checks."""

from collections.abc import Iterable

from governance.actions import policy
from governance.actions.learning import rules, spot_checks
from governance.actions.write import Result
from governance.demo.stage import DAYS, Stage
from governance.models import CheckAnswer
from governance.queries.learning import verdicts
from governance.rules.learning import FEWEST_DECISIONS

_UPDATES = (
    ("Owns 2 bicycles", "Owns 3 bicycles"),
    ("Likes steel frames", "Does not like steel frames"),
    ("Is a member of the cycling club", "Is not a member of the cycling club"),
    ("Has 2 children", "Has 3 children"),
)


def script(stage: Stage) -> None:
    for source in ("shop-assistant", "route-planner"):
        stage.enrol(DAYS, source)
    for week, days_ago in enumerate((20, 13, 6)):
        held = _updates(stage, days_ago, "shop-assistant", range(week, FEWEST_DECISIONS + 1, 3))
        stage.decide(days_ago - 0.1, held, "new", "The rider said so.")
    _rule(stage)


def _updates(stage: Stage, days_ago: float, source: str, riders: Iterable[int]) -> list[Result]:
    said = {f"rider-{n + 100}": _UPDATES[n % len(_UPDATES)] for n in riders}
    stage.writes(days_ago + 5, source, [{"text": old, "scope": scope} for scope, (old, _) in said.items()])
    return stage.writes(days_ago, source, [{"text": new, "scope": scope} for scope, (_, new) in said.items()])


def _rule(stage: Stage) -> None:
    """Every verdict of its first day is checked."""
    rule = rules.NewRule(source="route-planner", reasons=["contradiction"], against="own", choice="new")
    usual = {"spot_check_rate": 0.05}
    stage.scene(4.2, lambda: rules.add(rule, actor=stage.admin))
    stage.scene(4.1, lambda: policy.set_policy({"spot_check_rate": 1}, actor=stage.admin))
    _updates(stage, 3.9, "route-planner", range(40, 48))
    stage.scene(3.1, lambda: policy.set_policy(usual, actor=stage.admin))

    def check() -> None:
        for each in verdicts.checks(actor=stage.reviewer, limit=5).items:
            right = spot_checks.Answer(answer=CheckAnswer.RIGHT)
            spot_checks.answer(each.verdict.uid, right, actor=stage.reviewer)

    stage.scene(3.0, check)
