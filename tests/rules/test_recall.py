import pytest

from governance.rules import recall
from training.recall_store import Store

MEMORIES = [
    ("Noor Sato has a cat named Biscuit.", ["Noor Sato"]),
    ("Noor Sato's favourite food is ramen.", ["Noor Sato"]),
    ("Noor Sato has a job at the harbour clinic.", ["Noor Sato"]),
    ("Noor Sato's plan is Team.", ["Noor Sato"]),
    ("Bram Oduya works at a bakery.", ["Bram Oduya"]),
    ("Bram Oduya ran a charity marathon in Porto.", ["Bram Oduya"]),
    ("Bram Oduya manages Edda Lund.", ["Bram Oduya"]),
    ("Edda Lund gives to a charity.", ["Edda Lund"]),
    ("Wren Adler speaks Welsh.", []),
    ("Deploys happen on Tuesdays.", []),
    ("小岚每周三去游泳", ["小岚"]),
    ("Ann collects stamps.", ["Ann"]),
]


def ask(question, memories=MEMORIES):
    verdict = Store(memories).ask(question)
    return [memories[each.record][0] for each in verdict.ranked], verdict.abstention


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is Noor Sato's cat named?", "Biscuit"),
        ("what is noor sato’s cat called", "Biscuit"),
        ("WHAT IS NOOR SATO'S CAT CALLED?", "Biscuit"),
        ("Does Noor have any pets?", "Biscuit"),
        ("does noor have any pets?", "Biscuit"),
        ("Sato, Noor: cat", "Biscuit"),
        ("Does Dr. Sato own cats?", "Biscuit"),
        ("Where does Noor Sato work?", "clinic"),
        ("Which plan is Noor Sato on?", "Team"),
        ("Who manages Edda Lund?", "Bram"),
        ("Who ran in Porto?", "marathon"),
        ("Which languages does Wren Adler know?", "Welsh"),
        ("When do deploys happen?", "Tuesdays"),
        ("Deploy day", "Tuesdays"),
        ("Tell me about Wren Adler.", "Welsh"),
        ("小岚什么时候去游泳？", "游泳"),
        ("游泳", "游泳"),
    ],
)
def test_the_answer_comes_first(question, answer):
    texts, abstention = ask(question)
    assert abstention is None
    assert answer in texts[0]


@pytest.mark.parametrize(
    ("question", "code"),
    [
        ("What is Noor Sato's salary?", "unknown_predicate"),
        ("What is Noor Sato's favourite colour?", "unknown_predicate"),
        ("What is the name of Bram Oduya's cat?", "unknown_predicate"),
        ("what is the name of bram's cat?", "unknown_predicate"),
        ("Which charity marathon did Edda Lund run?", "unknown_predicate"),
        ("What is Wren Adler's plan?", "unknown_predicate"),
        ("What is Ilse Marten's cat named?", "unknown_subject"),
        ("What is Noor Khan's cat named?", "unknown_subject"),
        ("What does Ann Lee collect?", "unknown_subject"),
        ("What does Joanna collect?", "unknown_subject"),
        ("What did Ilse give Noor Sato?", "unknown_subject"),
        ("What is the plan of Ilse Marten?", "unknown_subject"),
        ("When is the invoice due?", "no_evidence"),
        ("What is it?", "no_evidence"),
        ("???", "no_evidence"),
    ],
)
def test_abstains(question, code):
    texts, abstention = ask(question)
    assert (texts, abstention.code) == ([], code)


def test_an_abstention_tells_only_of_the_subject():
    _, abstention = ask("What is the name of Bram Oduya's cat?")
    assert "Bram Oduya" in abstention.message
    assert sorted(abstention.known) == sorted(text for text, about in MEMORIES if about == ["Bram Oduya"])


def test_a_full_answer_is_not_padded():
    assert ask("What is Noor Sato's cat named?")[0] == ["Noor Sato has a cat named Biscuit."]


def test_a_question_about_two_people_is_answered_for_both():
    texts, _ = ask("Where do Noor Sato and Bram Oduya work?")
    assert sorted(texts[:2]) == [
        "Bram Oduya works at a bakery.",
        "Noor Sato has a job at the harbour clinic.",
    ]


