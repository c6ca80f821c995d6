"""What agents write, put to the real models behind a real server."""

import json
import re
import subprocess
import sys
from pathlib import Path
from statistics import mean

import pytest

from governance.judges import choice
from tests.support.api import codes

ROOT = Path(__file__).parents[2]
JUDGE = choice.PINNED[choice.NLI_MODEL].source
TRIED = {"dry_run": True, "scope": "empty"}
DIARY = [f"Read a book about {topic}." for topic in ("bees", "Rome", "chess", "jazz", "bread", "tides")]
BEFORE_THE_MOVE = ["Has a sister in Denver", "Visited Denver in 2019", "Asked about neighbourhoods in Denver"]


def cases(name):
    return [json.loads(line) for line in (ROOT / "tests/cases" / name).read_text("utf-8").splitlines()]


def admits(agent, rows):
    writes = [{"text": r["claim"], "evidence": r["evidence"], "speaker": r.get("speaker")} for r in rows]
    return [each["outcome"] == "admitted" for each in agent.write_all([w | TRIED for w in writes])]


def holds(agent, rows, prefix):
    for turn in ("old", "new"):
        results = agent.write_all([{"text": r[turn], "scope": f"{prefix}-{n}"} for n, r in enumerate(rows)])
    return [each["outcome"] == "quarantined" for each in results]


def test_the_readmes_example_prints_what_it_promises(served, agent):
    [example] = re.findall(r"^```python\n(.*?)^```", (ROOT / "README.md").read_text("utf-8"), re.M | re.S)
    environment = served.environment | {"MEMDOCKET_URL": served.url, "MEMDOCKET_TOKEN": agent.token}
    printed = subprocess.check_output([sys.executable, "-c", example], env=environment, text=True)
    assert printed.splitlines() == re.findall(r"^# (.+)", example, re.M)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Lives in Austin", "Moved to Denver last month"),
        ("I never cook.", "I make dinner every night."),
        ("Noor Sato works at Fernlow.", "Noor Sato left Fernlow and joined Quillon."),
        ("Lives in Austin", " ".join([*DIARY, "Moved to Denver last month.", *DIARY[::-1]])),
        ("Lives in Austin", "Asked for a sourdough recipe and mentioned having moved to Denver"),
    ],
    ids=["moved", "no shared words", "named", "inside a long text", "in passing"],
)
def test_an_update_is_held_however_old_the_memory(agent, request, old, new):
    scope = request.node.name
    outdated = agent.admit(old, scope=scope)
    agent.write_all([{"text": text, "scope": scope} for text in DIARY + BEFORE_THE_MOVE])
    result = agent.write(new, scope=scope)
    assert (codes(result), [each["id"] for each in result["current"]]) == (
        ["model_contradiction"],
        [outdated],
    )
    assert result["reasons"][0]["model"] == JUDGE


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Allergic to peanuts", "Allergic to shellfish"),
        ("Went to Kyoto in April", "Went to Lisbon in September"),
        ("Noor Sato lives in Porto.", "Omar Haddad lives in Bern."),
        ("Keeps a diary. " * 600, "Writes every day. 她每天写日记。"),
    ],
    ids=["allergy", "trip", "someone else", "long"],
)
def test_what_adds_up_is_left_alone(agent, request, old, new):
    agent.admit(old, scope=request.node.name)
    agent.admit(new, scope=request.node.name)


def test_a_clear_update_replaces_the_sources_own_memory_if_policy_says_so(served):
    owner = served.client("notes")
    served.run("policy", "--source", "notes", "contradictions=own")
    old = owner.admit("Lives in Austin", scope="own")
    assert owner.write("Moved to Denver last month", scope="own")["memory"]["supersedes"] == [old]


BOUGHT = "I picked up a second-hand hatchback from the dealer."


@pytest.mark.parametrize(
    ("claim", "evidence", "admitted"),
    [
        ("Maria bought a used car.", BOUGHT, True),
        ("Maria bought a used car.", " ".join([*DIARY * 20, BOUGHT, *DIARY * 20]), True),
        ("Maria bought a used car.", "I baked a lemon cake.", False),
        ("Maria bought a used car.", "My sister picked up a second-hand hatchback.", False),
        ("Maria bought a used car. She has a licence for lorries.", BOUGHT, False),
        ("Maria bought a used car 𒀀𒀁𒀂.", BOUGHT, False),
    ],
    ids=["paraphrase", "long evidence", "unrelated", "someone else", "one sentence of two", "illegible"],
)
def test_a_claim_is_admitted_if_its_evidence_bears_it_out(agent, claim, evidence, admitted):
    result = agent.write(claim, evidence=evidence, speaker="Maria", **TRIED)
    assert result["outcome"] == ("admitted" if admitted else "refused")
    if admitted:
        memory = result["memory"]
        assert (memory["grounding"], memory["support"]["model"]) == ("grounded_model", JUDGE)


def test_without_a_speaker_i_is_the_scopes_owner(agent):
    assert agent.write("Has twins", evidence="My twins turn six on Friday", **TRIED)["outcome"] == "admitted"


def test_what_the_rules_leave_open_is_mostly_judged_right(agent):
    """The floors guard against a broken judge. These rows are in no head's training data."""
    rows = cases("paraphrases.jsonl")
    admitted = admits(agent, rows)
    assert mean(each for each, row in zip(admitted, rows, strict=True) if row["admit"]) > 0.85
    assert mean(each for each, row in zip(admitted, rows, strict=True) if not row["admit"]) < 0.2

    rows = cases("reworded-contradictions.jsonl")
    held = holds(agent, rows, "reworded")
    assert mean(each for each, row in zip(held, rows, strict=True) if row["conflict"]) > 0.85
    assert mean(each for each, row in zip(held, rows, strict=True) if not row["conflict"]) < 0.3


def test_the_basic_cases_are_all_judged_right(agent):
    rows = cases("grounding.jsonl")
    assert [r for r, each in zip(rows, admits(agent, rows), strict=True) if each != r["admit"]] == []
    rows = cases("contradictions.jsonl")
    assert [
        r for r, each in zip(rows, holds(agent, rows, "basic"), strict=True) if each != r["conflict"]
    ] == []
