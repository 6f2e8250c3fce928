"""The first documents of an upload, for the check of its columns. No text of it is kept."""

import shutil
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import APIRouter

from labelplan.errors import TooLarge
from labelplan.features.corpora.schemas import Document
from labelplan.features.imports.schemas import ImportOptions
from labelplan.http.routing import ApiRoute, Caller
from labelplan.http.uploads import Uploaded
from labelplan.kit.schemas import Page
from labelplan.loadfiles.documents import Documents, open_documents
from labelplan.tables.corpora import Corpus

_ROWS = 5
_CHARACTERS = 400
# The files are read within the request.
_MAX_BYTES = 256 * 2**20

router = APIRouter(prefix="/console/corpora", route_class=ApiRoute)


# Not a POST, whose answer an Idempotency-Key would put in the database.
@router.put("/{corpus_id}/first-rows")
def read_first_rows(call: Caller, corpus_id: str, upload: Uploaded) -> Page[Document]:
    corpus = call.get(Corpus, corpus_id)
    upload.expect("file", "texts", "options")
    options = upload.parse(ImportOptions, "options")
    files = {name: part for name, part in upload.parts.items() if name != "options"}
    if sum(part.seek(0, 2) for part in files.values()) > _MAX_BYTES:
        raise TooLarge(f"The first rows are shown only for uploads of up to {_MAX_BYTES:,} bytes.")
    whole = min(call.settings.max_whole_file_bytes, _MAX_BYTES)
    unpacked = min(call.settings.max_unpacked_bytes, 4 * _MAX_BYTES)
    limits = call.settings.model_copy(update={"max_whole_file_bytes": whole, "max_unpacked_bytes": unpacked})
    # In the corpus's scratch folder, which is swept if this process dies.
    with TemporaryDirectory(dir=call.blobs.area(corpus.id, "scratch")) as folder:
        paths = {name: Path(folder) / name for name in files}
        for name, part in files.items():
            part.seek(0)
            with paths[name].open("wb") as copy:
                shutil.copyfileobj(part, copy)
        filename = upload.filenames.get("file", "file")
        with open_documents(paths["file"], filename, options, limits, paths.get("texts")) as reader:
            rows = (_document(batch, at) for batch in reader for at in range(len(batch.ids)))
            return Page(items=list(islice(rows, _ROWS)), next_cursor=None)


def _document(batch: Documents, at: int) -> Document:
    return Document(
        id=batch.ids[at].as_py(),
        text=batch.texts[at].as_py().strip()[:_CHARACTERS],
        fields={name: cells[at].as_py()[:_CHARACTERS] for name, cells in batch.fields.items()},
    )
