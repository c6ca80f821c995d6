import json
from pathlib import Path

import pytest

from governance.rules import grounding

CASES = Path(__file__).parent.parent / "cases" / "grounding.jsonl"


@pytest.mark.parametrize(
    "case", list(map(json.loads, CASES.read_text("utf-8").splitlines())), ids=lambda case: case["kind"]
)
def test_case(case):
    verdict = grounding.judge(case["claim"], case["evidence"], case.get("speaker"))
    assert (verdict.grounding is not None) == case["admit"]
    assert bool(verdict.faults) != case["admit"]
