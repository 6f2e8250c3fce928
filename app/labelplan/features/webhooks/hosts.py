"""Where webhooks may go. The URL is read by the library that sends to it, so the two cannot differ."""

from collections.abc import Sequence

import httpx

from labelplan.errors import InvalidInput

_DEFAULT_PORTS = {"http": 80, "https": 443}


def listed_url(text: str, hosts: Sequence[str]) -> httpx.URL:
    """Refuses any other. A refusal does not repeat the URL, which may hold a token."""
    try:
        url = httpx.URL(text)
        host = url.raw_host.decode("ascii").lower()
    except (httpx.InvalidURL, ValueError):
        raise InvalidInput("url: it cannot be read. Write it as https://HOST/PATH.") from None
    if url.scheme not in _DEFAULT_PORTS or not host or not (url.port is None or 0 < url.port < 2**16):
        raise InvalidInput("url: write it as https://HOST/PATH or http://HOST/PATH.")
    if url.userinfo:
        raise InvalidInput("url: leave out the user and password. Check each delivery's signature instead.")
    name = f"[{host}]" if ":" in host else host
    if name not in hosts and f"{name}:{url.port or _DEFAULT_PORTS[url.scheme]}" not in hosts:
        raise InvalidInput("url: its host is not listed. The operator can add it to LABELPLAN_WEBHOOK_HOSTS.")
    return url