def test_a_memory_is_read_with_those_written_beside_it():
    notes = ["visited Oslo", "enjoyed the opera", "knits", "swims", "rows", "sings", "enjoyed the circus"]
    texts, _ = ask("What did Ann enjoy in Oslo?", [(f"Ann {note}.", ["Ann"]) for note in notes])
    assert texts.index("Ann enjoyed the opera.") < texts.index("Ann enjoyed the circus.")


def about(name, *notes):
    return [(f"{name} {note}.", [name]) for note in notes]


def test_what_follows_an_occasion_comes_before_what_precedes_it():
    memories = about(
        "Ann", "knits", "bought a scarf", "visited Oslo", "bought a hat", "swims", "rows", "sings"
    )
    scores = {e.record: e.score for e in Store(memories).ask("Why did Ann visit Oslo?", limit=10).ranked}
    assert scores[2] > scores[3] > scores[1] > scores[0]
    assert scores[3] > scores[4] > scores[5]
    assert 6 not in scores


def test_only_why_and_how_are_answered_with_the_memories_around_a_full_match():
    memories = about("Ann", "sold the boat", "needed the money")
    assert len(ask("Why did Ann sell the boat?", memories)[0]) == 2
    assert len(ask("How did Ann sell the boat?", memories)[0]) == 2
    assert ask("When did Ann sell the boat?", memories)[0] == ["Ann sold the boat."]


def test_an_answer_in_related_words_stands_though_another_subject_has_the_very_words():
    memories = about("Ann", "won a trophy") + about("Bram", "won a prize")
    assert ask("Which prize does Ann have?", memories)[0] == ["Ann won a trophy."]


def test_a_thing_that_the_subject_never_had_tips_a_close_call():
    memories = about("Ann", "repaired a kettle") + about("Bram", "repaired a fence")
    assert ask("When did Ann repair the tractor?", memories)[1].code == "unknown_predicate"
    assert ask("What did Ann skilfully repair?", memories)[0] == ["Ann repaired a kettle."]


@pytest.mark.parametrize(
    "values", [("C", "C#", "C++"), ("O-", "O+"), ("3.1", "3.10"), ("INV-2041", "INV-2042")]
)
def test_signs_and_digits_tell_words_apart(values):
    memories = [(f"Chose {value} in the end.", []) for value in values]
    for value in values:
        assert ask(value, memories)[0] == [f"Chose {value} in the end."]


def test_signs_tell_subjects_apart():
    memories = about("C#", "is fast") + about("C++", "is fast") + about("C", "is fast")
    for name in ("C#", "C++", "C"):
        assert ask(f"Is {name} fast?", memories)[0] == [f"{name} is fast."]


@pytest.mark.parametrize("name", ["Hope Adler", "Will Grant", "May Day"])
def test_a_name_of_common_words_is_a_name(name):
    memories = about(name, "lives in York") + about("Wren Adler", "lives in Leeds and will hope for a grant")
    assert ask(f"Where does {name} live?", memories)[0] == [f"{name} lives in York."]


@pytest.mark.parametrize(
    ("question", "stored", "other"),
    [
        ("is ticket 8812 closed?", "Ticket-8812 is closed.", "Ticket 8821 is closed."),
        ("is inv-2042 paid?", "INV 2042 is paid.", "INV-2041 is paid."),
        ("What changed in v1.2.3?", "Release 1.2.3 fixed the cache.", "Release 1.3.2 fixed export."),
        ("When does BA 1351 leave?", "BA 1351 leaves at nine.", "TP 1351 leaves at seven."),
        ("When does BA 1351 leave?", "BA1351 leaves at nine.", "TP-1351 leaves at seven."),
        ("When does BA1351 leave?", "BA 1351 leaves at nine.", "TP 1351 leaves at seven."),
        ("When does BA 1351 leave?", "BA flight 1351 leaves at nine.", "TP 1351 leaves after BA's."),
        ("Is ID 4411 in stock?", "The ID is SKU 4411, in stock.", "The ID is SKU 4412, in stock."),
        ("Who needs Python 3.10?", "The app needs Python 3.10.", "The tool needs Python 3.1."),
    ],
)
def test_only_the_identifier_that_was_asked_for_answers(question, stored, other):
    assert ask(question, [(stored, []), (other, [])])[0] == [stored]
    assert ask(question, [(other, [])])[0] == []


