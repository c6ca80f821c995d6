"""Certificates of erasure: finding one, checking it against the store as it is now, and taking it away."""

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse

from governance import clock, limits
from governance.models import Erasure
from governance.queries import erasures, probe
from governance.queries.actors import OVERSEERS, Actor
from review.access import console
from review.oversight.common import as_download, page, posted


class LookUpForm(forms.Form):
    name = forms.CharField(max_length=limits.LABEL)


@console(get=OVERSEERS, post=OVERSEERS)
def listed(request: HttpRequest, actor: Actor) -> HttpResponse:
    """A look-up changes nothing. It is a POST so that the name enters no URL, history or proxy's log."""
    form = LookUpForm(posted(request))
    name = form.cleaned_data["name"] if form.is_valid() else None
    found = erasures.certified(name, actor=actor, cursor=(request.POST or request.GET).get("cursor"))
    rows = [(each, erasures.certificate_of(each)["body"], erasures.reason_of(each)) for each in found.items]
    return page(request, "certificates", form=form, name=name, found=found, rows=rows)


@console(get=OVERSEERS)
def show(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    return certificate_page(request, actor, erasures.find_certified(uid, actor=actor))


def certificate_page(
    request: HttpRequest, actor: Actor, erasure: Erasure, salt: str | None = None
) -> HttpResponse:
    certificate, live = erasures.certificate_of(erasure), erasures.verify_live(erasure, actor=actor)
    return page(
        request,
        "certificate",
        erasure=erasure,
        certificate=certificate,
        body=certificate["body"],
        reason=erasures.reason_of(erasure),
        salt=salt,
        now=clock.now(),
        verifies=all(check["passed"] for check in live),
        live=[(each, probe.MEANINGS.get(each["name"])) for each in live],
        signed=[(each, probe.MEANINGS.get(each["name"])) for each in certificate["body"]["checks"]],
    )


@console(get=OVERSEERS)
def download(request: HttpRequest, actor: Actor, uid: str) -> HttpResponseBase:
    erasure = erasures.find_certified(uid, actor=actor)
    response = JsonResponse(erasures.certificate_of(erasure), json_dumps_params={"indent": 2})
    return as_download(response, f"certificate-{erasure.uid}.json")
