"""Recall with the models on held-out cases, in process: python -m tests.benchmarks.score_meaning"""

from pathlib import Path
from statistics import mean

from governance.rules import recall, text
from training import recall_rows
from training.recall_models import Models
from training.recall_store import Store

CASES = Path(__file__).parents[1] / "cases" / "recall.tsv"

# A chat log's worth of memories that have a question's words and do not answer it.
_MENTIONS = (
    "Asked about {}",
    "Read a blog post on {}",
    "Bookmarked a video about {}",
    "Wanted a joke about {}",
)
_WHEN = ("today", "over lunch", "late at night", "on the train", "before a meeting", "at the weekend")


def in_a_crowd(models, blend):
    """Of the answerable questions about a scope's owner: how often the answer is still in the top 5."""
    ids, found = [each["id"] for each in models.described().values()], []
    for asked in (each for store in recall_rows.read(CASES) for each in store):
        focused = asked.store.focus(asked.question)
        if asked.kind == recall_rows.ANSWERED and focused.asks_of_owner and focused.weights:
            words = " ".join(word for word in focused.query.words if text.lemma(word) in focused.weights)
            crowd = [(f"{mention.format(words)} {when}", ()) for mention in _MENTIONS for when in _WHEN]
            store = Store([*((each.text, each.subjects) for each in asked.store.memories), *crowd])
            ranking = recall.verdict(store.weigh(asked.question, models, blend), 5, *ids)
            found.append(asked.answer in [each.record for each in ranking.ranked])
    return {f"of_{len(found)}_in_a_crowd_in_top_5": mean(found)}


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
        figures = score(models, blend) | in_a_crowd(models, blend)
        print(f"{what}:", ", ".join(f"{name} {each:.1%}" for name, each in figures.items()))


if __name__ == "__main__":
    main(Models())
