"""The one place where a reply, of the API or the console, is recorded as a read of what it opened."""

from collections.abc import Callable, Iterator
from functools import partial

from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse

from governance.actions import reads
from review import access

Handler = Callable[[HttpRequest], HttpResponseBase]


def record_reads(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        opened = reads.Opened()
        with reads.noted_in(opened):
            response = get_response(request)
        if isinstance(response, StreamingHttpResponse):
            if request.resolver_match:  # not a static file
                finish = partial(_record, request, response, opened)
                response.streaming_content = _watched(iter(response), opened, finish)
        elif isinstance(response, HttpResponse) and response.content:  # a redirect shows nothing
            _record(request, response, opened)
        return response

    return middleware


def _watched(chunks: Iterator[bytes], opened: reads.Opened, finish: Callable[[], None]) -> Iterator[bytes]:
    try:
        while True:
            with reads.noted_in(opened):
                chunk = next(chunks, None)
            if chunk is None:
                return
            yield chunk
    finally:
        finish()


def _is_file(response: HttpResponseBase) -> bool:
    return response.get("Content-Disposition", "").startswith("attachment")


def _record(request: HttpRequest, response: HttpResponseBase, opened: reads.Opened) -> None:
    is_file, match = _is_file(response), request.resolver_match
    if match is None or not (opened.memories or opened.documents or opened.searched or is_file):
        return
    if actor := getattr(request, "auth", None) or access.current_actor(request):
        may_repeat = actor.is_person and request.method == "GET" and access.is_fragment(request)
        reads.record(
            opened,
            f"{request.method} /{match.route}",
            actor=actor,
            reply=getattr(response, "content", b""),
            is_file=is_file,
            poll=request.get_full_path() if may_repeat else None,
        )
