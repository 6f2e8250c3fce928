"""Every table. They refer to each other, so importing one registers all."""

from labelplan.tables import (
    audit,
    batches,
    corpora,
    forecasts,
    idempotency,
    imports,
    jobs,
    keys,
    labels,
    reviews,
    samples,
    scores,
    selections,
    sessions,
    studies,
    validations,
)

__all__ = [
    "audit",
    "batches",
    "corpora",
    "forecasts",
    "idempotency",
    "imports",
    "jobs",
    "keys",
    "labels",
    "reviews",
    "samples",
    "scores",
    "selections",
    "sessions",
    "studies",
    "validations",
]
