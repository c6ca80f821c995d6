"""django-oauth-toolkit as an OpenID Connect provider on loopback. It prints its port.

Only the directory of people is ours: PUT /users/SUBJECT sets their claims, and they need no password.
"""

import json
from wsgiref.simple_server import WSGIRequestHandler, make_server

import django
from cryptography.hazmat.primitives import serialization as encoding
from cryptography.hazmat.primitives.asymmetric import rsa
from django.conf import settings

KEY = rsa.generate_private_key(65537, 2048).private_bytes(
    encoding.Encoding.PEM, encoding.PrivateFormat.PKCS8, encoding.NoEncryption()
)
settings.configure(
    SECRET_KEY="a test provider",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "oauth2_provider"],
    MIGRATION_MODULES=dict.fromkeys(["auth", "contenttypes", "oauth2_provider"]),
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    SESSION_ENGINE="django.contrib.sessions.backends.signed_cookies",
    SESSION_COOKIE_NAME="provider",
    LOGIN_URL="/login/",
    OAUTH2_PROVIDER={
        "OIDC_ENABLED": True,
        "OIDC_RSA_PRIVATE_KEY": KEY.decode(),
        "PKCE_REQUIRED": True,
        "SCOPES": dict.fromkeys(["openid", "profile", "email"], ""),
        "OAUTH2_VALIDATOR_CLASS": f"{__name__}.Directory",
    },
)
django.setup()

# ruff: noqa: E402
from django.contrib import auth
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command
from django.http import HttpResponse, HttpResponseRedirect
from django.urls import include, path
from oauth2_provider.models import Application
from oauth2_provider.oauth2_validators import OAuth2Validator

CLAIMS = {}


class Directory(OAuth2Validator):
    oidc_claim_scope = None

    def get_additional_claims(self, request):
        return CLAIMS[request.user.username]


class Quiet(WSGIRequestHandler):
    timeout = 2  # a browser opens connections that it never uses

    def log_message(self, *line):
        pass


def know(request, subject):
    CLAIMS[subject] = json.loads(request.body)
    return HttpResponse()


def log_in(request):
    if request.method != "POST":
        return HttpResponse(
            '<form method="post"><input name="sub" placeholder="sub"><button>Authorize</button>'
        )
    auth.login(request, auth.get_user_model().objects.get_or_create(username=request.POST["sub"])[0])
    return HttpResponseRedirect(request.GET["next"])


urlpatterns = [
    path("o/", include("oauth2_provider.urls")),
    path("login/", log_in),
    path("users/<subject>", know),
]

call_command("migrate", run_syncdb=True, verbosity=0)
Application.objects.create(
    client_id="memdocket",
    client_secret="a-client-secret",
    hash_client_secret=False,
    client_type="confidential",
    authorization_grant_type="authorization-code",
    algorithm="RS256",
    skip_authorization=True,
    redirect_uris=" ".join(f"http://{host}/sign-in/provider/done/" for host in ("testserver", "127.0.0.1")),
)
with make_server("127.0.0.1", 0, WSGIHandler(), handler_class=Quiet) as server:
    print(server.server_port, flush=True)
    server.serve_forever()
