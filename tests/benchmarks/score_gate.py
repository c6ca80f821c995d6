"""Measure the grounding gate on labelled pairs: python -m tests.benchmarks.score_gate FOLDER

FOLDER holds grounding.jsonl, whose rows have `set`, `claim`, `evidence` and `supported`.
Each figure is the mean over the sets, so that a large set counts no more than a small one.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import mean

from governance.rules import grounding


def score(data_folder):
    admitted = defaultdict(lambda: {True: [], False: []})
    with Path(data_folder, "grounding.jsonl").open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            verdict = grounding.judge(row["claim"], row["evidence"])
            admitted[row["set"]][row["supported"]].append(verdict.grounding is not None)
    sets = {
        name: {"supported_admitted": mean(rows[True]), "unsupported_admitted": mean(rows[False])}
        for name, rows in sorted(admitted.items())
    }
    figures = ("supported_admitted", "unsupported_admitted")
    return {figure: mean(each[figure] for each in sets.values()) for figure in figures} | {"sets": sets}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    figures = score(parser.parse_args().folder)
    for name, each in [*figures["sets"].items(), ("mean", figures)]:
        print(
            f"{name:14} supported admitted {each['supported_admitted']:6.1%}"
            f"   unsupported admitted {each['unsupported_admitted']:6.1%}"
        )


if __name__ == "__main__":
    main()
