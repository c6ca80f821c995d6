"""The people of a tenant and their roles."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from governance.actions import users
from governance.queries import members
from governance.queries.actors import ADMINS, OVERSEERS, STAFF, Actor
from review.access import console
from review.management.links import password_link
from review.oversight.common import page, posted, refusals_on


class UserForm(forms.Form):
    user = forms.CharField(
        label="User name",
        help_text="A new user gets a link with which to choose a password. If it is lost, add them again.",
    )
    role = forms.ChoiceField(choices=[(role.value, role.label) for role in STAFF])


@console(get=OVERSEERS, post=ADMINS)
def listed(request: HttpRequest, actor: Actor) -> HttpResponse:
    form, invited, invitation = UserForm(posted(request)), None, None
    if form.is_valid():
        with refusals_on(form):
            user, may_have_link = users.invite(
                form.cleaned_data["user"], form.cleaned_data["role"], actor=actor
            )
            if not may_have_link:
                return _done(
                    request,
                    actor,
                    user.username,
                    f"The existing user {user.username} is now {form.cleaned_data['role']} here.",
                )
            form, invited, invitation = UserForm(), user.username, password_link(user)
    found = members.listed(actor=actor, cursor=request.GET.get("cursor"))
    return page(request, "users", form=form, found=found, roles=STAFF, invited=invited, invitation=invitation)


@console(get=(), post=ADMINS)
def remove(request: HttpRequest, actor: Actor, name: str) -> HttpResponse:
    users.remove(name, actor=actor)
    return _done(request, actor, name, "The user no longer has a role in this tenant.")


def _done(request: HttpRequest, actor: Actor, name: str, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(
        "overview" if name == actor.name else "users"
    )  # their own new role may not open this page
