"""What must not count around a decision: a later vote, and a reviewer's own text."""


def test_a_vote_ends_no_undo(chat, reviewer):
    chat.admit("Has 2 children", scope="u")
    held = chat.write("Has 3 children", scope="u")
    reviewer.decide(held["review"], "new").raise_for_status()
    chat.post(f"/memories/{held['memory']['id']}/feedback", action="important", scope="u").raise_for_status()
    reviewer.post(f"/reviews/{held['review']}/undo").raise_for_status()
    assert [each["text"] for each in chat.items("/memories", scope="u")] == ["Has 2 children"]


def test_keeping_ones_own_rewrite_earns_no_trust(chat, reviewer):
    chat.admit("Has 2 children", scope="u")
    held = chat.write("Has 3 children", scope="u")
    reviewer.decide(held["review"], "edit", text="Has 4 children").raise_for_status()
    reviewer.decide(chat.write("Has 5 children", scope="u")["review"], "old").raise_for_status()
    trust = {each["name"]: each["trust"] for each in reviewer.items("/sources")}
    assert trust["chat"] < trust[reviewer.actor.name] == 0.5
