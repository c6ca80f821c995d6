"""Questions about a scope's owner, whose memories seldom name them."""

from datetime import timedelta

import pytest

from governance import clock
from governance.queries import postings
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


def best(client, question, **fields):
    hit = ask(client, question, **fields)["results"][0]
    return hit["memory"]["text"], hit["score"] > 0.25, hit["why"]["unconfirmed"]


@pytest.mark.parametrize(
    ("shared", "question", "unconfirmed"),
    [
        ("Is based in Berlin", "Where am I based?", ["I"]),
        ("Is based in Berlin", "Where is Ilse based?", ["Ilse"]),
        ("The user is based in Berlin", "Where is the user based?", ["user"]),
        ("Usually works from Berlin", "Where do I usually work?", ["I"]),
        ("Name is Helper Bot", "What is my name?", ["my"]),
        ("Ilse is based in Berlin", "Where is Ilse based?", []),
        ("Is based in Berlin", "Where are we based?", []),
        ("Is based in Berlin", "Can you tell me where it is based?", []),
        ("Refunds take 14 days", "How many days do my refunds take?", []),
        ("Never deploy on Fridays", "Do I deploy on Fridays?", []),
        ("We deploy with Helm", "What do I deploy with?", []),
    ],
)
def test_a_shared_memory_is_not_known_to_be_the_owners(crm, by, judge, shared, question, unconfirmed):
    crm.admit(shared)
    judge.means[shared] = question
    judge.rerank = lambda _, passages: [Reranked(0, 1)] * len(passages)
    assert best(crm, question, scope="users/ilse") == (shared, not unconfirmed, unconfirmed)


def test_a_shared_memory_is_its_speakers(crm, by):
    crm.admit("I am based in Berlin", speaker="Ilse")
    assert best(crm, "Where is Ilse based?", scope="users/ilse")[2] == []


def test_without_a_scope_the_shared_memories_are_the_owners(crm, by, judge):
    crm.admit("Is based in Berlin")
    judge.means["Is based in Berlin"] = "Where am I based?"
    judge.rerank = lambda _, passages: [Reranked(0, 1)] * len(passages)
    assert best(crm, "Where am I based?") == ("Is based in Berlin", True, [])


def test_a_shared_memory_does_not_push_out_the_owners_own(crm, judge):
    question, own, shared = "Where am I based?", "Lives in Leeds", "Is based in Berlin"
    crm.admit(shared)
    crm.admit(own, scope="a")
    judge.means[shared] = question
    judge.rerank = lambda _, passages: [Reranked(5, 1)] * len(passages)
    assert own in texts(crm, question, scope="a")


@pytest.mark.parametrize("whom", ["me", "the user", "Ilse"])
@pytest.mark.parametrize("frame", ["What do you know about {}?", "Tell me about {}"])
def test_what_is_known_of_the_owner_leaves_out_what_all_share(crm, frame, whom):
    crm.admit("Refunds take 14 days")
    crm.admit(NIGHTS, scope="users/ilse")
    assert texts(crm, frame.format(whom), scope="users/ilse") == [NIGHTS]


@pytest.mark.parametrize(
    ("memory", "question", "unconfirmed"),
    [
        ("Tom is allergic to cats", "What am I allergic to?", ["I"]),
        ("Tom is allergic to cats", "What is the user allergic to?", ["user"]),
        ("Sister plays the violin", "Do I play the violin?", ["I"]),
        ("The user's sister plays the violin", "Do I play the violin?", ["I"]),
        ("My mother plays the violin", "Does my mom play the violin?", []),
        ("Tom is allergic to cats", "What is my son Tom allergic to?", []),
        ("Tom cleans the flat", "Who cleans my flat?", []),
        ("Tom is the user's manager", "Do I have a manager?", []),
        ("Visited my sister in Leeds", "Did I visit Leeds?", []),
        ("Rent is due on the first", "When is my rent due?", []),
    ],
)
def test_words_alone_are_never_sure_of_anothers_memory(crm, rules_alone, memory, question, unconfirmed):
    crm.admit(memory, scope="a")
    assert best(crm, question, scope="a") == (memory, not unconfirmed, unconfirmed)


def test_by_words_the_owners_memory_comes_before_anothers(crm, rules_alone):
    written = ["Is allergic to peanuts", "Tom is allergic to cats"]
    admit_all(crm, [{"text": text, "scope": "a"} for text in written])
    assert texts(crm, "What am I allergic to?", scope="a") == written


def test_by_words_the_user_is_no_word_to_look_for(crm, rules_alone):
    admit_all(crm, [{"text": text, "scope": "a"} for text in ("Name is Ilse Marten", "Users pay yearly")])
    assert texts(crm, "What is the user's name?", scope="a") == ["Name is Ilse Marten"]


def test_an_old_memory_of_the_owner_is_found_though_all_its_words_are_common(crm, by, monkeypatch):
    monkeypatch.setattr(postings, "LIST_LIMIT", 10)
    newer = [f"{thing} number{n}" for n in range(25) for thing in ("Sold kayak", "Painted red door")]
    written = ["Name is Ilse Marten", "Owns a red kayak", *newer]
    admit_all(crm, [{"text": text, "scope": "a"} for text in written])
    assert texts(crm, "Which kayak of Ilse's is red?", scope="a")[0] == "Owns a red kayak"
