"""Recall with the models on. The fake's vectors are near when texts share words, or when it is told so."""

import pytest
from django.core.management import CommandError

from governance import judges
from governance.actions.judging import backlog, embedding
from governance.judges.base import unavailable
from governance.management.commands import models
from governance.models import Memory, Vector
from governance.queries import actors, postings, sign_cache
from governance.queries.recall import by_meaning
from governance.rules.recall import Reranked, blending
from tests.queries.test_recall import admit_all, ask, texts

SNACK, ALLERGY = "Suggest a snack for me", "Is allergic to peanuts"


@pytest.fixture(autouse=True)
def _alike(judge):
    judge.means[ALLERGY] = SNACK


def stock(world, client, writes):
    """Unjudged, which is quicker, and then read."""
    with judges.paused():
        admit_all(client, writes)
    backlog.work_off(world.tenant.id)


def snacks(count, **fields):
    return [{"text": f"{SNACK} number{n}", **fields} for n in range(count)]


def test_a_memory_that_shares_no_word_is_found_and_says_why(crm, judge):
    admit_all(crm, [{"text": text} for text in ("Drives a van", ALLERGY, "Works night shifts")])
    reply = ask(crm, SNACK)
    [hit] = reply["results"]
    assert (hit["memory"]["text"], reply["searched_by"], reply["partial"]) == (ALLERGY, "reranker", None)
    assert hit["why"] == {
        "words": 0,
        "meaning": 1,
        "reranker": pytest.approx(1, abs=0.01),
        "identifiers": [],
        "subject": None,
        "context": 0,
        "reader": None,
        "unconfirmed": [],
    }
    judge.reranked.clear()
    reply = ask(crm, SNACK, rerank=False)
    assert (reply["searched_by"], reply["results"][0]["why"]["reranker"], judge.reranked) == (
        "meaning",
        None,
        [],
    )


@pytest.mark.parametrize(
    ("better", "worse"), [(Reranked(0, 1), Reranked(3, 0.2)), (Reranked(9, None), Reranked(-9, None))]
)
def test_the_reranker_decides_between_close_memories(crm, judge, better, worse):
    admit_all(crm, [{"text": "Grows red basil"}, {"text": "Grows red beans"}])
    for liked in ("basil", "beans"):
        judge.rerank = lambda _, passages, liked=liked: [better if liked in e else worse for e in passages]
        assert liked in texts(crm, "What grows red?")[0]


def in_doubt(judge, answers=0):
    judge.rerank = lambda _, passages: [Reranked(0, answers)] * len(passages)


def test_a_close_reading_picks_one_of_the_best_two_or_neither(crm, judge):
    admit_all(crm, [{"text": f"Grows red {plant}"} for plant in ("basil", "beans")])
    in_doubt(judge)
    for liked in ("basil", "beans"):
        judge.answers = lambda _, passages, liked=liked: [1 if liked in e else -1 for e in passages]
        first, second = ask(crm, "Which red herb do I grow?")["results"]
        assert liked in first["memory"]["text"]
        assert first["why"]["reader"] > 0.9 > 0.1 > second["why"]["reader"]
        assert first["score"] > 0.5 > second["score"]
    judge.answers = lambda _, passages: [-1] * len(passages)
    assert len(ask(crm, "Which red herb do I grow?")["abstained"]["known"]) == 2


@pytest.mark.parametrize(
    ("question", "answers", "fields", "count"),
    [
        ("Which red herb do I grow?", 0, {}, 2),
        ("Which red herb do I grow?", 0, {"rerank": False}, 0),
        ("Which red herb do I grow?", 1, {}, 0),
        ("Which red herb do I grow?", -1, {}, 0),
        ("Do I grow red basil?", 0, {}, 0),
        ("Suggest a red herb for me", 0, {}, 0),
    ],
)
def test_only_a_fact_in_doubt_costs_a_close_reading(crm, judge, question, answers, fields, count):
    admit_all(crm, [{"text": f"Grows red {plant}"} for plant in ("basil", "beans", "onions")])
    in_doubt(judge, answers)
    ask(crm, question, **fields)
    assert len(judge.read_closely) == count


