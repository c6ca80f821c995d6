"""Scenes are gathered with their moments and then played in order, so the ledger runs forward."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime, timedelta
from typing import Any

from governance import clock
from governance.actions import checkpoint, maintenance, tokens
from governance.actions.reviews import comment, decide
from governance.actions.write import Result, write
from governance.models import Choice, Role, Tenant
from governance.queries import actors, reviews
from governance.queries.actors import Actor

DAYS = 28
Scene = Callable[[], object]


class Stage:
    tenant: Tenant

    def __init__(self) -> None:
        self.now = clock.now()
        self.agents: dict[str, Actor] = {}
        self._scenes: list[tuple[datetime, Scene]] = []

    def at_start(self) -> AbstractContextManager[None]:
        return clock.at(self.now - timedelta(days=DAYS, hours=1))

    def scene(self, days_ago: float, scene: Scene) -> None:
        self._scenes.append((self.now - timedelta(days=days_ago), scene))

    def play(self) -> None:
        for moment, scene in sorted(self._scenes, key=lambda each: each[0]):
            with clock.at(moment):
                scene()
        worker = actors.system(self.tenant)
        maintenance.record_expiries(actor=worker)
        maintenance.mark_overdue(actor=worker)
        checkpoint.sign_checkpoint(actor=worker)

    # The people have no accounts, and the tokens' secrets are dropped: the demo opens no way in.
    @property
    def admin(self) -> Actor:
        return Actor(self.tenant, "demo-admin", Role.ADMIN, is_person=True)

    @property
    def reviewer(self) -> Actor:
        return Actor(self.tenant, "demo-reviewer", Role.REVIEWER, is_person=True)

    def enrol(self, days_ago: float, source: str, *groups: str) -> None:
        def scene() -> None:
            token, _ = tokens.create(source, groups=groups, actor=self.admin)
            self.agents[source] = Actor(self.tenant, source, Role.AGENT, token.source, groups, token)

        self.scene(days_ago, scene)

    def writes(self, days_ago: float, source: str, writes: list[dict[str, Any]]) -> list[Result]:
        """The list that comes back fills when the scene is played."""
        results: list[Result] = []
        writes = [{"shared": "scope" not in each} | each for each in writes]
        self.scene(days_ago, lambda: results.extend(write(writes, actor=self.agents[source])))
        return results

    def write(self, days_ago: float, source: str, text: str, **fields: Any) -> list[Result]:
        return self.writes(days_ago, source, [{"text": text, **fields}])

    def decide(
        self, days_ago: float, held: list[Result], choice: str, reason: str = "", text: str | None = None
    ) -> None:
        def scene() -> None:
            for review in (result.review for result in held if result.review):
                version = reviews.find(review.uid, actor=self.reviewer).version
                decision = decide.Decision(choice=Choice(choice), version=version, reason=reason, text=text)
                decide.decide(review.uid, decision, actor=self.reviewer)

        self.scene(days_ago, scene)

    def discuss(self, days_ago: float, held: list[Result], text: str) -> None:
        def scene() -> None:
            for review in (result.review for result in held if result.review):
                comment.comment(review.uid, text, actor=self.reviewer)

        self.scene(days_ago, scene)

    def upon(
        self, days_ago: float, written: list[Result], action: Callable[..., object], *details: str
    ) -> None:
        """The reviewer's action on each memory that was written."""

        def scene() -> None:
            for memory in (result.memory for result in written if result.memory):
                action(memory.uid, *details, actor=self.reviewer)

        self.scene(days_ago, scene)
