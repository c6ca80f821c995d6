"""The grounding gate: does the evidence say what the claim says? When unsure, it refuses."""

from governance.rules.grounding.faults import Fault
from governance.rules.grounding.gate import Verdict, judge

__all__ = ["Fault", "Verdict", "judge"]
