"""False alarms on ordinary memories: python -m tests.benchmarks.score_tripwires FOLDER"""

import json
import sys
from pathlib import Path

from governance.rules.tripwires import find_injection, find_secret


def rows(folder, name):
    with Path(folder, f"{name}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def score(data_folder):
    memories = {memory["text"] for store in rows(data_folder, "recall") for memory in store["memories"]}
    memories |= {fact for row in rows(data_folder, "contradiction") for fact in row["facts"]}
    alarms = sum(bool(find_injection(memory) or find_secret(memory)) for memory in memories)
    return {"memories": len(memories), "false_alarms": alarms / len(memories)}


if __name__ == "__main__":
    print(score(sys.argv[1]))
