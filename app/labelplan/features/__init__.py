"""One folder a feature: its routes, schemas and services."""