def test_the_abstention_names_a_number_with_its_code():
    why = ask("When does BA 1351 leave?", [("TP 1351 leaves after BA's.", [])])[1]
    assert why.reason == "No memory about BA has BA 1351."


@pytest.mark.parametrize("label", ["", "Invoice "])
@pytest.mark.parametrize("query", ["Is INV-2042 or INV-2041 late?", "Compare INV-2041 and INV-2042"])
def test_the_holders_of_either_identifier_answer(label, query):
    memories = [each for n in (2041, 2042, 2043) for each in about(f"{label}INV-{n}", "is late")]
    assert sorted(ask(query, memories)[0]) == [text for text, _ in memories[:2]]


@pytest.mark.parametrize(
    ("question", "is_answered"),
    [
        ("I'm in room 12. What am I allergic to?", True),
        ("Am I allergic? I need COVID-19 jabs", True),
        ("Am I allergic to E220?", False),
        ("It has E220. Am I allergic to it?", False),
        ("I'm in room 12. Who is allergic?", False),
    ],
)
def test_an_identifier_in_passing_does_not_veto_a_memory_that_has_none(question, is_answered):
    memories = [("Is allergic to penicillin", []), ("Is allergic to E330", [])]
    assert ask(question, memories)[0] == ["Is allergic to penicillin"] * is_answered


@pytest.mark.parametrize(
    ("query", "is_fact"),
    [
        ("Where do I live?", True),
        ("Can you remind me of my shoe size?", True),
        ("my salary", True),
        ("Ann's salary", True),
        ("What did Ann recommend?", True),
        ("Could you suggest a snack?", False),
        ("What should I cook?", False),
        ("Plan my week", False),
        ("food preferences", False),
    ],
)
def test_a_request_is_told_from_a_question_of_fact(query, is_fact):
    assert recall.read(query).asks_for_fact == is_fact


def test_a_common_word_hides_neither_the_subjects_memory_nor_an_old_rival():
    crowd = [(f"Guest{n} repaired things.", [f"Guest{n}"]) for n in range(300)]
    memories = about("Ann", "repaired a kettle") + about("Bram", "repaired a fence") + crowd
    assert ask("What did Ann repair?", memories)[0] == ["Ann repaired a kettle."]
    assert ask("When did Ann repair the fence?", memories)[1].code == "unknown_predicate"


@pytest.mark.parametrize(
    ("query", "subject"),
    [
        ("Pia Norr INV-2041", "Pia Norr"),
        ("INV-2041 Pia Norr", "Pia Norr"),
        ("Pia Norr, INV-2041", "Pia Norr"),
        ("Pia INV-2041", "Pia"),
        ("Pia Norr PayPal", "Pia Norr"),
    ],
)
def test_keywords_beside_a_name_are_no_part_of_it(query, subject):
    store = Store(about("Pia Norr", "paid INV-2041 by PayPal", "disputes INV-2042"))
    assert [(each.record, each.why.subject) for each in store.ask(query).ranked] == [(0, subject)]


def test_a_known_name_with_an_unknown_identifier_is_told_from_a_longer_name():
    memories = about("Pia Norr", "paid INV-2041")
    assert "about Pia Norr has INV-2043" in ask("Pia Norr INV-2043", memories)[1].message
    assert ask("Pia Norr Berg", memories)[1].code == "unknown_subject"


@pytest.mark.parametrize(
    ("query", "subjects"),
    [
        ("Dietary Restrictions", []),
        ("User Preferences", ["User"]),
        ("Can you recommend a book like Dune?", []),
        ("Write a SQL query", []),
        ("I fly to Tokyo on Monday, can you book a seat?", []),
        ("Ilse Marten", ["Ilse Marten"]),
        ("Rose Baker", ["Rose Baker"]),
        ("Recommend a book for Ilse", ["Ilse"]),
        ("Does Ilse like Dune?", ["Ilse"]),
    ],
)
def test_capitals_in_a_request_or_a_topic_need_not_be_its_subject(query, subjects):
    found = Store(about("user", "rows")).found
    assert [each.name for each in recall.parties(recall.read(query), found, by_meaning=True)] == subjects
