"""The store: its list, a memory's page and what can be done there, and documents."""

import json
from typing import Any, get_args

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from governance import clock
from governance.actions import feedback, reads, remove
from governance.errors import Conflict, Forbidden, Invalid, Throttled
from governance.models import Memory, Status
from governance.queries import background, disputes, documents, events, memories, paging, recall
from governance.queries.actors import DECIDERS, Actor
from review import access
from review.views import exhibits, significance
from review.views.filters import MemoryFilters

_SENTENCES = 200  # on a page
_PLOTTED = 200
_ANSWERS = 20
_DONE = {
    "important": "Marked as important.",
    "unimportant": "Marked as unimportant.",
    "pin": "Pinned: it no longer fades.",
    "unpin": "Unpinned.",
    "archive": "Archived. Agents no longer read it.",
    "delete": "Deleted. Agents no longer read it.",
    "restore": "Restored.",
}


@access.console()
def listed(request: HttpRequest, actor: Actor) -> HttpResponse:
    filters = MemoryFilters(request)
    context: dict[str, Any] = {"filters": filters, "sources": background.source_names(actor=actor)}
    try:
        context |= _found(request, filters, actor)
    except Invalid as problem:  # beside the form, since a filter may be half typed
        return render(request, "memories/list.html", context | {"problem": problem}, status=problem.status)
    return render(request, "memories/list.html", context)


def _found(request: HttpRequest, filters: MemoryFilters, actor: Actor) -> dict[str, Any]:
    """A search shows what recall answers. If it abstains, or on request, all that hold a word of it."""
    wanted, question, answer, now = filters.wanted(), filters.question(_ANSWERS), None, clock.now()
    cursor = request.GET.get("cursor")
    if question and not (cursor or request.GET.get("words")):
        with reads.not_shown():
            answer = recall.recall(actor, question)
    hits = {hit.memory: hit for hit in answer.results} if answer else {}
    reads.note(hits)
    page = paging.Page(list(hits)) if hits else memories.listed(wanted, actor=actor, cursor=cursor)
    return {
        "wanted": wanted,
        "question": question,
        "answer": answer,
        "page": page,
        "rows": [
            (each, each.status_at(now), memories.score(each, actor, now), hits.get(each))
            for each in page.items
        ],
        "disputed": disputes.among(page.items),
    }


@access.console()
def key_history(request: HttpRequest, actor: Actor) -> HttpResponse:
    """Every event of every memory that has stood under a key, or tried to."""
    given = MemoryFilters(request).given
    if "key" not in given:
        raise Invalid("key: name the key whose history you want")
    wanted = events.EventFilter(key=given["key"], scope=given.get("scope"))
    page = events.listed(wanted, actor=actor, cursor=request.GET.get("cursor"), newest_first=True)
    found = exhibits.memories_in(page.items, actor)
    rows = [(event, found.get(event.memory_id)) for event in page.items]
    return render(request, "memories/key.html", {"wanted": wanted, "page": page, "rows": rows})


@access.console(post=DECIDERS)
def show(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    refusal = None
    if request.method == "POST":
        try:
            messages.success(
                request, _act(id, request.POST.get("action"), request.POST.get("reason", ""), actor)
            )
            return redirect("memory", id)
        except (Conflict, Forbidden, Invalid, Throttled) as problem:
            refusal = problem
    context = _about(memories.find(id, actor=actor), actor, request.GET.get("cursor"))
    context |= {"refusal": refusal, "reason": request.POST.get("reason", "")}
    return render(request, "memories/memory.html", context, status=refusal.status if refusal else 200)


@access.console()
def document(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    """With `memory`, opens at that memory's quote and marks it."""
    found = documents.find(id, actor=actor)
    quoting = memories.find(uid, actor=actor) if (uid := request.GET.get("memory")) else None
    if quoting and quoting.document_id != found.id:
        quoting = None
    cited = quoting.receipt["first"] if quoting and quoting.receipt else None
    first = (cited or 0) // _SENTENCES * _SENTENCES
    if cursor := request.GET.get("cursor"):
        first = min(max(paging.numbers_in(cursor, 1)[0], 0), found.size - 1)
    end = min(first + _SENTENCES, found.size)
    context = {
        "section": "memories",
        "document": found,
        "passages": exhibits.passages(documents.sentences(found, first, end - 1), quoting),
        "cited": cited,
        "first": first,
        "end": end,
        "earlier": str(max(first - _SENTENCES, 0)),
        "citing": background.citing(id, actor=actor, cursor=request.GET.get("citing")),
    }
    return render(request, "memories/document.html", context)


def _act(uid: str, action: Any, reason: str, actor: Actor) -> str:
    if action == "delete":
        remove.delete(uid, reason, actor=actor)
    elif action not in get_args(feedback.Action):
        raise Invalid(f"action: must be one of {', '.join(_DONE)}")
    elif feedback.give(uid, action, reason, actor=actor).status == Status.PENDING:
        return "Something else holds its place now, so it is held for review."
    return _DONE[action]


def _about(memory: Memory, actor: Actor, cursor: str | None) -> dict[str, Any]:
    now, half_life = clock.now(), actor.policy.settings.half_life_days
    moves = events.EventFilter(memory=memory, types=(*significance.VOTES, *significance.PINS))
    changes = events.listed(moves, actor=actor, limit=_PLOTTED, newest_first=True).items[::-1]
    metadata = memory.content.metadata
    return {
        "memory": memory,
        "status": memory.status_at(now),
        "score": memories.score(memory, actor, now),
        "half_life": half_life,
        "plot": significance.plot(memory, changes, half_life, now),
        "timeline": events.listed(events.EventFilter(memory=memory), actor=actor, cursor=cursor),
        "chain": background.chain(memory, actor=actor),
        "reviews": background.reviews_of(memory, actor=actor),
        "disputed": disputes.among([memory]),
        "flags": background.flags(memory, actor=actor),
        "evidence": exhibits.evidence(memory),
        "metadata": json.dumps(metadata, indent=2, ensure_ascii=False) if metadata else "",
    }
