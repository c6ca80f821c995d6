"""Who is at the console, in which tenant, and what they are told when something is turned away."""

from collections.abc import Callable
from functools import wraps
from itertools import chain
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from governance.actions import reads
from governance.errors import Conflict, Forbidden, Invalid, NotFound, Problem
from governance.models import Role
from governance.queries import actors, tallies
from governance.queries.actors import STAFF, Actor
from review import reloads, sessions

View = Callable[..., HttpResponseBase]

_TENANT = "tenant"
_TENANT_COOKIE = "memdocket_tenant"  # set by console.js, and outlasts an expired session
_TITLES = {
    400: "That request could not be read",
    403: "You may not do that",
    404: "Not found",
    409: "That could not be done",
    422: "That was not accepted",
    429: "Too many requests",
}


def console(
    get: tuple[Role, ...] = STAFF, post: tuple[Role, ...] = (), *, without_factor: bool = False
) -> Callable[[View], View]:
    """Call the view as `view(request, actor, **path)` for the roles that may use each method.

    A method with no roles is not allowed. A `Problem` becomes a message with the problem's status.
    `without_factor` is for the few pages that open before a required second factor is there.
    """
    allowed = {"GET": get, "HEAD": get, "POST": post}

    def decorate(view: View) -> View:
        def answer(request: HttpRequest, actor: Actor, path: dict[str, Any]) -> HttpResponseBase:
            try:
                return view(request, actor, **path)
            except NotFound as problem:
                return _in_another_tenant(request, actor, view, get, path) or show_problem(request, problem)
            except Problem as problem:
                return show_problem(request, problem)

        @wraps(view)
        def guarded(request: HttpRequest, **path: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return _ask_to_sign_in(request)
            roles = allowed.get(request.method or "")
            if not roles:
                return _not_allowed(request, [method for method in allowed if allowed[method]])
            try:
                actor = current_actor(request)
                if actor is None:
                    raise Forbidden("You have no role in any tenant. Ask an admin for one.")
                _require_same_tenant(request, actor)
                if not without_factor and lacks_factor(request, actor):
                    return _ask_for_a_factor(request, actor)
                actor.require(roles, "make this change" if request.method == "POST" else "open this page")
                if "%00" in request.META.get("QUERY_STRING", "") or "\0" in request.path:
                    raise Invalid("The address holds a NUL character.")
                return reloads.answer_once(request, actor, lambda: answer(request, actor, path))
            except Problem as problem:
                return show_problem(request, problem)

        vars(guarded)["roles"] = allowed
        return guarded

    return decorate


def lacks_factor(request: HttpRequest, actor: Actor) -> bool:
    return actor.policy.settings.require_second_factor and not sessions.current(request).with_factor


def is_fragment(request: HttpRequest) -> bool:
    """Whether htmx asks for part of a page. Going back in history asks for all of it."""
    return "HX-Request" in request.headers and "HX-History-Restore-Request" not in request.headers


def places(request: HttpRequest) -> list[Actor]:
    """The signed-in user in each of their tenants, read once per request."""
    if "places" not in vars(request):
        user = getattr(request, "user", None)
        vars(request)["places"] = actors.for_user(user) if isinstance(user, User) else []
    found: list[Actor] = vars(request)["places"]
    return found


def current_actor(request: HttpRequest) -> Actor | None:
    if not (found := places(request)):
        return None
    return next((each for each in found if each.tenant.name == request.session.get(_TENANT)), found[0])


def enter(request: HttpRequest, place: Actor) -> None:
    request.session[_TENANT] = place.tenant.name


def arrive(request: HttpRequest, user: User) -> None:
    """After signing in, return to the tenant that this browser last showed.

    Without one, pass over tenants that hold nothing yet, as `default` does beside the demo.
    """
    found = actors.for_user(user)
    last = [place for place in found if place.tenant.name == request.COOKIES.get(_TENANT_COOKIE)]
    in_use = (place for place in found if tallies.by_status(actor=place))
    if place := next(chain(last, in_use), None):
        enter(request, place)


def show_problem(request: HttpRequest, problem: Problem) -> HttpResponse:
    """Rendered at once, never stored as a flash message: it may quote user text."""
    if is_fragment(request):
        context = {"text": problem.message, "tone": "error"}
        response = render(request, "partials/toast.html", context, status=problem.status)
        response["HX-Retarget"], response["HX-Reswap"] = "#toasts", "beforeend"
        response["HX-Reselect"], response["HX-Push-Url"] = ".toast", "false"
        return response
    title = _TITLES.get(problem.status, "Something went wrong")
    return render(request, "errors/problem.html", {"title": title, "problem": problem}, status=problem.status)


def _in_another_tenant(
    request: HttpRequest, actor: Actor, view: View, roles: tuple[Role, ...], path: dict[str, Any]
) -> HttpResponse | None:
    """A link names no tenant, and may lead into another of the reader's."""
    if request.method != "GET" or is_fragment(request) or not path:
        return None
    for place in places(request):
        if place.tenant == actor.tenant or place.role not in roles:
            continue
        try:
            with reads.not_shown():
                view(request, place, **path)
        except Problem:
            continue
        enter(request, place)
        messages.info(request, f"You are now in the tenant {place.tenant.name}.")
        return redirect(request.get_full_path())
    return None


def _ask_to_sign_in(request: HttpRequest) -> HttpResponseBase:
    # A redirect would put the sign-in form inside the page. On a 401, console.js shows a banner
    # and leaves what was typed where it is.
    if is_fragment(request):
        return HttpResponse("Your sign-in has expired.", status=401, content_type="text/plain")
    if request.method != "POST":
        return redirect_to_login(request.get_full_path())
    # A form's own address may be no page, so the way back leads to the page that held the form.
    messages.warning(request, "Your sign-in had expired, so nothing was changed.")
    return redirect_to_login(_referring_page(request))


def _ask_for_a_factor(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    if is_fragment(request) or request.method == "POST":
        raise Forbidden(f"The tenant {actor.tenant.name} requires a second factor. Add one under Account.")
    return redirect("account")


def _referring_page(request: HttpRequest) -> str:
    referrer, here = request.headers.get("Referer", ""), request.build_absolute_uri("/")
    return "/" + referrer.removeprefix(here) if referrer.startswith(here) else "/"


def _not_allowed(request: HttpRequest, methods: list[str]) -> HttpResponse:
    response = render(request, "405.html", status=405)
    response["Allow"] = ", ".join(methods)
    return response


def _require_same_tenant(request: HttpRequest, actor: Actor) -> None:
    """Tabs share a session, so a page may outlive a switch of tenant. console.js says whose page it is."""
    shown = request.headers.get("X-Tenant") or request.POST.get("shown_tenant")
    if shown and shown != actor.tenant.name:
        raise Conflict(
            f"You have switched to the tenant {actor.tenant.name} in another tab. Reload this page.",
            code="other_tenant",
        )
