"""Reading memories, and what may be done to one."""

from typing import Literal

from django.http import HttpResponse
from ninja import Query, Router
from pydantic import Field, Json
from typing_extensions import TypedDict

from governance import inputs, limits
from governance.actions import feedback, reads, remove, restore
from governance.api import shapes, writes
from governance.api.replies import Listing, gives, gives_text, listing, reply
from governance.api.requests import Moment, Paged, Reasoned, Request, Scoped, ScopedPage
from governance.models import Status
from governance.queries import compiled, events, filters, memories, recall, scopes

router = Router()


class MemoryQuery(ScopedPage, filters.Filter):
    key: inputs.Key | None = None
    subject: inputs.Label | None = None
    source: inputs.Label | None = None
    status: Status | Literal["any"] = Status.ACTIVE
    q: inputs.QueryText | None = Field(None, description="Words to search for.")
    as_of: Moment | None = Field(None, description="What the store held at this moment.")
    tags: inputs.Labels = Field([], description="It has every one of these: repeat the parameter.")
    metadata: Json[inputs.Metadata] | None = Field(None, description="A JSON object of values that it has.")


class ScopeQuery(Paged):
    prefix: inputs.LabelOrBlank = Field("", description="Only the scopes whose names start with this.")


class CompiledQuery(Scoped):
    max_bytes: int = Field(compiled.DEFAULT_BYTES, ge=1, le=limits.REQUEST)


class Feedback(Reasoned):
    action: feedback.Action


class Provenance(TypedDict):
    memory: shapes.Memory
    events: list[shapes.Event]


class Why(TypedDict):
    words: float
    meaning: float | None
    reranker: float | None
    reader: float | None
    identifiers: list[str]
    subject: str | None
    context: float
    unconfirmed: list[str]


class Hit(TypedDict):
    memory: shapes.Memory
    score: float
    why: Why


class Abstention(TypedDict):
    code: str
    message: str
    known: list[str]


class Recalled(TypedDict):
    results: list[Hit]
    abstained: Abstention | None
    searched_by: Literal["words", "meaning", "reranker"]
    partial: str | None


# All methods of one path must share a router, or the first to be added answers 405 for the rest.
@writes.router.get("/memories", tags=["memories"], **gives(Listing[shapes.Memory]))
def list_memories(request: Request, query: Query[MemoryQuery]) -> HttpResponse:
    """Best score first; with `q`, most relevant first."""
    given = query.model_dump(exclude={"limit", "cursor", *filters.Filter.model_fields})
    wanted = memories.MemoryFilter(**given, having=query)
    if query.q or query.key or query.subject or query.narrows:
        reads.note_search()
    page = memories.listed(wanted, actor=request.auth, limit=query.limit, cursor=query.cursor)
    return reply({"items": shapes.memories(page.items, request.auth), "next": page.next})


@router.get("/scopes", **gives(Listing[str]))
def list_scopes(request: Request, query: Query[ScopeQuery]) -> HttpResponse:
    """The scopes with an active memory that this token may read. Only a null `next` ends the list."""
    reads.note_search()
    return listing(
        scopes.listed(query.prefix, actor=request.auth, limit=query.limit, cursor=query.cursor), str
    )


@router.get("/memories/{id}", **gives(shapes.Memory))
def read_memory(request: Request, id: str, query: Query[Scoped]) -> HttpResponse:
    return reply(shapes.memory(memories.find(id, actor=request.auth, scope=query.scope), request.auth))


@router.get("/memories/{id}/provenance", **gives(Provenance))
def read_provenance(request: Request, id: str, query: Query[Scoped]) -> HttpResponse:
    """The memory and its events, oldest first."""
    memory, history = events.provenance(id, actor=request.auth, scope=query.scope)
    return reply(
        {
            "memory": shapes.memory(memory, request.auth),
            "events": shapes.events(history, request.auth, query.scope),
        }
    )


@router.post("/memories/{id}/feedback", **gives(shapes.Memory))
def give_feedback(request: Request, id: str, body: Feedback) -> HttpResponse:
    memory = feedback.give(id, body.action, body.reason or "", actor=request.auth, scope=body.scope)
    return reply(shapes.memory(memory, request.auth))


@router.post("/memories/{id}/delete", **gives(shapes.Memory))
def delete_memory(request: Request, id: str, body: Reasoned = Reasoned()) -> HttpResponse:
    """A tombstone: the text and history stay, and it can be restored."""
    memory = remove.delete(id, body.reason or "", actor=request.auth, scope=body.scope)
    return reply(shapes.memory(memory, request.auth))


@router.post("/memories/{id}/restore", **gives(shapes.Memory))
def restore_memory(request: Request, id: str, body: Reasoned = Reasoned()) -> HttpResponse:
    """If its key has been taken since, the memory comes back as `pending`, with a review."""
    memory = restore.restore(id, body.reason or "", actor=request.auth, scope=body.scope)
    return reply(shapes.memory(memory, request.auth))


@router.post("/recall", **gives(Recalled))
def recall_memories(request: Request, body: recall.Question) -> HttpResponse:
    """The memories that answer a question, or an abstention that says what is known."""
    with reads.not_shown() as candidates:
        answer = recall.recall(request.auth, body)
    reads.note_search()
    reads.note(hit.memory for hit in answer.results)
    reads.note_quoted(candidates, answer.abstained.known if answer.abstained else ())
    shown = shapes.memories([hit.memory for hit in answer.results], request.auth)
    hits = [
        {"memory": memory, "score": hit.score, "why": hit.why._asdict()}
        for memory, hit in zip(shown, answer.results, strict=True)
    ]
    why = answer.abstained
    return reply(
        {
            "results": hits,
            "abstained": why and {"code": why.code, "message": why.message, "known": why.known},
            "searched_by": answer.searched_by,
            "partial": answer.partial,
        }
    )


@router.get("/compiled", **gives_text("text/markdown"))
def compile_memories(request: Request, query: Query[CompiledQuery]) -> HttpResponse:
    """The active memories as Markdown, best first."""
    text = compiled.markdown(actor=request.auth, scope=query.scope, max_bytes=query.max_bytes)
    return HttpResponse(text, "text/markdown; charset=utf-8")
