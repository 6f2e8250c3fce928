"""Sends what is due. A delivery is leased for each attempt, so any number of processes may do so."""

import logging
import random
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from threading import Event, Thread
from typing import Any

from sqlalchemy import ColumnElement, delete, select, update

from labelplan.core.db import Clock
from labelplan.core.runtime import Runtime
from labelplan.features.webhooks import posting
from labelplan.features.webhooks.proofs import judge_changed_proofs
from labelplan.kit.logs import facts
from labelplan.kit.periodic import every
from labelplan.tables.base import now
from labelplan.tables.webhooks import Delivery, Webhook

log = logging.getLogger(__name__)
RETRY_SECONDS = (2, 10, 30, 120, 600, 1800, 2 * 3600, 5 * 3600, 16 * 3600, 24 * 3600, 24 * 3600)
KEPT_FOR = timedelta(days=30)
_THREADS_A_WEBHOOK = 4
_LEASE_MARGIN_SECONDS = 5


@contextmanager
def sending(runtime: Runtime) -> Iterator[None]:
    # With no host listed, all that is left to do is to fail what an earlier list let in.
    seconds = 0.25 if runtime.settings.webhook_hosts else 60
    sender = Sender(runtime)
    try:
        with (
            every(seconds, sender.start_due),
            every(4 * seconds, lambda: judge_changed_proofs(runtime)),
            every(600, lambda: forget_old(runtime)),
        ):
            yield
    finally:
        sender.stopping.set()


class Sender:
    """Each webhook has threads of its own, so a receiver that hangs holds up no other."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.stopping = Event()
        self._threads: list[Thread] = []

    def start_due(self) -> None:
        with self.runtime.session() as db:
            due = select(Delivery.webhook_id).where(Delivery.due_at <= Clock())
            webhook_ids = db.scalars(select(Webhook.id).where(Webhook.id.in_(due))).all()
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        for webhook_id in webhook_ids:
            if sum(thread.name == webhook_id for thread in self._threads) < _THREADS_A_WEBHOOK:
                self._threads.append(
                    Thread(target=self._drain, args=(webhook_id,), name=webhook_id, daemon=True)
                )
                self._threads[-1].start()

    def _drain(self, webhook_id: str) -> None:
        try:
            while not self.stopping.is_set() and send_next(self.runtime, webhook_id):
                pass
        except Exception:
            log.warning("could not send a webhook", exc_info=True, extra=facts(webhook=webhook_id))


def send_next(runtime: Runtime, webhook_id: str) -> bool:
    """Returns False if nothing was due."""
    is_due = (Delivery.webhook_id == webhook_id) & (Delivery.due_at <= Clock())
    with runtime.session() as db:
        webhook = db.get(Webhook, webhook_id)
        delivery = db.scalar(select(Delivery).where(is_due).order_by(Delivery.due_at, Delivery.id).limit(1))
    if webhook is None or delivery is None:
        return False
    attempt = delivery.attempts + 1
    # If this process dies, the delivery falls due again when the lease ends.
    lease_ends = Clock() + posting.TIMEOUT_SECONDS + _LEASE_MARGIN_SECONDS
    unclaimed = (Delivery.id == delivery.id) & (Delivery.attempts == delivery.attempts) & is_due
    if _write(runtime, unclaimed, attempts=attempt, due_at=lease_ends, last_attempt_at=now()):
        outcome = posting.post(webhook, delivery, runtime.settings.webhook_hosts)
        held = (Delivery.id == delivery.id) & (Delivery.attempts == attempt)
        _write(
            runtime, held, last_status=outcome.status, last_error=outcome.error, **_next(delivery, outcome)
        )
        told = facts(webhook=webhook_id, delivery=delivery.id, status=outcome.status, problem=outcome.error)
        log.log(logging.WARNING if outcome.error else logging.INFO, "tried a webhook", extra=told)
    return True


def _next(delivery: Delivery, outcome: posting.Outcome) -> dict[str, Any]:
    if outcome.error is None:
        return {"status": "delivered", "due_at": None}
    if delivery.failures >= len(RETRY_SECONDS):
        return {"status": "failed", "due_at": None}
    # The jitter spreads out what failed together.
    wait = RETRY_SECONDS[delivery.failures] * random.uniform(0.9, 1.1)
    return {"failures": delivery.failures + 1, "due_at": Clock() + wait}


def _write(runtime: Runtime, which: ColumnElement[bool], **values: Any) -> bool:
    change = update(Delivery).where(which).values(**values).returning(Delivery.id)
    with runtime.transaction() as db:
        return db.scalar(change.execution_options(synchronize_session=False)) is not None


def forget_old(runtime: Runtime) -> None:
    """Deletes old deliveries, and those of deleted webhooks."""
    is_old = (Delivery.created_at < now() - KEPT_FOR) & Delivery.due_at.is_(None)
    unwanted = is_old | Delivery.webhook_id.not_in(select(Webhook.id))
    with runtime.session() as db:
        corpora = db.scalars(select(Delivery.corpus_id).where(unwanted).distinct()).all()
    for corpus_id in corpora:
        with runtime.transaction(corpus_id) as db:
            db.execute(delete(Delivery).where(unwanted, Delivery.corpus_id == corpus_id))
