"""Which addresses a webhook may reach: public ones, and the networks that the operator has opened."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from governance import home

VARIABLE = "MEMDOCKET_WEBHOOK_NETWORKS"
_NAT64 = ip_network("64:ff9b::/96")


class Closed(Exception):
    """Its message is shown to a tenant's admins, so it does not say what a name resolves to."""


def require_open_host(host: str, port: int) -> None:
    """Every address of the host, since a connection tries one after the other."""
    for *_, place in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM):
        require_open(str(place[0]))


def require_open(written: str) -> None:
    address = _unwrapped(ip_address(written))
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    if address.is_global and not (address.is_reserved or site_local):
        return
    try:
        opened = [ip_network(each) for each in (home.setting(VARIABLE) or "").replace(",", " ").split()]
    except ValueError:
        raise Closed(f"{VARIABLE} must list networks, such as 10.1.0.0/16,127.0.0.1.") from None
    if not any(address in network for network in opened):
        raise Closed(f"The address is not public. The operator can allow its network in {VARIABLE}.")


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """An IPv6 address that stands for an IPv4 one is judged as that."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
