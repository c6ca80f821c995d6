"""Recall with the real models."""

import zlib

import pytest
import torch

from governance.judges import choice
from governance.judges.networks.loading import Unusable
from governance.judges.networks.retrieval import Embedder, Reranker
from governance.rules.recall import blending
from training.recall_models import Models

OWNER = ["Is allergic to peanuts", "Drives a van", "Works night shifts", "Has two daughters"]
OTHERS = [
    "Noor Sato has a cat named Biscuit.",
    "Bram Oduya ran a marathon in Porto.",
    "Invoice INV-2041 is paid.",
]


@pytest.fixture(scope="module")
def ask(agent):
    written = agent.write_all([{"text": text, "scope": "recall"} for text in OWNER + OTHERS])
    assert {each["outcome"] for each in written} == {"admitted"}
    return lambda query: [
        hit["memory"]["text"] for hit in agent.post("/recall", query=query, scope="recall").json()["results"]
    ]


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("Suggest a snack for me", "peanuts"),
        ("What vehicle do I have?", "van"),
        ("How many children do I have?", "daughters"),
        ("Does Noor keep any animals?", "Biscuit"),
        ("Which race did Bram Oduya take part in?", "marathon"),
    ],
)
def test_the_answer_comes_first(ask, question, word):
    assert word in ask(question)[0]


@pytest.mark.parametrize(
    "question",
    [
        "What is my passport number?",
        "What colour is my van?",
        "What are my daughters called?",
        "What is Noor Sato's salary?",
        "Where did Noor Sato run a marathon?",
        "What is Bram Oduya's cat named?",
        "Is invoice INV-2042 paid?",
    ],
)
def test_another_detail_person_or_identifier_gets_no_answer(ask, question):
    assert ask(question) == []


@pytest.mark.parametrize(
    ("memory", "answered", "unanswered"),
    [
        ("Dad turned 80 in March", "How old is Dad?", "Where was Dad born?"),
        ("Bram lives in Tucson", "Where does Bram live?", "Where do I live?"),
        ("Abena is allergic to penicillin", "Who is allergic to penicillin?", "Am I allergic to penicillin?"),
        ("Birthday is 14 March", "When is the user's birthday?", "When is the user's wedding?"),
        ("Flight TP 1351 leaves at 07:40", "When does TP 1351 leave?", "When does TP 1352 leave?"),
    ],
)
def test_a_memory_on_the_topic_need_not_be_an_answer(agent, memory, answered, unanswered):
    scope = f"s{zlib.crc32(memory.encode())}"
    agent.write(memory, scope=scope)
    replies = [agent.post("/recall", query=each, scope=scope).json() for each in (answered, unanswered)]
    assert [bool(each["results"]) for each in replies] == [True, False]


def test_the_quick_encoder_gives_what_transformers_gives():
    embedder = Embedder(choice.PINNED[choice.EMBEDDING_MODEL])
    reranker = Reranker(choice.PINNED[choice.RERANK_MODEL])
    pairs = [("What is Noor's cat called?", text) for text in OWNER + OTHERS]
    vectors, scores = embedder.vectors(OWNER + OTHERS), reranker.read(pairs)[0]
    embedder._encoder = reranker._encoder = None
    assert (vectors.int() - embedder.vectors(OWNER + OTHERS)).abs().max() <= 1
    assert torch.allclose(scores, reranker.read(pairs)[0], atol=0.15)


def test_the_heads_are_those_of_the_pinned_models():
    models = Models()
    described = models.described()
    assert all(models.heads.values())
    assert described == {role: blending.FITTED[role] for role in described}


def test_a_model_that_is_no_reranker_is_refused():
    with pytest.raises(Unusable, match="MEMDOCKET_RERANK_MODEL"):
        Reranker(choice.PINNED[choice.EMBEDDING_MODEL]._replace(variable=choice.RERANK_MODEL))
