"""`labelplan verify`: the report of a proof or a validation, checked offline."""

import json
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from labelplan.errors import InvalidInput

if TYPE_CHECKING:
    from labelplan.certification.validation.protocol import Sets

commands = typer.Typer()


@commands.command()
def verify(
    report: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="The JSON report.")],
    ids: Annotated[
        Path,
        typer.Argument(
            exists=True,
            dir_okay=False,
            help="Its /population download, or a .txt of a validation's discard pile.",
        ),
    ],
) -> None:
    """Redo the draws and limits of a proof or a validation. Fails if the report or an ID was changed."""
    try:
        stated = _read_report(report)
        if isinstance(stated, dict) and "rounds" in stated:
            _verify_proof(stated, ids)
        else:
            _verify_validation(stated, ids)
    except InvalidInput as error:
        raise InvalidInput(f"NOT verified. {error.detail}") from None


def _verify_proof(stated: Any, ids: Path) -> None:
    import pyarrow as pa

    from labelplan.certification.proof import verification
    from labelplan.certification.proof.population import Population
    from labelplan.loadfiles.tables import open_table

    with open_table(ids, ids.name) as table:
        batches = [rows.columns for rows in table.batches()]
        table.faults.raise_if_any()
    columns = {
        name: pa.chunked_array(
            [each[name].cast(pa.string()) for each in batches], pa.string()
        ).combine_chunks()
        for name in table.columns
    }
    checked = verification.verify(stated, Population.from_columns(columns))
    print("Verified: the population, the draws, the penalties and the limits are as the report says.")
    print(f"Status: {checked.status}. {checked.statement}")
    for caution in checked.cautions:
        print(f"Caution: {caution}")
    for each in checked.rounds:
        print(f"Round {each.number}: {each.commitment} (compare it with any that was handed over)")
    print(f"Digest: {checked.digest} (compare it with the printed report's)")
    print("Taken on trust: the labels, nonces, names, dates, estimates, limits for parts, and other tests.")


def _verify_validation(stated: Any, ids: Path) -> None:
    from labelplan.certification.validation import verification

    sets = _read_sets(ids)
    checked = verification.verify(stated, sets)
    print("Verified: the population, the draw, the counts and the bound are as the report says.")
    print(f"Status: {checked.status}. {checked.statement}")
    for caution in checked.cautions:
        print(f"Caution: {caution}")
    print(f"Commitment: {checked.commitment} (compare it with the one handed over at the draw)")
    print(f"Digest: {checked.digest} (compare it with the printed report's)")
    unchecked = (
        "" if sets.keys() != {"discarded"} else ", and the produced documents, which the ID file lacks"
    )
    print(f"Taken on trust: the labels, names, dates, staleness and other validations{unchecked}.")


def _read_report(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        raise InvalidInput(f"{path.name} is not JSON. Download the report with format=json.") from None


def _read_sets(path: Path) -> "Sets":
    from labelplan.loadfiles import headers
    from labelplan.loadfiles.encoding import decode
    from labelplan.loadfiles.tables import open_table

    if path.suffix.lower() in (".txt", ""):
        lines = decode(path.read_bytes(), path.name, None).split("\n")
        return {"discarded": [line for line in lines if line.strip()]}
    sets: dict[Any, list[str]] = defaultdict(list)
    unusable = InvalidInput(
        f"{path.name} is not a table with a headed ID column. Use the validation's /population download, "
        "or a .txt with each ID of the discard pile on a line."
    )
    with ExitStack() as opened:
        try:
            table = opened.enter_context(open_table(path, path.name))
        except InvalidInput:
            # Its advice names import options, which this command lacks.
            raise unusable from None
        if not headers.named(table.columns, headers.ID | headers.SECOND_CHOICE_ID):
            raise unusable
        id_column, column = table.id_column(), table.recognise("the stratum", "columns", {"stratum"})
        for rows in table.batches():
            names = rows.columns[column].to_pylist() if column else ["discarded"] * len(rows)
            for each, name in zip(rows.columns[id_column].to_pylist(), names, strict=True):
                sets[name.lower()].append(each)
        table.faults.raise_if_any()
    return dict(sets)
