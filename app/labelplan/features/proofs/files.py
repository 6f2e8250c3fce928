"""A round's file: each document of the corpus, with its stratum and the exposure that it had before."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from labelplan.certification.proof.limits import Evidence, Floats
from labelplan.certification.proof.rounds import Assignment, exposures
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.tables.proofs import Round

_REPETITIVE = ["stratum", "a", "b"]


def write_round(file: Path, snapshot: Snapshot, evidence: Evidence, assignment: Assignment) -> None:
    columns = identities(snapshot).append_column("stratum", pa.array(assignment))
    columns = columns.append_column("a", pa.array(evidence.a)).append_column("b", pa.array(evidence.b))
    pq.write_table(columns, file, use_dictionary=_REPETITIVE, write_statistics=False)


def read_round(snapshot: Snapshot, drawn: Round, columns: list[str]) -> pa.Table:
    with pq.ParquetFile(snapshot.file(drawn.path)) as file:
        return file.read(columns, use_threads=False).combine_chunks()


def identities(snapshot: Snapshot) -> pa.Table:
    """To the proof, a document whose text is replaced is a new one."""
    return pa.table({"id": snapshot.ids, "text_hash": snapshot.text_hashes})


def match(documents: pa.Table, others: pa.Table) -> Rows:
    """The row in `others` of each of `documents`, or -1."""
    rows = pc.index_in(documents["id"], others["id"].combine_chunks()).fill_null(-1).to_numpy()
    hashes = np.append(others["text_hash"].to_numpy(), np.uint64(0))[rows]
    return np.where(hashes == documents["text_hash"].to_numpy(), rows, -1).astype(np.int64)


def exposure_now(snapshot: Snapshot, last: Round, *, counted: bool) -> tuple[Floats, Floats]:
    """Each row's `a` and `b`, from the latest round alone."""
    stored = read_round(snapshot, last, _REPETITIVE)
    a, b = stored["a"].to_numpy(), stored["b"].to_numpy()
    if counted:
        more_a, more_b = exposures(last.protocol.strata, stored["stratum"].to_numpy())
        a, b = a + more_a, b + more_b
    if last.corpus_version == snapshot.version:
        return a, b
    rows = match(identities(snapshot), read_round(snapshot, last, ["id", "text_hash"]))
    return np.append(a, 0)[rows], np.append(b, 0)[rows]
