"""Text that a person should see before it is remembered: orders to a model, and credentials."""

from governance.rules.tripwires.injection import find_injection
from governance.rules.tripwires.patterns import Match
from governance.rules.tripwires.secrets import find_secret

__all__ = ["Match", "find_injection", "find_secret"]
