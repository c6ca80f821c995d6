"""The API's answers, put into words for a model. Stored text is always quoted, so it cannot pose as ours."""

import json
import re
from collections.abc import Iterable
from typing import Any

from .. import values
from ..values import Memory, Outcome, Review
from .tool import Reply

NEXT_STEP = {
    Outcome.ADMITTED: "It is stored and active.",
    Outcome.DUPLICATE: "It was already stored. Nothing more to do.",
    Outcome.QUARANTINED: "It is held for a person to review and is not active. Do not resend or reword it, "
    "and do not say that it was saved.",
    Outcome.OUTRANKED: "A more trusted source holds this place. Use the current value.",
    Outcome.STALE: "The reservation failed and nothing was stored. Look at the current value, then reserve "
    "again if the change is still right.",
    Outcome.REFUSED: "Nothing was stored. Where the reasons name words, correct the claim or quote evidence "
    "that says it. Never drop or invent evidence, or disguise a name, to get past a refusal.",
}
OUTCOMES = "The outcome is one of:\n" + "\n".join(f"- {name}: {step}" for name, step in NEXT_STEP.items())
_WEAK = 0.3  # a score under which a result is as a rule a near miss
_NOT_TAKEN = (Outcome.OUTRANKED, Outcome.STALE, Outcome.REFUSED)


def quoted(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", text)  # line breaks too


def line(memory: Memory) -> str:
    key = f", key {quoted(memory.key)}" if memory.key else ""
    text = "(erased)" if memory.text is None else quoted(memory.text)
    doubts = (
        ", unverified" * (memory.grounding == "unverified")
        + ", disputed: it may be out of date" * memory.disputed
    )
    return f"{text} (id {memory.id}{key}, {memory.status}, from {memory.source}{doubts})"


def bullets(heading: str, lines: Iterable[str]) -> str:
    return "\n".join([heading, *(f"- {each}" for each in lines)])


def written(result: values.WriteResult) -> Reply:
    lines = [_reason(reason) for reason in result.reasons]
    lines += [f"memory: {result.memory.id}"] if result.memory else []
    lines += [f"review: {result.review}"] if result.review else []
    lines += [f"current: {line(memory)}" for memory in result.current]
    text = bullets(f"{result.outcome}. {NEXT_STEP[result.outcome]}", lines)
    return Reply(text, result, is_error=result.outcome in _NOT_TAKEN, advice=NEXT_STEP[result.outcome])


def _reason(reason: values.Reason) -> str:
    explanation = " ".join(filter(None, [reason.message, reason.hint]))
    words = f" Words at fault: {quoted(reason.words)}" if reason.words else ""
    return f"{reason.code}: {quoted(explanation)}{words}"


def changed(memory: Memory) -> Reply:
    state = f"Importance {memory.importance:g}{', pinned' if memory.pinned else ''}"
    return Reply(f"{state}: {line(memory)}", {"memory": memory})


def listed(memories: list[Memory]) -> Reply:
    heading = f"Found {len(memories)}:" if memories else "No memory matches."
    return Reply(bullets(heading, map(line, memories)), {"memories": memories}, advice=caution(memories))


def caution(memories: Iterable[Memory]) -> str:
    return "A memory that is `disputed` may be out of date." * any(each.disputed for each in memories)


def recalled(recall: values.Recall) -> Reply:
    notice = f"{recall.partial} " if recall.partial else ""
    if not (why := recall.abstained):
        found = (f"{line(each.memory)}, match {each.score:.2f}" for each in recall.results)
        is_weak = all(each.score < _WEAK for each in recall.results)
        weak = "These match weakly: use one only if it says what was asked. " * is_weak
        advice = weak + caution(each.memory for each in recall.results)
        return Reply(
            bullets(f"{notice}{weak}Found {len(recall.results)}:", found), recall, advice=advice.strip()
        )
    advice = f"Memory holds no answer ({why.code}), so do not guess one."
    heading = f"{notice}{advice} {quoted(why.message)}"
    return Reply(bullets(heading, (f"known: {quoted(each)}" for each in why.known)), recall, advice=advice)


def review_line(review: Review) -> str:
    state = f"decided: {review.decision.choice}" if review.decision else review.status
    codes = ", ".join(dict.fromkeys(reason.code for reason in review.reasons))
    rivals = "".join(f" against {line(rival)}" for rival in review.rivals)
    if more := review.rival_count - len(review.rivals):
        rivals += f" and {more} more"
    about = f"{state}; held for {codes}; version {review.version}"
    return f"Review {review.id} ({about}): {line(review.memory)}{rivals}"


def queue(reviews: list[Review], limit: int) -> Reply:
    """`reviews` holds one more than `limit` when the queue goes on."""
    shown, more = reviews[:limit], len(reviews) > limit
    heading = (
        f"Waiting for a person{f' (the oldest {limit})' if more else ''}:" if shown else "Nothing is held."
    )
    return Reply(bullets(heading, map(review_line, shown)), {"reviews": shown, "more": more})


def event_line(event: values.Event) -> str:
    change = "" if event.new is None else f": {'' if event.old is None else f'{event.old} → '}{event.new}"
    reason = f", reason {_code_span(event.reason)}" if event.reason else ""
    return f"{event.at:%Y-%m-%d %H:%M:%S} UTC **{event.type}** by `{event.actor}`{change}{reason}"


def timeline(provenance: values.Provenance) -> Reply:
    memory = provenance.memory
    text = "(erased)" if memory.text is None else _code_span(memory.text)
    about = f"From `{memory.source}`, {memory.grounding}, now {memory.status}."
    heading = f"## Memory {memory.id}\n\n{text}\n\n{about}\n"
    markdown = bullets(heading, map(event_line, provenance.events))
    return Reply(markdown, {**dict(provenance), "markdown": markdown})


def _code_span(text: str) -> str:
    """Markdown in which nothing of the text is markup (CommonMark 6.1)."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}{quoted(text)}{fence}"
