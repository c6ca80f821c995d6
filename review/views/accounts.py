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

from governance import models
from governance.actions import users
from governance.errors import Conflict, NotFound, Problem
from governance.queries import accounts
from governance.queries.actors import STAFF, Actor
from review import access, sessions
from review.project import oidc
from review.views import second_factor


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {"invalid_login": "The name or password is wrong."}


class ChangePasswordForm(PasswordChangeForm):
    def __init__(self, request: HttpRequest, user: Any, data: Any) -> None:
        super().__init__(user, data)
        self.request = request

    def clean_old_password(self) -> str:
        """As at sign-in, so that guesses at an open session count towards the lockout."""
        typed: str = self.cleaned_data["old_password"]
        if not (proved := auth.authenticate(self.request, username=self.user.get_username(), password=typed)):
            raise forms.ValidationError(self.error_messages["password_incorrect"])
        self.user.password = proved.password  # checking it may have strengthened its hash
        return typed


class SignIn(auth_views.LoginView):
    """django-axes counts the failures, and answers with `locked_out` after too many."""

    template_name = "accounts/sign_in.html"
    form_class = SignInForm
    next_page = "/"

    def get_initial(self) -> dict[str, Any]:
        return {"username": self.request.user.get_username()}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        provider = oidc.configured()
        return super().get_context_data(provider=provider and provider.name, **context)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return second_factor.proceed(self.request, form.get_user(), self.get_success_url())


class SetPassword(auth_views.PasswordResetConfirmView):
    """The one-time link: its token covers the password's hash, so it dies with the change.

    It is no way around a second factor.
    """

    template_name = "accounts/set_password.html"

    def form_valid(self, form: Any) -> HttpResponse:
        if not _save_password(form):
            return self.form_invalid(form)
        del self.request.session[auth_views.INTERNAL_RESET_SESSION_TOKEN]
        return second_factor.proceed(self.request, form.user, "/")

    def get_form(self, form_class: Any = None) -> Any:
        return _with_plain_hints(super().get_form(form_class))


@sensitive_post_parameters()
@access.console(post=STAFF)
def change_password(request: HttpRequest, actor: Actor) -> HttpResponse:
    user: Any = request.user
    if accounts.is_from_provider(user):
        raise Conflict("You sign in through the provider. Change your password there.")
    form = _with_plain_hints(ChangePasswordForm(request, user, request.POST or None))
    if form.is_valid() and _save_password(form, keeping=sessions.current(request)):
        auth.update_session_auth_hash(request, user)
        messages.success(request, "Your password is changed, and you are signed out everywhere else.")
        return redirect("/")
    return render(request, "accounts/change_password.html", {"form": form})


@access.console(get=(), post=STAFF, without_factor=True)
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


def _save_password(form: "SetPasswordForm[Any]", keeping: models.SignIn | None = None) -> bool:
    try:
        users.set_password(
            form.user, form.cleaned_data["new_password1"], actor_name=form.user.username, keeping=keeping
        )
    except Problem as problem:
        form.add_error("new_password1", problem.message)
    return not form.errors
