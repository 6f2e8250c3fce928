from labelplan.features.webhooks import service
from labelplan.features.webhooks.schemas import (
    DeliveryResponse,
    DeliveryStatus,
    NewWebhook,
    WebhookRequest,
    WebhookResponse,
)
from labelplan.http.paging import Paging, page
from labelplan.http.routing import Caller, api_router
from labelplan.kit.schemas import Page
from labelplan.tables.webhooks import Delivery, Webhook

router = api_router("Webhooks")


@router.post("/webhooks", status_code=201)
def create_webhook(call: Caller, body: WebhookRequest) -> NewWebhook:
    """Have the tenant's events posted to a URL, signed by the Standard Webhooks scheme."""
    return NewWebhook.model_validate(service.create(call, body))


@router.get("/webhooks")
def list_webhooks(call: Caller, paging: Paging) -> Page[WebhookResponse]:
    """The tenant's webhooks, newest first."""
    return page(call, paging, Webhook, WebhookResponse.model_validate)


@router.get("/webhooks/{webhook_id}")
def get_webhook(call: Caller, webhook_id: str) -> WebhookResponse:
    """The webhook, without its secret."""
    return WebhookResponse.model_validate(call.get(Webhook, webhook_id))


@router.delete("/webhooks/{webhook_id}", status_code=204)
def delete_webhook(call: Caller, webhook_id: str) -> None:
    """Send it nothing more, not even what is pending."""
    call.db.delete(call.get(Webhook, webhook_id))


@router.get("/webhooks/{webhook_id}/deliveries")
def list_deliveries(
    call: Caller, webhook_id: str, paging: Paging, status: DeliveryStatus | None = None
) -> Page[DeliveryResponse]:
    """Its events of the last 30 days, newest first, and what became of each."""
    conditions = [Delivery.webhook_id == call.get(Webhook, webhook_id).id]
    if status:
        conditions.append(Delivery.status == status)
    return page(call, paging, Delivery, DeliveryResponse.model_validate, *conditions)


@router.post("/webhooks/{webhook_id}/deliveries/{delivery_id}/resend")
def resend_delivery(call: Caller, webhook_id: str, delivery_id: str) -> DeliveryResponse:
    """Send it again now, under the same `webhook-id`, with all its retries anew."""
    webhook, delivery = call.get(Webhook, webhook_id), call.get(Delivery, delivery_id)
    service.resend(call, webhook, delivery)
    return DeliveryResponse.model_validate(delivery)
