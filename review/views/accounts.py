"""Signing in and out, passwords, and the choice of tenant."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth import views as auth_views
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from governance.actions import users
from governance.errors import NotFound, Problem
from governance.queries.actors import STAFF, Actor
from review import access


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {"invalid_login": "The name or password is wrong."}


class SignIn(auth_views.LoginView):
    """django-axes counts the failures, and answers with `locked_out` after too many."""

    template_name = "accounts/sign_in.html"
    form_class = SignInForm
    next_page = "/"

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        access.arrive(self.request, form.get_user())
        return response


class SetPassword(auth_views.PasswordResetConfirmView):
    """The one-time link: its token covers the password's hash, so it dies with the change."""

    template_name = "accounts/set_password.html"

    def form_valid(self, form: Any) -> HttpResponse:
        if not _save_password(form):
            return self.form_invalid(form)
        del self.request.session[auth_views.INTERNAL_RESET_SESSION_TOKEN]
        auth.login(self.request, form.user, backend="django.contrib.auth.backends.ModelBackend")
        access.arrive(self.request, form.user)
        return redirect("/")

    def get_form(self, form_class: Any = None) -> Any:
        return _with_plain_hints(super().get_form(form_class))


@sensitive_post_parameters()
@access.console(post=STAFF)
def change_password(request: HttpRequest, actor: Actor) -> HttpResponse:
    user: Any = request.user
    form = _with_plain_hints(PasswordChangeForm(user, request.POST or None))
    if form.is_valid() and _save_password(form):
        auth.update_session_auth_hash(request, user)
        messages.success(request, "Your password is changed, and you are signed out everywhere else.")
        return redirect("/")
    return render(request, "accounts/change_password.html", {"form": form})


@access.console(get=(), post=STAFF)
def switch_tenant(request: HttpRequest, actor: Actor) -> HttpResponse:
    for place in access.places(request):
        if place.tenant.name == request.POST.get("tenant"):
            access.enter(request, place)
            return redirect("/")
    raise NotFound("You have no role in such a tenant.")


def locked_out(request: HttpRequest, *details: Any) -> HttpResponse:
    minutes = round(settings.AXES_COOLOFF_TIME * 60)
    return render(request, "accounts/locked_out.html", {"minutes": minutes}, status=429)


def _with_plain_hints(form: forms.Form) -> Any:
    form.fields["new_password1"].help_text = "Use a long one that you use nowhere else."
    form.fields["new_password2"].label, form.fields["new_password2"].help_text = "New password again", ""
    return form


def _save_password(form: "SetPasswordForm[Any]") -> bool:
    try:
        users.set_password(form.user, form.cleaned_data["new_password1"], actor_name=form.user.username)
    except Problem as problem:
        form.add_error("new_password1", problem.message)
    return not form.errors