def test_a_distant_second_gets_no_close_reading(crm, judge):
    admit_all(crm, [{"text": f"Grows red {plant}"} for plant in ("basil", "beans")])
    judge.rerank = lambda _, passages: [Reranked(0, 0.5 if "basil" in each else -0.5) for each in passages]
    ask(crm, "Which red herb do I grow?")
    assert judge.read_closely == ["Grows red basil"]


def test_without_a_fitted_reader_the_reranker_has_the_last_word(crm, judge):
    crm.admit("Grows red basil")
    in_doubt(judge)
    judge.reader = None
    assert (texts(crm, "Which red herb do I grow?"), judge.read_closely) == (["Grows red basil"], [])


def test_an_identifier_outranks_likeness_and_another_is_no_answer(crm, judge):
    question, other = "Is invoice INV-2042 paid?", "Invoice INV-2041 is paid."
    judge.means[other] = question
    crm.admit(other)
    for asked in (question, question.lower(), "Is invoice 2042 paid?"):
        assert texts(crm, asked) == []
    why = ask(crm, "Is invoice 2042 paid?")["abstained"]
    assert ("2042" in why["message"], why["known"]) == (True, [other])
    crm.admit("Invoice INV-2042 was paid late, after two reminders.")
    [hit] = ask(crm, question)["results"]
    assert hit["why"]["identifiers"] == ["INV-2042"]


def test_a_named_subject_outranks_likeness(world, crm, judge):
    crm.admit("Noor Sato drinks green tea daily.")
    stock(world, crm, [{"text": f"Drinks tea {n}", "subjects": [f"guest{n}"]} for n in range(90)])
    [hit] = ask(crm, "Which tea does Noor Sato drink?")["results"]
    assert hit["why"]["subject"] == "Noor Sato"
    assert ask(crm, "Which tea does Ilse Marten drink?")["abstained"]["code"] == "unknown_subject"


def test_a_name_that_sets_the_scene_of_a_request_is_not_its_subject(crm, judge):
    judge.means[request := "Suggest a restaurant in Paris"] = SNACK
    crm.admit(ALLERGY)
    assert texts(crm, request) == [ALLERGY]
    assert texts(crm, "Suggest a snack for Ilse") == []


def test_an_abstention_tells_what_is_known(crm):
    crm.admit(ALLERGY)
    why = ask(crm, "What is my salary?")["abstained"]
    assert (why["code"], why["known"]) == ("no_evidence", [ALLERGY])
    assert texts(crm, "What do you know about me?") == [ALLERGY]


def test_a_hidden_memory_takes_no_place_and_changes_no_score(world, crm, chat, judge, monkeypatch):
    monkeypatch.setattr(by_meaning, "_OWN", 10)
    monkeypatch.setattr(sign_cache, "LARGE", 1)
    judge.means[ALLERGY] = f"{SNACK} soon please"
    crm.admit(ALLERGY, scope="a")
    before = ask(crm, SNACK, scope="a")
    assert before["results"]
    stock(world, chat, snacks(15, scope="a", audience="private") + snacks(15, scope="b"))
    with judges.paused():
        chat.admit("Has no vector", scope="a", audience="private")
    assert ask(crm, SNACK, scope="a") == before
    assert ALLERGY not in texts(chat, SNACK, scope="a")


def test_a_person_searches_every_scope_and_audience(crm, admin):
    crm.admit(ALLERGY, scope="a", audience="private")
    assert [texts(admin, SNACK, scope=scope) for scope in (None, "a", "b")] == [[ALLERGY], [ALLERGY], []]


def test_filters_apply_before_the_cut(world, crm, judge, monkeypatch):
    monkeypatch.setattr(by_meaning, "_OWN", 10)
    monkeypatch.setattr(postings, "LIST_LIMIT", 5)
    judge.means[ALLERGY] = f"{SNACK} soon please"
    crm.admit(ALLERGY, tags=["health"])
    crm.admit("Keeps a snack in the van", category="car")
    stock(world, crm, snacks(25))
    assert texts(crm, SNACK, tags=["health"]) == [ALLERGY]
    with judges.paused():
        assert texts(crm, "snack", category="car") == ["Keeps a snack in the van"]


