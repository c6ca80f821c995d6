"""Certificates of erasure: finding one, checking it against the store as it is now, and taking it away."""

import base64

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse

from governance import clock, limits
from governance.actions import erase
from governance.proofs import certificates
from governance.queries import erasures, probe
from governance.queries.actors import ADMINS, OVERSEERS, Actor
from review.access import console, is_fragment
from review.oversight.common import as_download, page, posted
from review.oversight.drafts import Drafts


class LookUpForm(forms.Form):
    name = forms.CharField(max_length=limits.LABEL)


class NameForm(forms.Form):
    name = forms.CharField(max_length=limits.LABEL, label="Whole name, alias or scope")
    salt = forms.CharField(max_length=100, help_text="As it was handed out with the certificate.")

    def clean_salt(self) -> bytes:
        try:
            return base64.b64decode(self.cleaned_data["salt"], validate=True)
        except ValueError:
            raise forms.ValidationError("A salt is 44 characters of base64, ending in “=”.") from None


@console(get=OVERSEERS, post=OVERSEERS)
def listed(request: HttpRequest, actor: Actor) -> HttpResponse:
    """A look-up changes nothing. It is a POST so that the name enters no URL, history or proxy's log."""
    form, drafts = LookUpForm(posted(request)), Drafts(request, actor)
    if form.is_valid():
        return redirect(reverse("certificates", query={"draft": drafts.add(form.cleaned_data)}))
    name = (drafts.read(request.GET.get("draft", "")) or {}).get("name")
    found = erasures.certified(name, actor=actor, cursor=request.GET.get("cursor"))
    rows = [(each, erasures.certificate_of(each)["body"], erasures.reason_of(each)) for each in found.items]
    return page(request, "certificates", form=form, name=name, found=found, rows=rows)


def _salt(request: HttpRequest, actor: Actor, uid: str) -> str | None:
    """For the admin who confirmed, at the address that they were sent to."""
    kept = Drafts(request, actor).read(request.GET.get("receipt", "")) or {}
    return kept["salt"] if kept.get("erasure") == uid else None


@console(get=OVERSEERS)
def progress(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    erasure, salt = erasures.find(uid, actor=actor), _salt(request, actor, uid)
    if erasure.status in erasures.UNFINISHED:
        return page(
            request, "erasure_progress", erasure=erasure, salt=salt, progress=erasures.progress(erasure)
        )
    query = {"receipt": request.GET["receipt"]} if salt else {}
    onward = reverse("certificate" if erasure.certificate else "erasure", args=[uid], query=query)
    return HttpResponse(headers={"HX-Redirect": onward}) if is_fragment(request) else redirect(onward)


@console(get=(), post=ADMINS)
def redact(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    erase.erase_paperwork(uid, actor=actor)
    messages.success(request, "The text is erased, and that has a certificate of its own.")
    return redirect("erasure", uid)


@console(get=OVERSEERS, post=OVERSEERS)
def show(request: HttpRequest, actor: Actor, uid: str) -> HttpResponse:
    erasure, salt = erasures.find_certified(uid, actor=actor), _salt(request, actor, uid)
    certificate, form = erasures.certificate_of(erasure), NameForm(posted(request), initial={"salt": salt})
    if form.is_valid():
        if certificates.is_about(certificate["body"], **form.cleaned_data):
            messages.success(request, "It is about the name given.")
            return redirect(request.get_full_path())
        exact = (
            "" if "name_commitments" in certificate["body"] else " It needs the name exactly as it was typed."
        )
        form.add_error("name", f"That name and salt are not this certificate's.{exact}")
    live = erasures.verify_live(erasure, actor=actor)
    return page(
        request,
        "certificate",
        erasure=erasure,
        certificate=certificate,
        body=certificate["body"],
        reason=erasures.reason_of(erasure),
        first=erasures.first_approval(erasure),
        has_paperwork=erasures.has_paperwork(erasure),
        form=form,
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
