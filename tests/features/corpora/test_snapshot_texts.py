import tracemalloc

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from labelplan.core.blobs import Blobs
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.tables.corpora import Part


def snapshot_of(folder, *tables, group=2):
    blobs, parts, first = Blobs(folder), [], 0
    blobs.create("corpus")
    for number, table in enumerate(tables):
        pq.write_table(table, blobs.folder("corpus") / f"{number}.parquet", row_group_size=group)
        parts.append(Part(path=f"{number}.parquet", first_row=first, row_count=len(table), replaced_count=0))
        first += len(table)
    return Snapshot("corpus", 1, blobs, parts)


def test_texts_are_cut_by_characters_and_come_in_the_order_asked(tmp_path):
    texts = pa.table({"text": ["Müller", None, "合同条款", "no", "later"]})
    snapshot = snapshot_of(tmp_path, texts, pa.table({"id": ["without text"]}))
    assert snapshot.texts(np.array([4, 5, 0, 2, 0, 1]), 3) == ["lat", "", "Mül", "合同条", "Mül", ""]
    assert list(snapshot.text_batches()) == [["Müller", ""], ["合同条款", "no"], ["later"], [""]]
    assert snapshot.texts(np.empty(0, np.int64)) == []


def test_memory_follows_the_characters_that_are_used(tmp_path):
    size = 1_000_000
    snapshot = snapshot_of(
        tmp_path, pa.table({"text": [f"{n:04} " * (size // 5) for n in range(30)]}), group=1
    )
    before, held = pa.total_allocated_bytes(), []
    for _ in snapshot.text_batches():
        held.append(pa.total_allocated_bytes() - before)
    tracemalloc.start()
    snapshot.texts(np.arange(30), 1000)
    held.append(tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
    assert max(held) < 3 * size