def test_a_long_text_is_read_at_its_nearest_sentence_and_takes_one_place(crm, judge, monkeypatch):
    monkeypatch.setattr(by_meaning, "_OWN", 10)
    judge.means[ALLERGY] = f"{SNACK} soon"
    crm.admit(ALLERGY)
    crm.admit(long := "\n".join(["Drives a van", *[SNACK] * 40]))
    assert texts(crm, SNACK) == [long, ALLERGY]
    assert judge.reranked[0] == SNACK


@pytest.mark.parametrize("cause", ["written on rules", "another model"])
def test_recall_says_that_it_is_partial_until_the_backfill_ends(world, crm, judge, monkeypatch, cause):
    monkeypatch.setattr(sign_cache, "LARGE", 1)
    monkeypatch.setattr(sign_cache, "_RECHECKED", 2)
    writes = [{"text": text} for text in ("Drives a van", "Rows", "Knits", "Sings", ALLERGY)]
    if cause == "another model":
        stock(world, crm, writes)
        judge.embedder = "another"
    else:
        with judges.paused():
            admit_all(crm, writes)
    reply = ask(crm, SNACK)
    assert (reply["results"], "read 5 of" in reply["partial"]) == ([], True)
    assert texts(crm, "Who drives a van?") == ["Drives a van"]
    backlog.work_off(world.tenant.id)
    assert (texts(crm, SNACK), ask(crm, SNACK)["partial"]) == ([ALLERGY], None)


def test_a_backfill_goes_on_where_it_was_stopped(world, crm, judge, monkeypatch):
    monkeypatch.setattr(embedding, "PER_COMMIT", 2)
    with judges.paused():
        admit_all(crm, snacks(5))

    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        backlog.work_off(world.tenant.id, progress=stop)
    backlog._walks.clear()  # as in a new process
    assert backlog.count(world.tenant.id) == 3
    backlog.work_off(world.tenant.id)
    assert (backlog.count(world.tenant.id), len(judge.embedded)) == (0, 5)


def test_the_backfill_makes_a_damaged_vector_again(world, crm):
    memory = Memory.objects.get(uid=crm.admit(ALLERGY))
    Vector.objects.filter(record=memory.id).update(sealed=b"\x01" * 64)
    assert ask(crm, SNACK)["partial"]
    assert backlog.work_off(world.tenant.id) == 1
    assert (texts(crm, SNACK), ask(crm, SNACK)["partial"]) == ([ALLERGY], None)


def test_the_backfill_catches_up_with_an_erasure_that_lands_meanwhile(world, crm, admin, monkeypatch):
    monkeypatch.setattr(embedding, "PER_COMMIT", 1)
    with judges.paused():
        crm.admit(ALLERGY, evidence=f"Ida Berg came by. {ALLERGY}")
        crm.admit("Ida Berg rows.")
    erased = []

    def erase(_):
        erased[:] = erased or [admin.post("/erasures", subject="Ida Berg").raise_for_status()]

    assert backlog.work_off(world.tenant.id, progress=erase) == 2  # before and after its redaction
    assert backlog.count(world.tenant.id) == 0


def test_the_models_command_fails_if_it_leaves_a_memory_unread(world, crm, monkeypatch):
    monkeypatch.setattr(actors, "all_tenants", lambda: [world.tenant])
    with judges.paused():
        crm.admit(ALLERGY)
        row = Memory.objects.filter(uid=crm.admit("Drives a van"))
    sealed = row.get().sealed
    row.update(sealed=b"\x01" * 64)
    try:
        with pytest.raises(CommandError, match=r"Memories read: 1\. 1 could not be read"):
            models.Command().handle()
    finally:
        row.update(sealed=sealed)


def test_the_backfill_returns_for_a_redacted_memory_and_passes_a_damaged_one(world, crm, admin):
    with judges.paused():
        crm.admit("Ida Berg rows.")
        crm.admit(ALLERGY, evidence=f"Ida Berg came by. {ALLERGY}")
        damaged = crm.admit("Drives a van", scope="a")
    row = Memory.objects.filter(uid=damaged)
    sealed = row.get().sealed
    row.update(sealed=b"\x01" * 64)
    try:
        backlog.work_off(world.tenant.id)
    finally:
        row.update(sealed=sealed)
    assert texts(crm, SNACK) == [ALLERGY]
    admin.post("/erasures", subject="Ida Berg").raise_for_status()
    assert ask(crm, SNACK)["partial"]
    backlog.work_off(world.tenant.id)
    assert texts(crm, SNACK) == [ALLERGY]


