"""Score the contradiction rules on labelled data: python -m tests.benchmarks.score_contradiction FOLDER

FOLDER holds contradiction.jsonl, with rows {"set": "dnli" or "personas", "facts": [...], "conflict": bool}.
The facts of a row are written in turn about one subject, and meet only through their anchors.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import mean

from governance.rules import contradiction

CANDIDATES = 16


def first_clash(facts):
    index = defaultdict(list)
    for fact in facts:
        new = contradiction.read(fact, ["person-1"], None)
        for anchor in sorted(new.looks_for):
            for old in index[anchor][-CANDIDATES:]:
                if found := contradiction.clash(new, old):
                    return found
        for anchor in new.filed_under:
            index[anchor].append(new)
    return None


def score(data_folder) -> dict:
    held = defaultdict(list)
    with Path(data_folder, "contradiction.jsonl").open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            held[row["set"], row["conflict"]].append(first_clash(row["facts"]) is not None)
    return {
        "conflicts_caught": mean(held["dnli", True]),
        "pairs_wrongly_held": mean(held["dnli", False]),
        "personas_wrongly_held": mean(held["personas", False]),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data_folder", type=Path)
    for name, value in score(parser.parse_args().data_folder).items():
        print(f"{name} {value:.1%}")


if __name__ == "__main__":
    main()
