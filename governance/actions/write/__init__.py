"""The one write pipeline: a list of writes in, a list of results out."""

from governance.actions.write.entry import write
from governance.actions.write.request import Seed, Write
from governance.actions.write.result import Outcome, Result

__all__ = ["Outcome", "Result", "Seed", "Write", "write"]