@pytest.mark.parametrize("task", ["vectors", "rerank", "answers"])
def test_a_failing_model_fails_the_recall_but_no_erasure(crm, admin, judge, task):
    def fail(*_):
        raise unavailable("it ended.")

    crm.admit("Ida Berg rows.")
    crm.admit(ALLERGY)
    in_doubt(judge)
    setattr(judge, task, fail)
    reply = crm.post("/recall", query="What makes me ill?")
    assert (reply.status_code, "semantic_unavailable" in reply.text) == (503, True)
    assert admin.post("/erasures", subject="Ida Berg").json()["status"] == "certified"


@pytest.mark.parametrize(
    ("changed", "rerank", "is_fitted"),
    [(None, True, True), ("embedder", False, False), ("reranker", True, False), ("reranker", False, True)],
)
def test_fitted_heads_are_used_with_their_own_models_only(
    crm, judge, monkeypatch, changed, rerank, is_fitted
):
    never = {"score": [0], "enough": [0, 0, 0, 0, 0, 0, -1]}
    monkeypatch.setitem(blending.FITTED, "heads", dict.fromkeys(blending.FITTED["heads"], never))
    if changed:
        setattr(judge, changed, "another")
    judge.means[question := "What makes me ill?"] = SNACK
    crm.admit(ALLERGY)
    assert texts(crm, question, rerank=rerank) == ([] if is_fitted else [ALLERGY])
    assert texts(crm, "What is my salary?", rerank=rerank) == []


def test_a_recall_is_urgent(crm, judge, monkeypatch):
    asked = []
    monkeypatch.setattr(judges, "_start", lambda: judges.Setup(lambda urgent: asked.append(urgent) or judge))
    ask(crm, SNACK)
    assert set(asked) == {True}


def test_a_script_that_the_models_do_not_read_goes_by_words(crm, judge):
    assert ask(crm, "Где живёт Анна?")["searched_by"] == "words"
    judge.multilingual = True
    assert ask(crm, "Где живёт Анна?")["searched_by"] == "meaning"


@pytest.mark.parametrize(
    ("memory", "query", "unconfirmed"),
    [
        ("Swims on Tuesdays", "Which sport do I do on Thursday?", ["Thursday"]),
        ("Ran a marathon in March", "Which race did I run in October?", ["October"]),
        ("Ran a marathon on 3 March 2024", "Which race did I run on March 4?", ["March 4"]),
        ("Is allergic to eggs", "daughter allergy", ["daughter"]),
        ("Is allergic to eggs", "Zosia allergy", ["Zosia"]),
        ("Swims on Tuesdays", "Which sport do I do on Tuesday?", []),
        ("Swims from Monday to Friday", "Which sport do I do on Thursday?", []),
        ("Ran a marathon in March", "Which race did I run before October?", []),
        ("Ran a marathon in March", "Which race did I run in 2024?", []),
        ("Has a mum who is allergic to eggs", "mother allergy", []),
        ("Is allergic to eggs", "Food allergy", []),
        ("Is allergic to eggs", "Plan a meal for my wife and me", []),
    ],
)
def test_another_day_or_person_gets_no_confident_answer(crm, judge, memory, query, unconfirmed):
    crm.admit(memory)
    judge.means[memory] = query
    judge.rerank = lambda _, passages: [Reranked(0, 1)] * len(passages)
    [hit] = ask(crm, query)["results"]
    assert hit["why"]["unconfirmed"] == unconfirmed
    assert hit["score"] == 0.25 if unconfirmed else hit["score"] > 0.5


def test_a_memory_of_another_day_gives_way_to_a_fair_answer(crm, judge):
    question, other, undated = "Which sport do I do on Thursdays?", "Swims on Tuesdays", "Climbs after work"
    admit_all(crm, [{"text": other}, {"text": undated}])
    judge.means |= {other: question, undated: question}
    judge.rerank = lambda _, passages: [Reranked(0, 1 if other in each else 0.8) for each in passages]
    assert texts(crm, question) == [undated, other]
