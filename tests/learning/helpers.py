"""An agent that writes in its own words, with one scope for each user and no key."""

import itertools

from governance.queries.verify.installation import verify_tenant

OLD, NEW = "Lives in Austin", "Moved to Denver last month"


class Scene:
    def __init__(self, world, judge, chat, reviewer, admin):
        self.world, self.chat, self.reviewer, self.admin = world, chat, reviewer, admin
        self._users = itertools.count()
        judge.outdates = lambda old, new: (
            old != new and all(e.startswith(("Lives", "Moved")) for e in (old, new))
        )

    def update(self, text=NEW, first=None, old=OLD, **fields):
        """The verdict on a new user's update, with `scope` and the id of the `old` memory."""
        scope = f"user-{next(self._users)}"
        before = (first or self.chat).admit(old, scope=scope)
        return self.chat.write(text, scope=scope, **fields) | {"scope": scope, "old": before}

    def decide(self, count, choice="new", **fields):
        reviews = [self.update(**fields)["review"] for _ in range(count)]
        for review in reviews:
            self.reviewer.decide(review, choice).raise_for_status()
        return reviews

    def rule(self, choice="new", **terms):
        terms = {"source": "chat", "reasons": ["contradiction"], "choice": choice} | terms
        return self.admin.post("/policy/rules", **terms).raise_for_status().json()["id"]

    def about(self, rule):
        return self.admin.get(f"/policy/rules/{rule}").raise_for_status().json()

    def suggestions(self):
        return self.admin.items("/policy/suggestions")

    def active(self, scope):
        return sorted(each["text"] for each in self.chat.items("/memories", scope=scope))

    def check(self, answer, **fields):
        """Answers the newest open spot check."""
        uid = self.reviewer.items("/spot-checks")[0]["id"]
        return (
            self.reviewer.post(f"/spot-checks/{uid}/answer", answer=answer, **fields)
            .raise_for_status()
            .json()
        )

    def verify(self):
        verify_tenant(self.world.operator.tenant, deep=True)
