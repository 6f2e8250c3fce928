from itertools import chain

from fastapi.responses import StreamingResponse

from labelplan.core.call import Call
from labelplan.core.discards import cache_name
from labelplan.errors import InvalidInput, NotFound
from labelplan.features.archives.params import RestoreParams
from labelplan.http.uploads import Upload
from labelplan.jobs import service as jobs
from labelplan.jobs.schemas import JobResponse
from labelplan.tables.archives import RESTORING, Export
from labelplan.tables.base import now
from labelplan.tables.corpora import Corpus

ARCHIVE_FILE = "archive.zip"


def download(call: Call, export: Export) -> StreamingResponse:
    """It comes straight from the store, since a local copy would only delay it."""
    gone = NotFound("The archive is gone: it expired, or documents were removed. Export the corpus again.")
    cache = cache_name(call.db, export.corpus_id)
    if export.expires_at < now() or not export.folder.startswith(f"{cache}/"):
        raise gone
    blocks = call.blobs.store.read(f"{export.corpus_id}/{export.folder}/{ARCHIVE_FILE}")
    try:
        first = next(blocks)
    except FileNotFoundError:
        raise gone from None
    headers = {
        "Content-Disposition": f'attachment; filename="{export.corpus_id}.zip"',
        "Content-Length": str(export.size_bytes),
    }
    return StreamingResponse(chain([first], blocks), 200, headers, "application/octet-stream")


def start_restore(call: Call, upload: Upload) -> JobResponse:
    upload.expect("file")
    if "file" not in upload.filenames:
        raise InvalidInput("`file` was sent as text, not as a file. With curl, write -F file=@PATH")
    corpus = Corpus(tenant=RESTORING, name="")
    call.corpus_id = corpus.id
    call.after_refusal.append(lambda: call.blobs.delete(corpus.id))
    call.blobs.create(corpus.id)
    return jobs.submit(call, corpus.id, RestoreParams(), files=upload.parts, new_corpus=corpus)
