from urllib.parse import urlsplit

from django.test import Client

from governance.queries.verify.installation import verify_tenant
from tests.support.sign_in import app_code
from tests.support.world import PASSWORD

FACTOR = "/sign-in/second-factor/"


def with_password(user, password=PASSWORD):
    client = Client()
    client.last = client.post("/sign-in/", {"username": user.username, "password": password})
    return client


def is_in(client):
    return client.get("/queue/").status_code == 200


def add_app(client):
    """Returns the app's key, and the recovery codes if there are new ones."""
    key = client.get("/account/app/").context["key"]
    done = client.post("/account/app/", {"secret": key, "code": app_code(key)})
    return key, done.context["codes"].split() if done.status_code == 200 else []


def link_works(link):
    return 'type="password"' in Client().get(urlsplit(link).path, follow=True).text


def verifies(*worlds):
    return all(verify_tenant(each.tenant) for each in worlds)
