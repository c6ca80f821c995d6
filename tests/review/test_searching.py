"""The console searches as recall does."""

from django.utils.html import strip_tags


def shown(response):
    return [row[0].uid for row in response.context["rows"]]


def test_it_shows_what_recall_answers_and_why(crm, desk):
    crm.admit("Pia Norr paid invoice INV-2041.", scope="a", tags=["paid"], metadata={"n": 2, "by": "card"})
    crm.admit("Pia Norr disputes invoice INV-2041.", scope="a", key="dispute")
    crm.admit("The invoice printer is broken.", scope="a")
    asked = {"scope": "a", "q": "Pia Norr invoice INV-2041"}

    def recalled(**more):
        return [
            hit["memory"]["id"]
            for hit in crm.post("/recall", query=asked["q"], scope="a", **more).json()["results"]
        ]

    page = desk.get("/memories/", asked)
    assert shown(page) == recalled()
    assert len(shown(page)) == page.text.count("Why it ranks here") == 2
    assert "100% of the words" in page.text
    assert len(shown(desk.get("/memories/", asked | {"words": 1}))) == 3
    for typed in ({"tags": "Paid, "}, {"metadata": "by = card"}, {"metadata": '{"n": 2}'}):
        assert shown(desk.get("/memories/", asked | typed)) == recalled(tags=["paid"])
    assert len(recalled(tags=["paid"])) == 1


def test_it_says_when_an_agent_would_get_no_answer(crm, desk):
    memory = crm.admit("Pia Norr lives in Ghent.")
    page = desk.get("/memories/", {"q": "What car does Pia Norr drive?"})
    assert "An agent would get no answer" in page.text
    assert "There are memories about Pia Norr, but none answers this." in page.text
    assert shown(page) == [memory]


def test_it_asks_for_the_scope_only_where_none_was_given(desk):
    pages = [desk.get("/memories/", {"q": "Where do I live?", "scope": scope}) for scope in ("", "a")]
    assert ["give the scope" in page.text for page in pages] == [True, False]


def test_a_half_typed_filter_is_explained_beside_the_form(desk):
    page = desk.get("/memories/", {"metadata": "trip", "q": "tent"})
    assert page.status_code == 422
    assert all(part in page.text for part in ("write name=text", 'value="trip"', 'value="tent"'))


def test_it_shows_what_a_memory_owes_to_those_around_it(crm, desk, judge):
    crm.admit("Pia Norr visited Oslo.")
    crm.admit("Pia Norr enjoyed the opera.")
    question = "Why did Pia Norr enjoy Oslo?"
    context = crm.post("/recall", query=question).json()["results"][0]["why"]["context"]
    assert f"Memories around it {context:.2f}" in desk.get("/memories/", {"q": question}).text


def test_it_shows_what_a_memory_does_not_bear_out(crm, desk, judge):
    crm.admit("Swims on Tuesdays")
    question = judge.means["Swims on Tuesdays"] = "Which sport do I do on Thursdays?"
    assert "Does not bear out “Thursdays”" in " ".join(
        strip_tags(desk.get("/memories/", {"q": question}).text).split()
    )
