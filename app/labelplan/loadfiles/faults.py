"""What is wrong with single rows. Reading goes on, so that one attempt reports them all."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from labelplan.errors import InvalidInput
from labelplan.loadfiles.limits import Limits
from labelplan.loadfiles.overlays import write_overlay
from labelplan.loadfiles.quoting import is_quotable, redacted

LISTED = 100
_redacted_column = lru_cache(redacted)


class Fault(NamedTuple):
    row: int
    column: str | None
    id: str | None
    message: str

    def __str__(self) -> str:
        column = f", column '{self.column}'" if self.column else ""
        return f"Row {self.row}{column}: {self.message}"


class BadRows(InvalidInput):
    """Its problem lists the first faults. A job that fails with it keeps them all."""

    def __init__(self, detail: str, all_faults: "Faults", **members: object) -> None:
        super().__init__(detail, **members)
        self.all_faults = all_faults


class Faults:
    def __init__(self, filename: str, limits: Limits) -> None:
        self._filename = filename
        self._limits = limits
        self._faults: list[Fault] = []

    def __len__(self) -> int:
        return len(self._faults)

    def add(self, row: int, message: str, *, column: str | None = None, id: str | None = None) -> None:
        """`id` is dropped if it may be a document's text."""
        shown = id if id is not None and is_quotable(id) else None
        self._faults.append(Fault(int(row), column and _redacted_column(column), shown, message))
        if len(self) > self._limits.max_faults:
            what = f"{self._filename}: the number of faults"
            self._limits.check("max_faults", len(self), what, f"Mend them (the first: {self._faults[0]})")

    def by_row(self) -> list[Fault]:
        self._faults.sort(key=lambda fault: fault.row)
        return self._faults

    def row_count(self) -> int:
        return len({fault.row for fault in self._faults})

    def save(self, path: Path) -> None:
        """Writes them all as CSV."""
        rows, *rest = zip(*self.by_row(), strict=True)
        columns = dict(zip(Fault._fields[1:], rest, strict=True))
        with path.open("wb") as file:
            file.writelines(write_overlay(map(str, rows), "csv", id_header="row", columns=columns))

    def error(self, advice: str = "", **members: object) -> BadRows:
        faults, rows = self.by_row(), self.row_count()
        first = " ".join(map(str, faults[:3]))
        return BadRows(
            f"{self._filename} has {rows:,} bad {'row' if rows == 1 else 'rows'}. {first} {advice}".strip(),
            self,
            fault_count=len(faults),
            faults=[fault._asdict() for fault in faults[:LISTED]],
            **redacted(members),
        )

    def raise_if_any(self) -> None:
        if self._faults:
            raise self.error()
