"""An authenticator app, and an OpenID Connect provider on loopback (django-oauth-toolkit)."""

import base64
import json
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP


def app_code(key, steps_ahead=0):
    """A code works once, so a test's second one is a step ahead."""
    return TOTP(base64.b32decode(key), 6, SHA1(), 30).generate(time.time() + 30 * steps_ahead).decode()


class Provider:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"
        self.http = httpx.Client(base_url=self.url, trust_env=False, verify=False, timeout=60)

    def environment(self, roles):
        client = {"CLIENT_ID": "memdocket", "CLIENT_SECRET": "a-client-secret", "NAME": "Acme ID"}
        values = client | {"ISSUER": f"{self.url}/o", "ROLES": json.dumps(roles)}
        return {f"MEMDOCKET_OIDC_{name}": value for name, value in values.items()}

    def know(self, subject, **claims):
        self.http.put(f"/users/{subject}", json=claims).raise_for_status()

    def sign_in(self, url, subject):
        """As a new browser would, from the console's redirect. Returns the address that leads back."""
        self.http.cookies.clear()
        form = self.http.get(url).headers["Location"]
        return self.http.get(self.http.post(form, data={"sub": subject}).headers["Location"]).headers[
            "Location"
        ]


@contextmanager
def provider_running():
    command = [sys.executable, "-P", Path(__file__).with_name("oidc_provider.py")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Provider(int(process.stdout.readline()))
        finally:
            process.kill()
