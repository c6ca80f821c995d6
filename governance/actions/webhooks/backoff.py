"""How long to wait after a failed attempt, and when to give up."""

import random
from datetime import timedelta

# The example schedule of Standard Webhooks: ten attempts, over a little more than three days.
RETRIES = (
    timedelta(seconds=5),
    *(timedelta(minutes=each) for each in (5, 30)),
    *(timedelta(hours=each) for each in (2, 5, 10, 14, 20, 24)),
)
# A receiver that is down is tried too seldom for each message of a backlog to use up its attempts.
LONGEST_WAIT = timedelta(days=4)
_JITTER = 0.1
_FIRST_PAUSE, _LONGEST_PAUSE = timedelta(seconds=5), timedelta(minutes=1)
_LONGEST_ASKED = timedelta(days=1)


def of_message(attempts: int) -> timedelta | None:
    """Until its next attempt. None if that was its last."""
    if attempts > len(RETRIES):
        return None
    return RETRIES[attempts - 1] * (1 + _JITTER * random.random())  # noqa: S311


def of_receiver(failures: int, *, overloaded: bool, asked: timedelta | None) -> timedelta | None:
    """Until it is sent anything again. None where the fault may lie in the one message."""
    if asked is None and not overloaded:
        return None
    pause: timedelta = min(_FIRST_PAUSE * 2 ** min(failures - 1, 10), _LONGEST_PAUSE)
    return max(pause, min(asked or pause, _LONGEST_ASKED))
