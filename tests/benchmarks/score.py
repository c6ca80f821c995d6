"""All figures of the rules, without a server: python -m tests.benchmarks.score FOLDER"""

import argparse
import json
from pathlib import Path

from tests.benchmarks import score_contradiction, score_gate, score_recall, score_tripwires

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="holds grounding.jsonl, contradiction.jsonl and recall.jsonl"
    )
    folder = parser.parse_args().folder
    for scorer in (score_gate, score_contradiction, score_recall, score_tripwires):
        print(scorer.__name__.rpartition("_")[2], json.dumps(scorer.score(folder), indent=2))
