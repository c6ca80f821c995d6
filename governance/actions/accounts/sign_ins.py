"""Starting and ending sessions. They are working state, so only ending another person's leaves an event."""

from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from governance.models import SignIn
from governance.queries import accounts
from governance.storage import transactions

AT_ONCE = 10
ASK_EVERY = timedelta(minutes=5)


def start(
    user: User, *, with_factor: bool, proved_at: datetime | None, address: str, grant: str | None = None
) -> SignIn:
    """`grant` is None for a local account, and empty if the provider gave no refresh token."""
    now, live = timezone.now(), accounts.live_sign_ins()
    with transactions.writing():
        SignIn.objects.exclude(id__in=live.values("id")).delete()
        user.sign_ins.exclude(id__in=[each.id for each in live.filter(user=user)[: AT_ONCE - 1]]).delete()
        return user.sign_ins.create(
            started_at=now,
            proved_at=min(proved_at or now, now),
            with_factor=with_factor,
            address=address[:45],
            vouched_at=None if grant is None else now,
            asked_at=now if grant else None,
            sealed_grant=grant or "",
        )


def take_turn_to_ask(sign_in: SignIn) -> bool:
    """True for one request in a while. A provider may take a refresh token used twice for a stolen one."""
    now = timezone.now()
    if not sign_in.asked_at or abs(now - sign_in.asked_at) < ASK_EVERY:
        return False
    with transactions.writing():
        return bool(SignIn.objects.filter(id=sign_in.id, asked_at=sign_in.asked_at).update(asked_at=now))


def note_vouched(sign_in: SignIn, grant: str) -> None:
    with transactions.writing():
        SignIn.objects.filter(id=sign_in.id).update(vouched_at=timezone.now(), sealed_grant=grant)


def end(uid: str) -> None:
    with transactions.writing():
        SignIn.objects.filter(uid=uid).delete()


def end_others(sign_in: SignIn) -> None:
    with transactions.writing():
        SignIn.objects.filter(user_id=sign_in.user_id).exclude(id=sign_in.id).delete()
