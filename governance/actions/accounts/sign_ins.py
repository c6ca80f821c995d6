"""Starting and ending sessions. They are working state, so only ending another person's leaves an event."""

from datetime import datetime

from django.contrib.auth.models import User
from django.utils import timezone

from governance.models import SignIn
from governance.queries import accounts
from governance.storage import transactions

AT_ONCE = 10


def start(user: User, *, with_factor: bool, proved_at: datetime | None, address: str) -> SignIn:
    now, live = timezone.now(), accounts.live_sign_ins()
    with transactions.writing():
        SignIn.objects.exclude(id__in=live.values("id")).delete()
        user.sign_ins.exclude(id__in=[each.id for each in live.filter(user=user)[: AT_ONCE - 1]]).delete()
        return user.sign_ins.create(
            started_at=now,
            proved_at=min(proved_at or now, now),
            with_factor=with_factor,
            address=address[:45],
        )


def end(uid: str) -> None:
    with transactions.writing():
        SignIn.objects.filter(uid=uid).delete()


def end_others(sign_in: SignIn) -> None:
    with transactions.writing():
        SignIn.objects.filter(user_id=sign_in.user_id).exclude(id=sign_in.id).delete()
