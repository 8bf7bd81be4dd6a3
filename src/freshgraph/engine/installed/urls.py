"""Which URLs may be fetched. Graphify checks again at each connection and redirect."""

import socket
from collections.abc import Callable, Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from freshgraph.errors import FreshgraphError

_NAT64 = ip_network("64:ff9b::/96")
_INSTEAD = "Save the page inside the repository and add that file."


def addresses_of(host: str) -> list[str]:
    try:
        return [str(found[4][0]) for found in socket.getaddrinfo(host, None)]
    except (OSError, UnicodeError) as error:
        raise FreshgraphError(
            f"The host {host} was not found.", "Check the URL and the network."
        ) from error


def check_url(url: str, resolve: Callable[[str], Iterable[str]]) -> None:
    """Refuse all but http(s) to public addresses. It opens no connection to the host."""
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port
    except ValueError as error:
        raise FreshgraphError(f"{url} is not a URL ({error}).", "Check it.") from error
    if parts.username is not None:
        raise FreshgraphError("The URL holds a user name, which would be saved.", _INSTEAD)
    if parts.scheme not in ("http", "https") or not host:
        raise FreshgraphError(f"{url} is not an http or https URL.", _INSTEAD)
    # Parsers disagree about which host such a URL names.
    if "\\" in url or " " in url or not url.isprintable():
        raise FreshgraphError(f"{url!r} holds a space or a backslash.", "Percent-encode it.")
    for address in resolve(host):
        if not is_public(ip_address(address)):
            raise FreshgraphError(f"{host} is a private address ({address}).", _INSTEAD)


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return is_public(IPv4Address(int(address) & 0xFFFFFFFF))
        if inner := address.ipv4_mapped or address.sixtofour:
            return is_public(inner)
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)
