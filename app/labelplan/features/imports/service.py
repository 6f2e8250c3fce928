from labelplan.core.call import Call
from labelplan.errors import InvalidInput
from labelplan.features.imports.params import ImportParams
from labelplan.features.imports.schemas import ImportOptions, ImportRequest, ImportResponse
from labelplan.http.uploads import BODY, Upload
from labelplan.jobs import service as jobs
from labelplan.jobs.schemas import JobResponse
from labelplan.tables.corpora import Corpus
from labelplan.tables.imports import Import


def start_import(call: Call, corpus: Corpus, upload: Upload) -> JobResponse:
    if upload.multipart:
        upload.expect("file", "texts", "options")
        options = upload.parse(ImportOptions, "options")
        files = {name: part for name, part in upload.parts.items() if name != "options"}
        for name in files:
            _check_file(upload, name)
        names = upload.filenames
    else:
        options = _body_options(upload.parse(ImportRequest))
        files, names = {"file": upload.parts[BODY]}, {"file": "documents"}
    return jobs.submit(call, corpus.id, ImportParams(options=options, filenames=names), files=files)


def _check_file(upload: Upload, part: str) -> None:
    if part not in upload.filenames:
        raise InvalidInput(f"`{part}` was sent as text, not as a file. With curl, write -F {part}=@PATH")
    file = upload.parts[part]
    file.seek(0)
    if not file.read(1):
        raise InvalidInput(f"`{part}`: {upload.filenames[part]} is empty. Send a file with at least one row.")


def _body_options(request: ImportRequest) -> ImportOptions:
    """In a body, `id` and `text` mean just that, whatever the other keys are called."""
    keys = set[str]().union(*request.documents)
    options: dict[str, object] = {"format": "json", "text_is_path": False}
    if "id" in keys:
        options["id_column"] = "id"
    if "text" in keys:
        options["text_columns"] = ["text"]
    return ImportOptions.model_validate(options | request.options.model_dump(exclude_unset=True))


def describe(record: Import) -> ImportResponse:
    return ImportResponse(
        id=record.id,
        corpus_id=record.corpus_id,
        corpus_version=record.corpus_version,
        created_at=record.created_at,
        **record.report,
    )
