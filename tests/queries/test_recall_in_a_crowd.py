"""Many memories share the question's words, and the one that answers it has none of them."""

import pytest

from governance.rules.recall import Reranked
from tests.queries.test_recall import admit_all, texts

QUESTION, ANSWER = "Which antibiotic must I avoid?", "Is allergic to penicillin"


@pytest.fixture
def crowd(crm, judge):
    """Each is nearer to the question than the answer is, and the reranker cannot tell them from it."""
    judge.means[ANSWER] = "must I must I must I penicillin allergy rash"
    judge.rerank = lambda _, passages: [Reranked(0, 0)] * len(passages)

    def write(count, opening="Asked"):
        written = [f"{opening} which antibiotic to avoid, on page{n}" for n in range(count)]
        judge.means |= {text: f"which antibiotic avoid page{n}" for n, text in enumerate(written)}
        admit_all(crm, [{"text": text} for text in (ANSWER, *written)])

    return write


@pytest.mark.parametrize("count", [3, 30, 200])
def test_the_answer_is_not_crowded_out(crm, judge, crowd, count):
    crowd(count)
    judge.answers = lambda _, passages: [0.3 if "penicillin" in each else 0 for each in passages]
    assert texts(crm, QUESTION)[0] == ANSWER


def test_being_unlike_the_crowd_is_not_enough(crm, judge, crowd):
    crowd(30)
    judge.answers = lambda _, passages: [-0.1 if "penicillin" in each else -0.5 for each in passages]
    assert ANSWER not in texts(crm, QUESTION)


@pytest.mark.parametrize("holders", [3, 30])
def test_the_holders_of_an_identifier_keep_every_place(crm, judge, crowd, holders):
    crowd(holders, "Asked under ticket 88")
    judge.rerank = lambda _, passages: [Reranked(0, 1)] * len(passages)
    judge.means[question := "Which antibiotic must I avoid under ticket 88?"] = QUESTION
    assert len(texts(crm, question, limit=25)) == min(holders, 25)
