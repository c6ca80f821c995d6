"""When the clock is set back, what had expired stays expired.

A memory counts as expired from its moment on, and the worker records that a little later. So the first
process of a host to notice a step records all that had lapsed by the old time, before it answers anyone.
Tokens also lose the time of the step, so that none lasts longer than it was made to.
"""

from datetime import timedelta

from governance import clock, home
from governance.actions import maintenance, tokens
from governance.queries import actors

_NOTICEABLE_SECONDS = 1.0

_last = clock.reading()


def settle() -> None:
    global _last
    last, reading = _last, clock.reading()
    if (step := reading.set_back_since(last)) > _NOTICEABLE_SECONDS:
        with home.lock("clock"):
            # Only once: what has been written since then goes by the new time.
            if not _is_settled(since=last):
                with clock.at(clock.now() + timedelta(seconds=step)):
                    for tenant in actors.all_tenants():
                        maintenance.record_expiries(actor=actors.system(tenant))
                for tenant in actors.all_tenants():
                    tokens.note_clock_step(step, actor=actors.system(tenant))
                home.write_private(home.folder() / "clock.settled", repr(clock.reading().uptime))
    _last = reading


def _is_settled(since: clock.Reading) -> bool:
    try:
        settled_at = float((home.folder() / "clock.settled").read_text())
    except FileNotFoundError:
        return False
    return since.uptime < settled_at <= clock.reading().uptime
