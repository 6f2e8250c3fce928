"""One attempt to deliver one event."""

import asyncio
import ssl
from functools import cache
from typing import NamedTuple

import httpx
import orjson
import standardwebhooks

from labelplan import __version__
from labelplan.errors import InvalidInput
from labelplan.features.webhooks.hosts import listed_url
from labelplan.tables.base import now
from labelplan.tables.webhooks import Delivery, Webhook

TIMEOUT_SECONDS = 15.0


class Outcome(NamedTuple):
    status: int | None
    error: str | None
    """None if the receiver took it."""


def post(webhook: Webhook, delivery: Delivery, hosts: list[str]) -> Outcome:
    try:
        url = listed_url(webhook.url, hosts)
    except InvalidInput:
        return Outcome(None, "The host is no longer in LABELPLAN_WEBHOOK_HOSTS, so nothing was sent.")
    body, sent_at = orjson.dumps(delivery.payload), now()
    headers = {
        "content-type": "application/json",
        "user-agent": f"labelplan/{__version__}",
        "webhook-id": delivery.id,
        "webhook-timestamp": str(int(sent_at.timestamp())),
        "webhook-signature": standardwebhooks.Webhook(webhook.secret).sign(
            delivery.id, sent_at, body.decode()
        ),
    }
    try:
        status = asyncio.run(_exchange(httpx.Request("POST", url, headers=headers, content=body)))
    except TimeoutError:
        return Outcome(None, f"The receiver gave no answer within {TIMEOUT_SECONDS:g} seconds.")
    except (httpx.HTTPError, OSError) as error:
        # The message could repeat what the receiver sent.
        return Outcome(None, f"The connection failed ({type(error).__name__}).")
    if httpx.codes.is_success(status):
        return Outcome(status, None)
    redirect = " No redirect is followed." if httpx.codes.is_redirect(status) else ""
    return Outcome(status, f"The receiver answered {status}.{redirect}")


async def _exchange(request: httpx.Request) -> int:
    """A bare transport follows no redirect, keeps no cookie and obeys no proxy variable.

    It is asynchronous for the one limit on the whole exchange: a receiver could drip bytes for ever.
    """
    async with asyncio.timeout(TIMEOUT_SECONDS), httpx.AsyncHTTPTransport(verify=_trust()) as transport:
        response = await transport.handle_async_request(request)
        await response.aclose()
        return response.status_code


@cache
def _trust() -> ssl.SSLContext:
    """These are the system's authorities, or those in `SSL_CERT_FILE`."""
    return ssl.create_default_context()
