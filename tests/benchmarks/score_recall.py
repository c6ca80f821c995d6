"""Recall's rules on a data set, without a database: python -m tests.benchmarks.score_recall FOLDER"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

from governance.rules import names, recall, text


class Store:
    """Memories of (text, subjects), filed as the keyed index files them."""

    def __init__(self, memories):
        self.memories = []
        self.found = recall.Found(defaultdict(set), defaultdict(set), defaultdict(set))
        for record, (written, subjects) in enumerate(memories):
            self.memories.append(recall.Candidate(record, written, (), subjects, 0.5))
            for term in text.filed_terms(" ".join([written, *subjects])):
                self.found.terms[term].add(record)
            for subject in subjects:
                self.found.subjects[names.key(subject)].add(record)
                for part in names.parts(subject) if " " in names.key(subject) else ():
                    self.found.name_parts[part].add(record)

    def ask(self, question, limit=5):
        focused = recall.focus(recall.read(question), self.found)
        opened = [self.memories[record] for record in recall.shortlist(focused, limit)]
        rivals = {key: self.found.subjects[key] for key in recall.rival_subjects(focused, opened)}
        return recall.judge(focused, opened, rivals, limit)


def score(data_folder):
    found, abstained = [], []
    with Path(data_folder, "recall.jsonl").open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            store = Store((memory["text"], [memory["subject"]]) for memory in row["memories"])
            for question in row["questions"]:
                records = {record for record, _ in store.ask(question["question"]).ranked}
                if question["answers"]:
                    found.append(not records.isdisjoint(question["answers"]))
                else:
                    abstained.append(not records)
    return {"answer_in_top_5": mean(found), "unanswerable_abstained": mean(abstained)}


if __name__ == "__main__":
    print(score(sys.argv[1]))
