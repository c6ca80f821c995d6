"""Recall with the models on held-out cases, in process: python -m tests.benchmarks.score_meaning"""

from pathlib import Path
from statistics import mean

from governance.rules import recall
from training import recall_rows
from training.recall_models import Models

CASES = Path(__file__).parents[1] / "cases" / "recall.tsv"


def score(models, blend):
    ids = [each["id"] for each in models.described().values()]
    replies = {recall_rows.ANSWERED: [], recall_rows.REQUEST: [], recall_rows.UNANSWERED: []}
    for asked in (each for store in recall_rows.read(CASES) for each in store):
        ranking = recall.verdict(asked.store.weigh(asked.question, models, blend), 5, *ids)
        replies[asked.kind].append((asked.answer, [each.record for each in ranking.ranked]))
    answered, requests, unanswered = replies.values()
    return {
        "answer_in_top_5": mean(answer in records for answer, records in answered),
        "answer_first": mean([answer] == records[:1] for answer, records in answered),
        "answerable_abstained": mean(not records for _, records in answered),
        "unanswerable_abstained": mean(not records for _, records in unanswered),
        "request_met_in_top_5": mean(answer in records for answer, records in requests),
    }


def main(models):
    for what, blend in (("by default", "reader"), ("with rerank=false", "meaning")):
        print(f"{what}:", ", ".join(f"{name} {each:.1%}" for name, each in score(models, blend).items()))


if __name__ == "__main__":
    main(Models())
