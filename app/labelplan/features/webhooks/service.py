import base64
import secrets

from sqlalchemy import func, select

from labelplan.core.call import Call
from labelplan.core.db import Clock
from labelplan.errors import Conflict, NotFound
from labelplan.features.webhooks.hosts import listed_url
from labelplan.features.webhooks.schemas import WebhookRequest
from labelplan.tables.base import lock
from labelplan.tables.webhooks import Delivery, Webhook

MAX_WEBHOOKS = 20


def create(call: Call, request: WebhookRequest) -> Webhook:
    listed_url(request.url, call.settings.webhook_hosts)
    count = call.db.execute(select(func.count()).where(Webhook.tenant == call.tenant)).scalar_one()
    if count >= MAX_WEBHOOKS:
        raise Conflict(f"A tenant may have {MAX_WEBHOOKS} webhooks. Delete one first.")
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    webhook = Webhook(tenant=call.tenant, url=request.url, events=request.events, secret=secret)
    call.db.add(webhook)
    return webhook


def resend(call: Call, webhook: Webhook, delivery: Delivery) -> None:
    if delivery.webhook_id != webhook.id:
        raise NotFound("That delivery is another webhook's.")
    lock(call.db, delivery)
    delivery.status, delivery.failures = "pending", 0
    delivery.due_at = call.db.scalar(select(Clock()))
