"""The one write pipeline: a list of writes in, a list of results out."""

from governance.actions.write.entry import write
from governance.actions.write.result import Outcome, Result
from governance.actions.write.schema import ImportedRow, Write

__all__ = ["ImportedRow", "Outcome", "Result", "Write", "write"]
