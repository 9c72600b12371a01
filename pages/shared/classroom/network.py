"""Whether students can reach the address at which the teacher has opened the app."""

import ipaddress
from urllib.parse import urlsplit

LOCAL = "The app's address means “this computer”, so its links will not work for students."


def is_local(address: str) -> bool:
    """Whether it means “this computer”."""
    name = urlsplit(address).hostname or ""
    try:
        number = ipaddress.ip_address(name)
    except ValueError:
        return name.rpartition(".")[2] == "localhost"
    return number.is_loopback or number.is_unspecified
