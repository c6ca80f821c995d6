"""Questions about a scope's owner, whose memories seldom name them."""

from datetime import timedelta

import pytest

from governance import clock
from governance.rules import owners
from governance.rules.recall import Reranked
from tests.queries.test_recall import admit_all, ask, texts

NIGHTS = "Works night shifts"


def finds(client, name, scope):
    return NIGHTS in texts(client, f"Which shifts does {name} work?", scope=scope)


@pytest.mark.parametrize(
    ("naming", "name"),
    [
        ({"text": "Name is Ilse Marten"}, "Ilse"),
        ({"text": "User's name is Ilse Marten"}, "Ilse Marten"),
        ({"text": "Goes by Teo"}, "Teo"),
        ({"text": "Call me Mei"}, "Mei"),
        ({"text": "Hi, I'm Mei"}, "Mei"),
        ({"text": "Ilse Marten", "key": "name"}, "Ilse"),
    ],
)
def test_the_owner_is_asked_about_by_the_name_that_a_memory_gives(crm, by, naming, name):
    crm.admit(NIGHTS, scope="a")
    assert not finds(crm, name, "a")
    admit_all(crm, [naming | {"scope": "a"}])
    assert finds(crm, name, "a")
    assert not finds(crm, "Ilse Berg", "a")


def test_a_scope_is_named_after_its_owner(crm, by):
    crm.admit(NIGHTS, scope="users/ilse")
    assert [finds(crm, name, "users/ilse") for name in ("Ilse", "the user", "Bram")] == [
        True,
        True,
        False,
    ]


def test_a_name_that_the_asker_may_not_see_counts_for_nothing(crm, chat, by):
    crm.admit(NIGHTS, scope="a")
    crm.admit("Name is Ilse Marten", scope="b")
    chat.admit("Name is Ilse Marten", scope="a", audience="private")
    assert (finds(crm, "Ilse", "a"), finds(chat, "Ilse", "a")) == (False, True)


def test_a_name_goes_with_its_memory(crm, by, monkeypatch):
    crm.admit(NIGHTS, scope="a")
    crm.admit("Goes by Teo", scope="a", ttl_seconds=60)
    assert finds(crm, "Teo", "a")
    later = clock.now() + timedelta(seconds=61)
    monkeypatch.setattr(clock, "now", lambda: later)
    assert not finds(crm, "Teo", "a")


@pytest.mark.parametrize(
    ("other", "is_one_person"), [("Bram Oduya", False), ("Bram Park", False), ("Jo Park", True)]
)
def test_a_scope_with_two_full_names_has_no_owner(crm, by, other, is_one_person):
    names = ("Name is Joanna Park", f"Name is {other}")
    admit_all(crm, [{"text": text, "scope": "a"} for text in (NIGHTS, *names)])
    assert finds(crm, "Joanna", "a") == is_one_person


@pytest.mark.parametrize(
    ("others", "is_owner"),
    [
        ([], True),
        (["Ilse is the user's first name"], True),
        (["Ilse is the user's daughter"], False),
        (["Ilse, my daughter, rows"], False),
        (["Bram rows", "Bram sails", "Bram skis"], False),
        ([NIGHTS], False),
    ],
)
def test_the_one_whom_most_memories_are_about_is_the_owner(crm, others, is_owner):
    written = [*others, "Ilse owns a canoe", *(f"Ilse read book{n}" for n in range(4))]
    admit_all(crm, [{"text": text, "scope": "a"} for text in written])
    found = texts(crm, "Which canoe does the user own?", scope="a", rerank=False)
    assert ("Ilse owns a canoe" in found) == is_owner


@pytest.mark.parametrize("other", ["User is Roman Catholic", "Called Dr. Patel"])
def test_what_only_looks_like_a_name_does_not_displace_one(crm, by, other):
    admit_all(crm, [{"text": text, "scope": "a"} for text in (NIGHTS, "Name is Ilse Marten", other)])
    assert [finds(crm, name, "a") for name in ("Ilse", "Marten", "Roman", "Patel")] == [
        True,
        False,
        False,
        False,
    ]


def test_the_owners_name_needs_no_capital(crm):
    admit_all(crm, [{"text": text, "scope": "a"} for text in (NIGHTS, "Name is Ilse Marten")])
    assert finds(crm, "ilse", "a")


@pytest.mark.parametrize(
    ("memory", "question", "passage"),
    [
        ("Bram lives in Hull", "Where do I live?", "Bram lives in Hull"),
        ("User's sister lives in Hull", "Where does the user live?", "user's sister lives in Hull"),
        ("Bram's sister lives in Hull", "Where does Bram live?", "Bram's sister lives in Hull"),
        ("Mother lives in Hull", "Where do I live?", "User's mother lives in Hull"),
    ],
)
def test_all_the_words_are_not_enough_if_it_may_tell_of_someone_else(crm, judge, memory, question, passage):
    crm.admit(memory)
    judge.rerank = lambda _, passages: [Reranked(0, 0.85)] * len(passages)
    judge.answers = lambda _, passages: [-2 if each == passage else 1 for each in passages]
    assert texts(crm, question) == []


def test_a_question_of_common_words_is_ranked_by_the_models(crm, judge):
    admit_all(crm, [{"text": text} for text in ("Grew up in Bremen", NIGHTS)])
    judge.means["Grew up in Bremen"] = "Where am I from?"
    first, second = ask(crm, "Where am I from?")["results"]
    assert (first["memory"]["text"], first["why"]["words"]) == ("Grew up in Bremen", 0)
    assert first["score"] > 0.5 > second["score"]
    assert texts(crm, "What do you know about me?")[0] == NIGHTS


@pytest.mark.parametrize(
    ("answers", "given", "is_found"), [(1, None, True), (-1, None, False), (1, ["user"], False)]
)
def test_a_memory_about_something_else_answers_for_the_owner_if_the_reranker_says_so(
    crm, judge, answers, given, is_found
):
    crm.admit("Project Atlas runs on Postgres", subjects=["Project Atlas"])
    judge.rerank = lambda _, passages: [Reranked(0, answers)] * len(passages)
    reply = ask(crm, "Which database does the user's project run on?", subjects=given)
    assert bool(reply["results"]) == is_found


@pytest.mark.parametrize(
    "memory",
    [
        "I'm 68",
        "User is 34",
        "Goes by bus",
        "User is Ilse Marten's brother",
        "Is named after Ilse Marten",
        "Named Ilse Marten and Bram as executors",
        "Called Dr. Patel",
        "User called Acme Support",
    ],
)
def test_what_is_no_name(memory):
    assert owners.owner_name(memory, None) is None


def test_a_speakers_name_is_not_the_owners(crm, by):
    crm.admit(NIGHTS, scope="a")
    crm.admit("My name is Bram Oduya", scope="a", speaker="Bram")
    assert not finds(crm, "Bram", "a")
