import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import include, path
from django.views import defaults

urlpatterns = [path("", include("governance.api.urls")), path("", include("review.urls"))]


def handler500(request: HttpRequest) -> HttpResponse:
    """An outage is no fault of the page. Middleware meets it first, so no view could catch it."""
    if isinstance(sys.exception(), OperationalError | InterfaceError):
        return HttpResponse(render_to_string("503.html"), status=503, headers={"Retry-After": "1"})
    return defaults.server_error(request)
