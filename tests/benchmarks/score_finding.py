"""What an erasure finds of invented people: python -m tests.benchmarks.score_finding [--rows]

tests/cases/people.jsonl is model-labelled. Each person gets a scope, and is erased with nothing ticked.
Keep to the `development` part when changing the rules: `--rows` shows only that.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.installation import Installation

CASES = Path(__file__).parents[1] / "cases" / "people.jsonl"
OUTCOMES = {  # by whether it is theirs, and its fate
    (True, "taken"): "found",
    (True, "offered"): "offered",
    (True, "left"): "missed",
    (False, "taken"): "wrongly taken",
    (False, "offered"): "bystanders offered",
    (False, "left"): "bystanders left",
}


def people(part):
    cases = map(json.loads, CASES.read_text(encoding="utf-8").splitlines())
    return [each for each in cases if each["part"] == part]


def outcomes(person, scope, agent, admin):
    """(outcome, text) for each memory and each line of a document."""
    writes = [
        {k: v for k, v in each.items() if k != "theirs"} | {"scope": scope} for each in person["memories"]
    ]
    memories = [agent.write(**each)["memory"]["id"] for each in writes]
    documents = [
        agent.post(
            "/documents",
            text="\n".join(line["text"] for line in each["lines"]),
            title=each["title"],
            scope=scope,
        ).json()["id"]
        for each in person["documents"]
    ]
    offered = _erase({"subject": person["name"], "aliases": person["aliases"], "scope": scope}, admin)

    def outcome(record, id, left):
        fate = "taken" if left is None else "offered" if id in offered else "left"
        return OUTCOMES[record["theirs"], fate], record["text"]

    for record, id in zip(person["memories"], memories, strict=True):
        yield outcome(record, id, admin.get(f"/memories/{id}").json()["text"])
    for document, id in zip(person["documents"], documents, strict=True):
        sentences = admin.get(f"/documents/{id}").json()["sentences"]
        for line, sentence in zip(document["lines"], sentences, strict=True):
            yield outcome(line, id, sentence["text"])


def _erase(target, admin):
    """Gives the ids that were offered. Of several candidates, an admin would choose the name as asked."""
    preview = admin.post("/erasures", dry_run=True, **target)
    if preview.status_code == 409:
        exact = [each for each in preview.json()["candidates"] if each["name"] == target["subject"]]
        target = target | {"subject_id": (exact or preview.json()["candidates"])[0]["subject_id"]}
        preview = admin.post("/erasures", dry_run=True, **target)
    if preview.status_code == 404:
        return set()
    erased = admin.post("/erasures", **target)
    assert erased.status_code in (201, 404), erased.text
    return {each["id"] for each in preview.raise_for_status().json()["possible"]}


def score(part, agent, admin):
    return [
        each
        for n, person in enumerate(people(part))
        for each in outcomes(person, f"{part}-{n}", agent, admin)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", action="store_true", help="list each record of the development part")
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory(prefix="memdocket-finding-") as scratch:
        site = Installation(Path(scratch) / "home", MEMDOCKET_SEMANTIC="0")
        try:
            site.start()
            agent, admin = site.client("crm"), site.client("privacy", role="admin")
            for part in ["development"] if rows else ["development", "held_out"]:
                scored = score(part, agent, admin)
                counts = Counter(outcome for outcome, _ in scored)
                print(part, json.dumps({outcome: counts[outcome] for outcome in OUTCOMES.values()}))
                for outcome, text in sorted(scored) if rows else ():
                    print(f"  {outcome}: {text}")
        finally:
            site.kill()


if __name__ == "__main__":
    main()
