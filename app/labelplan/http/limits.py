"""Limits on a request's size, a key's rate and a tenant's share of the threads."""

import asyncio
import math
from collections import defaultdict
from time import monotonic

from starlette.types import Message, Receive

from labelplan.errors import TooLarge, TooManyRequests


def capped(receive: Receive, declared: str | None, limit: int, setting: str) -> Receive:
    """Refuses a declared length before reading, and an undeclared one as it streams in."""
    refusal = TooLarge(f"The request is over {limit:,} bytes. Send it in parts, or raise {setting}.")
    if declared and declared.isdecimal() and int(declared) > limit:
        raise refusal
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise refusal
        return message

    return counting


def tenant_semaphores() -> defaultdict[str, asyncio.Semaphore]:
    """A tenant's further requests wait here, holding none of the 40 threads and 30 connections."""
    return defaultdict(lambda: asyncio.Semaphore(10))


class RateLimiter:
    """A token bucket for each key, which holds two seconds' worth. Used from the event loop only."""

    def __init__(self, per_second: float) -> None:
        self.per_second = per_second
        self.capacity = max(1.0, 2 * per_second)
        self.buckets: dict[str, tuple[float, float]] = {}

    def admit(self, key_id: str) -> None:
        moment = monotonic()
        tokens, counted_at = self.buckets.get(key_id, (self.capacity, moment))
        tokens = min(self.capacity, tokens + (moment - counted_at) * self.per_second)
        if tokens < 1:
            raise TooManyRequests(
                f"This key may make {self.per_second:g} requests a second. Wait, then try again.",
                retry_after=math.ceil((1 - tokens) / self.per_second),
            )
        self.buckets[key_id] = (tokens - 1, moment)
