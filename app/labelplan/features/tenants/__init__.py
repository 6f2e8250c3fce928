"""Tenants: their keys, usage and quotas, and the admin key that manages them."""
