"""Which of a conversation's words an extracted memory is judged against."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

_MOST_BYTES = 64 * 1024  # the server's limit


def for_claim(claim: str, role: str | None, messages: Sequence[Mapping[str, Any]]) -> tuple[str, str | None]:
    """The quote and its speaker: the user, or the assistant if the model credits it, but never both."""
    turns = [each for each in messages if isinstance(each.get("content"), str) and each["content"].strip()]
    by_user, by_assistant = ([t for t in turns if t.get("role") == each] for each in ("user", "assistant"))
    said = (by_assistant or by_user) if role == "assistant" else (by_user or by_assistant)
    said = said or turns
    words = _words(claim)
    named = [turn for turn in said if turn.get("name") and _words(str(turn["name"])) <= words]
    speaker = "Assistant" if said is by_assistant else None
    if len({turn["name"] for turn in named}) == 1:
        said, speaker = named, str(named[0]["name"])
    quote = _fitted("\n".join(turn["content"] for turn in said), words)
    # With no words at all, the claim must still meet the gate, and not pass as one that needs no evidence.
    return quote or "(no message)", speaker


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _fitted(text: str, words: set[str]) -> str:
    """Of a text that is too long, the sentences that share most with the claim, in their order."""
    if len(text.encode()) <= _MOST_BYTES:
        return text
    sentences = re.split(r"(?<=[.!?。])\s+|\n+", text)
    kept, room = [], _MOST_BYTES
    for at in sorted(range(len(sentences)), key=lambda at: -len(words & _words(sentences[at]))):
        if (size := len(sentences[at].encode()) + 1) <= room:
            kept.append(at)
            room -= size
    return "\n".join(sentences[at] for at in sorted(kept))
