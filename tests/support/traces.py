"""Where a string can still be found in all that a service stores."""

import pyarrow.parquet as pq
from sqlalchemy import select

from labelplan.tables.base import Base


def traces(runtime, *needles):
    """The files and tables that hold one of the strings or bytes, in any letter case."""
    root = runtime.settings.data_dir
    contents = {str(path.relative_to(root)): unpacked(path) for path in root.rglob("*") if path.is_file()}
    with runtime.session() as db:
        for name, table in Base.metadata.tables.items():
            # A row's own `repr` cuts long values short.
            contents[name] = repr([tuple(row) for row in db.execute(select(table))]).encode()
    wanted = [(each.encode() if isinstance(each, str) else each).lower() for each in needles]
    return {place for place, content in contents.items() if any(each in content.lower() for each in wanted)}


def unpacked(path):
    """Every byte, and of a Parquet file also every buffer after decompression."""
    content = path.read_bytes()
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        chunks = [chunk for column in pq.ParquetFile(path).read().columns for chunk in column.chunks]
        content += b"".join(buffer for chunk in chunks for buffer in chunk.buffers() if buffer)
    return content
