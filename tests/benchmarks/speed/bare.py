"""A bare Django view that inserts one row durably, on the same server. Takes a file and a port."""

import json
import sys
import threading

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.http import JsonResponse
from django.urls import path
from granian import Granian

_turn = threading.Lock()  # spares it SQLite's sleeping wait, as Memdocket spares itself


def insert(request):
    body = json.loads(request.body)
    with _turn, connection.cursor() as cursor:
        cursor.execute("INSERT INTO memory VALUES (%s, %s)", [body["key"], body["text"]])
    return JsonResponse({}, status=201)


urlpatterns = [path("", insert)]

if __name__ == "__main__":
    setup = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE TABLE IF NOT EXISTS memory (key, text)"
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": sys.argv[1], "CONN_MAX_AGE": None}
    settings.configure(
        ROOT_URLCONF=__name__, DATABASES={"default": database | {"OPTIONS": {"init_command": setup}}}
    )
    application = get_wsgi_application()
    server = Granian("bare", port=int(sys.argv[2]), interface="wsgi", blocking_threads=8, log_enabled=False)
    server.serve(target_loader=lambda *_: application)
