"""The grounding gate's rules: they prove a claim from its evidence, refute it, or leave it unproven."""

from governance.rules.grounding.gate import GateResult, judge

__all__ = ["GateResult", "judge"]
