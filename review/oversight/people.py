"""A person's page. Names travel in forms; an address holds only the id of a record that leads to them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect

from governance import clock, inputs
from governance.actions import erase
from governance.errors import Conflict, Invalid
from governance.models import Memory
from governance.models.reads import Reader
from governance.queries import deadlines, lifts, paging, people, reads
from governance.queries.actors import ADMINS, OVERSEERS, Actor
from governance.queries.closure import Possible
from governance.queries.people import PersonFile, Who
from governance.rules.why import Why
from governance.transfer import exporter
from review.access import console
from review.oversight.common import as_download, lines, page, posted, refusals_on, split
from review.oversight.erasures import request_rows


class WhoForm(forms.Form):
    subject = forms.CharField(label="Whole name", required=False, help_text="Case and accents do not matter.")
    scope = forms.CharField(
        required=False, help_text="If your agents keep one scope for each user, the scope is enough."
    )
    aliases = forms.CharField(
        required=False, widget=lines(2), help_text="Other names, handles or addresses, one on each line."
    )

    def who(self) -> Who:
        given = self.cleaned_data | {"aliases": split(self.cleaned_data["aliases"])}
        if not (given["subject"] or given["scope"]):
            raise Invalid("Give a name or a scope.")
        if given["aliases"] and not given["subject"]:
            raise Invalid("aliases: go with a name")
        return inputs.parse(Who, {name: value for name, value in given.items() if value})


@console(get=OVERSEERS, post=OVERSEERS)
def look_up(request: HttpRequest, actor: Actor) -> HttpResponse:
    """It changes nothing. It is a POST so that the name enters no URL, history or proxy's log."""
    if chosen := request.POST.get("who"):  # a candidate, or the next page
        return _page(request, actor, _parsed(chosen))
    form = WhoForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            return _page(request, actor, form.who())
    return page(request, "people", form=form)


@console(get=OVERSEERS)
def show(request: HttpRequest, actor: Actor, kind: str, uid: str) -> HttpResponse:
    return _page(request, actor, people.reached_from(kind, uid, actor=actor))


@console(get=(), post=ADMINS)
def record_request(request: HttpRequest, actor: Actor) -> HttpResponse:
    """For one that came by mail or telephone, so that it has a due date too."""
    filed = erase.request(_parsed(request.POST.get("who", "")).target, actor=actor)
    messages.success(request, "The request is recorded. Nothing is erased until an admin approves it.")
    return redirect("erasure", filed.uid)


@console(get=(), post=OVERSEERS)
def export(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    chunks = exporter.export(actor=actor, target=_parsed(request.POST.get("who", "")).target)
    response = StreamingHttpResponse(chunks, content_type=exporter.MEDIA_TYPE)
    return as_download(response, f"memdocket-{actor.tenant.name}-person-{clock.now():%Y-%m-%d}.jsonl")


def _parsed(chosen: str) -> Who:
    try:
        return Who.model_validate_json(chosen)
    except ValueError:
        raise Invalid("The form does not say whom to look up. Look them up again.") from None


def _page(request: HttpRequest, actor: Actor, who: Who) -> HttpResponse:
    try:
        file = people.file_on(who, actor=actor)
    except Conflict as ambiguity:
        candidates = [
            (
                each,
                who.model_copy(
                    update={name: each[name] for name in ("subject_id", "scope")}
                ).model_dump_json(),
            )
            for each in ambiguity.details["candidates"]
        ]
        return page(request, "people", form=WhoForm(), candidates=candidates)
    if request.method == "POST" and (address := people.address_of(who, file)):
        return redirect("person", *address)
    named = who.model_copy(update={"subject": file.name})  # a request should say whom it is about
    return page(
        request,
        "person",
        who=named,
        target_json=named.target.model_dump_json(),
        who_json=named.model_dump_json(),
        **_sections(request, actor, file),
    )


def _sections(request: HttpRequest, actor: Actor, file: PersonFile) -> dict[str, Any]:
    lifted = lifts.of(file.certified)
    return {
        "file": file,
        "requests": request_rows(file.requests, actor),
        "certificates": [(each, lifted.get(each.id)) for each in file.certified],
        "reads": _reads(request, actor, file),
        "has_open_request": any(each.status in deadlines.OPEN for each in file.requests),
        "stopped": any(hold.released_at is None for hold in file.holds),
        **{
            name: _part(request, name, getattr(file, name))
            for name in ("memories", "mentioned_in", "possible")
        },
    }


def _reads(request: HttpRequest, actor: Actor, file: PersonFile) -> list[tuple[str, str, paging.Page[Any]]]:
    """Apart, or agents' many reads would bury the few by people."""
    records, given, found = [*file.memories, *file.mentioned_in], request.POST or request.GET, []
    for name, title, readers in (
        ("staff_reads", "Reads by people and staff tokens", [Reader.PERSON, Reader.STAFF_TOKEN]),
        ("agent_reads", "Reads by agents", [Reader.AGENT]),
    ):
        part = reads.of_memories(records, readers, actor=actor, limit=10, cursor=given.get(name))
        found.append((name, title, part))
    return found


def _part(request: HttpRequest, name: str, rows: list[Any]) -> paging.Page[Any]:
    return paging.of_list(rows, _place, (request.POST or request.GET).get(name))


def _place(row: Memory | Possible) -> int:
    """Memories newest first, and possible matches by their reason."""
    return row.id if isinstance(row, Memory) else int(row.id[:12], 16) - (list(Why).index(Why(row.why)) << 48)
