"""A travel assistant's memory. It needs OPENAI_API_KEY."""

from memdocket.mem0 import Memory

config = {
    "llm": {"provider": "openai", "config": {"model": "gpt-4.1-mini"}},
}

with Memory.from_config(config) as memory:
    conversation = [
        {"role": "user", "content": "I live in Austin. I am allergic to peanuts."},
        {"role": "assistant", "content": "Noted. Where would you like to go?"},
    ]
    for added in memory.add(conversation, user_id="ines")["results"]:
        print(added["event"], added["memory"])
    memory.add("I live in Oslo.", user_id="omar")

    [home] = memory.search("Where does the user live?", filters={"user_id": "ines"}, top_k=1)["results"]
    print("Found:", home["memory"])

    memory.update(home["id"], "User lives in Denver")
    for change in memory.history(home["id"]):
        print(change["event"], change["old_memory"], "->", change["new_memory"])

    memory.delete_all(user_id="ines")
    for user in ("ines", "omar"):
        print(user, [each["memory"] for each in memory.get_all(filters={"user_id": user})["results"]])
