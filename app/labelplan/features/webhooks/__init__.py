"""Webhooks: a tenant's endpoints, and the delivery of events to them."""
