"""What is believed of the TLS proxy."""

from django.http import HttpRequest


def client_address(request: HttpRequest) -> str:
    """The last forwarded address is the one that the proxy itself saw; a client can forge the others."""
    forwarded = request.headers.get("X-Forwarded-For") or request.META["REMOTE_ADDR"]
    return str(forwarded).rpartition(",")[2].strip()
