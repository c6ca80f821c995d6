"""The people of a tenant and their roles."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from governance.actions import users
from governance.errors import Conflict
from governance.queries import members
from governance.queries.actors import ADMINS, OVERSEERS, STAFF, Actor
from review.access import console
from review.management.links import password_link
from review.oversight.common import page, posted, refusals_on


class UserForm(forms.Form):
    user = forms.CharField(
        label="User name",
        help_text="A new user gets a link with which to choose a password. "
        "If it is lost, add them again: that ends the old one.",
    )
    role = forms.ChoiceField(choices=[(role.value, role.label) for role in STAFF])


@console(get=OVERSEERS, post=ADMINS)
def listed(request: HttpRequest, actor: Actor) -> HttpResponse:
    form, invited, invitation = UserForm(posted(request)), None, None
    if form.is_valid():
        with refusals_on(form):
            name, role = form.cleaned_data["user"], form.cleaned_data["role"]
            try:
                user, may_have_link = users.invite(
                    name, role, actor=actor, existing="existing" in request.POST
                )
            except Conflict as conflict:
                if conflict.code != "existing_account":
                    raise
                return page(request, "user_exists", name=name, role=role, section="settings")
            if not may_have_link:
                return _done(request, actor, name, f"The existing user {name} is now {role} here.")
            form, invited, invitation = UserForm(), user.username, password_link(user)
    found = members.listed(actor=actor, cursor=request.GET.get("cursor"))
    return page(request, "users", form=form, found=found, roles=STAFF, invited=invited, invitation=invitation)


@console(get=(), post=ADMINS)
def remove(request: HttpRequest, actor: Actor, name: str) -> HttpResponse:
    users.remove(name, actor=actor)
    return _done(request, actor, name, "The user no longer has a role in this tenant.")


@console(get=(), post=ADMINS)
def reset_factors(request: HttpRequest, actor: Actor, name: str) -> HttpResponse:
    users.reset_members_factors(name, actor=actor)
    return _done(request, actor, name, f"{name} has no second factor now, and is signed out.")


@console(get=(), post=ADMINS)
def sign_out(request: HttpRequest, actor: Actor, name: str) -> HttpResponse:
    users.sign_out(name, actor=actor)
    return _done(request, actor, name, f"{name} is signed out everywhere.")


def _done(request: HttpRequest, actor: Actor, name: str, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(
        "overview" if name == actor.name else "users"
    )  # their own new role may not open this page
