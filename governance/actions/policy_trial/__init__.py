"""Trying a policy on history. The real pipeline judges the recorded writes again, as dry runs, in order."""

from governance.actions.policy_trial.replay import Proposed, try_policy
from governance.actions.policy_trial.report import Trial

__all__ = ["Proposed", "Trial", "try_policy"]
