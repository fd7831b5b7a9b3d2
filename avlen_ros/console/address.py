"""Where the console listens, and who may use it."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from avlen_core.errors import UserError

DEFAULT_ADDRESS = "127.0.0.1:8765"
TOKEN_VARIABLE = "AVLEN_CONSOLE_TOKEN"
_SHORTEST_TOKEN = 12


def console_address(text: str) -> tuple[str, int]:
    """From HOST:PORT, HOST or PORT. Port 0 is any that is free."""
    default, text = urlsplit(f"//{DEFAULT_ADDRESS}"), text.strip().removeprefix("http://")
    try:
        parts = urlsplit(f"//:{text}" if text.isdecimal() else f"//{text}")
        port = default.port if parts.port is None else parts.port
    except ValueError:
        raise UserError(f"{text!r} is no address for the console: write HOST:PORT") from None
    return str(parts.hostname or default.hostname), int(port or 0)


def is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ip_address(host or "").is_loopback
    return False


def token_for(host: str, environment: Mapping[str, str]) -> str:
    """The user's own, or a new one. It is empty only on loopback.

    It is no ROS parameter, as anyone on the network can read those.
    """
    if token := environment.get(TOKEN_VARIABLE, "").strip():
        if len(token) < _SHORTEST_TOKEN:
            raise UserError(f"{TOKEN_VARIABLE} must have at least {_SHORTEST_TOKEN} characters")
        return token
    return "" if is_loopback(host) else secrets.token_urlsafe(18)
