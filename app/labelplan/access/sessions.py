"""A session is two secrets: an HttpOnly cookie, and a CSRF token that the page sends as a header.

Every request needs both, reads too. Browsers hand a cookie to all ports of a host, so a cookie that worked
alone would open the corpora to any other server on this machine that the user visits.
"""

import hashlib
import secrets
from datetime import timedelta

from fastapi import Request
from sqlalchemy import delete

from labelplan.access.keys import LIVE_KEYS, Identity
from labelplan.core.call import Call
from labelplan.core.runtime import Runtime
from labelplan.errors import Unauthorized
from labelplan.tables.base import now
from labelplan.tables.sessions import ConsoleSession

CSRF_HEADER = "x-csrf-token"
LIFETIME = timedelta(hours=12)


def cookie_name(request: Request) -> str:
    """The name carries the port, so that two services on one host do not sign each other out."""
    return f"labelplan_session_{request.url.port or 0}"


def _digest(cookie: str, csrf_token: str) -> str:
    return hashlib.sha256(f"{cookie}:{csrf_token}".encode()).hexdigest()


def _presented(request: Request) -> str:
    return _digest(request.cookies.get(cookie_name(request), ""), request.headers.get(CSRF_HEADER, ""))


def begin(call: Call) -> tuple[str, str]:
    """Returns the cookie's value and the CSRF token. Neither is stored."""
    cookie, csrf_token = secrets.token_urlsafe(32), secrets.token_urlsafe(32)
    call.db.execute(delete(ConsoleSession).where(ConsoleSession.expires_at <= now()))
    call.db.add(
        ConsoleSession(
            tenant=call.tenant,
            key_id=call.key_id,
            digest=_digest(cookie, csrf_token),
            expires_at=now() + LIFETIME,
        )
    )
    return cookie, csrf_token


def end(call: Call, request: Request) -> None:
    call.db.execute(delete(ConsoleSession).where(ConsoleSession.digest == _presented(request)))


def identify_session(runtime: Runtime, request: Request) -> Identity:
    """A session is the key that signed in, with that key's role."""
    live = LIVE_KEYS.join(ConsoleSession).where(
        ConsoleSession.digest == _presented(request), ConsoleSession.expires_at > now()
    )
    found = runtime.rows.first(live)
    if found is None:
        raise Unauthorized("Your session has ended. Sign in again.")
    return Identity(*found)
