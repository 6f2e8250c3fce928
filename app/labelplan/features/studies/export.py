"""A study's tables as CSV. They hold numbers and the catalog's names, and nothing that a user wrote."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from labelplan.features.studies.schemas import TableName
from labelplan.tables.base import Json


def rows_of(table: TableName, result: Json) -> list[Json]:
    if table != "overlap":
        return [_flatten(row) for row in result[table]]
    arms, shares = result["overlap"]["arms"], result["overlap"]["shares"]
    return [
        arm | {f"other_{key}": name for key, name in other.items()} | {"share": share}
        for arm, row in zip(arms, shares, strict=True)
        for other, share in zip(arms, row, strict=True)
    ]


def to_csv(rows: Sequence[Json]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(column for row in rows for column in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _flatten(row: Json) -> Json:
    """An estimate `auc` becomes the columns `auc`, `auc_low` and `auc_high`."""
    flat: dict[str, Any] = {}
    for name, value in row.items():
        if isinstance(value, dict):
            flat |= {name: value["estimate"], f"{name}_low": value["low"], f"{name}_high": value["high"]}
        else:
            flat[name] = value
    return flat
