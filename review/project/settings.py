"""Settings, all from the environment. Reading them creates nothing on disk."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.utils.functional import lazy

from governance import home, limits, master_secret
from review.project import databases

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries templates and static files inside the package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent


def _database(variable: str, file: str) -> dict[str, Any]:
    url = home.setting(variable)
    return databases.at(url) if url else databases.in_file(home.folder() / file)


DATABASES = {
    "default": _database("DATABASE_URL", "memdocket.sqlite3"),
    "keyring": _database("MEMDOCKET_KEYRING_URL", "keyring.sqlite3"),
}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # SQLite has one writer a file, and to record a read must not wait for a write.
    DATABASES["reads"] = databases.in_file(Path(DATABASES["default"]["NAME"]).with_name("reads.sqlite3"))
DATABASE_ROUTERS = ["governance.models.reads.ReadsRouter", "governance.models.keyring.KeyringRouter"]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

SECRET_KEY: Any = lazy(master_secret.session_key, str)()
DEBUG = False

# Where people reach the console. Without it, `serve` puts its own address here.
PUBLIC_URL = (home.setting("MEMDOCKET_PUBLIC_URL") or "http://127.0.0.1:8000").rstrip("/")
_public = urlsplit(PUBLIC_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", _public.hostname or "localhost"]
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"] if _public.scheme == "https" else []
COOKIE_PREFIX = "__Host-" if _public.scheme == "https" else ""  # which no other subdomain can set
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = f"{COOKIE_PREFIX}sessionid", f"{COOKIE_PREFIX}csrftoken"
if _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 86_400
    AXES_CLIENT_IP_CALLABLE = "review.project.proxy.client_address"
# HSTS for subdomains and preloading binds a whole domain, which is for its owner to do at the proxy.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "axes",
    "django_htmx",
    "governance",
    "review",
]
MIDDLEWARE = [
    "review.refusals.log_refusals",
    "review.recording.record_reads",
    "governance.api.middleware.serve_api",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "review.middleware.protect",
    "review.sessions.limit",
    "review.middleware.readers_zone",
    "review.addresses.keep_private",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "review.project.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "review.context.console",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "/"
SESSION_ENGINE = "review.session_store"
SESSION_COOKIE_AGE = 12 * 3600
PASSWORD_RESET_TIMEOUT = 24 * 3600
MESSAGE_STORAGE = "review.middleware.MessageCookie"  # no text in the session table
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}", "OPTIONS": options}
    for name, options in {
        "MinimumLengthValidator": {"min_length": 12},
        "CommonPasswordValidator": {},
        "UserAttributeSimilarityValidator": {},
    }.items()
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_CALLABLE = "review.views.accounts.locked_out"
# It stores each refused form, and the name typed into it, which may be a password too.
AXES_SENSITIVE_PARAMETERS = [
    "username",
    "old_password",
    "new_password1",
    "new_password2",
    "csrfmiddlewaretoken",
]
AXES_USERNAME_CALLABLE = "review.sessions.hashed_name"
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False

DATA_UPLOAD_MAX_MEMORY_SIZE = FILE_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.MemoryFileUploadHandler"]  # no plain text on disk
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000
USE_TZ = True
TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"textless": {"()": "review.project.logs.TextlessFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "textless"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Their warnings repeat paths and user names that a caller chose.
    "loggers": {name: {"handlers": [], "level": "ERROR"} for name in ("django", "axes")}
    | {name: {"level": "INFO"} for name in ("review.sign_in", "review.refusals")},
}
