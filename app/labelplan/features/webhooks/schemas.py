from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from labelplan.core.events import EventType
from labelplan.kit.schemas import Body, ResponseModel, example

DeliveryStatus = Literal["pending", "delivered", "failed"]


class WebhookRequest(Body):
    model_config = example({"url": "http://localhost:9000/labelplan", "events": ["validation.passed"]})

    url: Annotated[str, Field(max_length=2000)]
    """The operator must have listed its host in `LABELPLAN_WEBHOOK_HOSTS`."""
    events: Annotated[list[EventType], Field(min_length=1, max_length=100)] | None = None
    """All of them, if it is left out."""


class WebhookResponse(ResponseModel):
    id: str
    url: str
    events: list[EventType] | None
    created_at: datetime


class NewWebhook(WebhookResponse):
    secret: str
    """It verifies the deliveries, and is shown only this once."""


class WebhookEvent(ResponseModel):
    type: EventType
    timestamp: str
    data: dict[str, str | None]


class DeliveryResponse(ResponseModel):
    id: str
    """The `webhook-id` header of every attempt."""
    webhook_id: str
    payload: WebhookEvent
    """The body that is sent."""
    status: DeliveryStatus
    attempts: int
    next_attempt_at: datetime | None = Field(validation_alias="due_at")
    last_attempt_at: datetime | None
    last_status: int | None
    """The receiver's HTTP status, if it answered."""
    last_error: str | None
    created_at: datetime
