"""Recall's rules on a data set, without a database: python -m tests.benchmarks.score_recall FOLDER"""

import json
import sys
from pathlib import Path
from statistics import mean

from training.recall_store import Store


def score(data_folder):
    found, abstained = [], []
    with Path(data_folder, "recall.jsonl").open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            store = Store((memory["text"], [memory["subject"]]) for memory in row["memories"])
            for question in row["questions"]:
                records = {each.record for each in store.ask(question["question"]).ranked}
                if question["answers"]:
                    found.append(not records.isdisjoint(question["answers"]))
                else:
                    abstained.append(not records)
    return {"answer_in_top_5": mean(found), "unanswerable_abstained": mean(abstained)}


if __name__ == "__main__":
    print(score(sys.argv[1]))
