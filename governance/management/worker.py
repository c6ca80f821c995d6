"""The background worker. Any number may run: each chore is safe to repeat."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from django.core.management import call_command
from django.db import close_old_connections

from governance.actions import backup, checkpoint, clock_steps, erase, maintenance, once, reads
from governance.actions.judging import backlog
from governance.actions.privacy import reminders, retention
from governance.actions.reviews import lag
from governance.actions.webhooks import deliver
from governance.errors import Problem
from governance.queries import actors

logger = logging.getLogger(__name__)
_TICK_SECONDS = 1.0
_VECTOR_SECONDS = 3.0


@dataclass(frozen=True)
class Chore:
    name: str
    every_seconds: float
    do: Callable[[], object]


def deliveries() -> list[Chore]:
    return [Chore("webhooks", 1, deliver.deliver_due)]


def erasures() -> list[Chore]:
    return [
        Chore("erasures", 2, erase.finish_under_way),
        Chore("certificates", 10, erase.finish_interrupted),
        Chore("key partitions", 60, maintenance.divide_keys),
    ]


def chores() -> list[Chore]:
    found = [
        Chore("clock", 1, clock_steps.settle),
        Chore("key backup", 10, backup.update_keys),
    ]
    for tenant in actors.all_tenants():
        actor = actors.system(tenant)
        found += [
            Chore(f"expiries of {tenant.name}", 5, partial(maintenance.record_expiries, actor=actor)),
            Chore(f"overdue reviews of {tenant.name}", 60, partial(maintenance.mark_overdue, actor=actor)),
            Chore(f"lag of {tenant.name}", 10, partial(lag.announce, actor=actor)),
            Chore(f"declined requests of {tenant.name}", 3600, partial(erase.expire_declined, actor=actor)),
            Chore(f"due erasures of {tenant.name}", 10, partial(reminders.remind, actor=actor)),
            Chore(f"checkpoint of {tenant.name}", 10, partial(checkpoint.sign_checkpoint, actor=actor)),
            Chore(f"old reads of {tenant.name}", 60, partial(reads.prune, actor=actor)),
            Chore(f"event spans of {tenant.name}", 5, partial(maintenance.sum_up_events, actor=actor)),
            Chore(f"vectors of {tenant.name}", 1, partial(backlog.work_off, tenant.id, _VECTOR_SECONDS)),
        ]
        if days := actor.policy.settings.retention_days:  # named by its period, so a new one counts at once
            name, every = f"retention of {tenant.name} ({days:g} days)", retention.seconds_between_runs(days)
            found.append(Chore(name, every, partial(retention.enforce, actor=actor)))
    return [
        *found,
        Chore("sweep", 600, maintenance.sweep),
        Chore("sent forms", 60, once.sweep),
        Chore("sessions", 3600, partial(call_command, "clearsessions")),
    ]


def run(parent: int | None = None) -> None:
    """Until SIGTERM or SIGINT, or until the process `parent` is gone."""
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    # On threads of their own, so that neither a slow receiver nor a large erasure holds up the rest.
    for listed in (deliveries, erasures):
        threading.Thread(target=_repeat, args=(listed, stop, parent), daemon=True).start()
    _repeat(chores, stop, parent)


def _repeat(listed: Callable[[], list[Chore]], stop: threading.Event, parent: int | None) -> None:
    due: dict[str, float] = {}
    failing: dict[str, object] = {}

    def do_what_is_due() -> None:
        for chore in listed():
            if not stop.is_set() and time.monotonic() >= due.get(chore.name, 0):
                _attempt(chore.name, chore.do, failing)
                due[chore.name] = time.monotonic() + chore.every_seconds

    while not stop.wait(_TICK_SECONDS) and parent in (None, os.getppid()):
        _attempt("listing tenants", do_what_is_due, failing)


def _attempt(name: str, do: Callable[[], object], failing: dict[str, object]) -> None:
    """One tenant's trouble, or a database that is down for a while, must not end the worker.

    A failure is logged when it begins and when it ends, or an outage would fill the log.
    """
    try:
        do()
    except Exception as error:
        code, cause = (error.code, error.__cause__) if isinstance(error, Problem) else ("failed", error)
        if failing.get(name) != (failure := (code, type(cause))):
            logger.error("%s: %s", name, code, exc_info=cause)
        failing[name] = failure
    else:
        if failing.pop(name, None):
            logger.warning("%s: works again", name)
    finally:
        close_old_connections()
