"""A client for the service. Failures raise the classes of `labelplan.errors`."""

import hashlib
import json
import os
import re
import secrets
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any, Self, TypeVar

import httpx
from pydantic import BaseModel, RootModel, ValidationError

from labelplan.errors import Conflict, InvalidInput, LabelplanError, Unauthorized, Unavailable
from labelplan.features.archives.schemas import ExportResponse
from labelplan.features.corpora.schemas import CorpusResponse
from labelplan.features.imports.schemas import ImportResponse
from labelplan.features.removals.schemas import RemovalResponse
from labelplan.features.selections.schemas import SelectionResponse
from labelplan.jobs.schemas import JobProgress, JobResponse

ModelT = TypeVar("ModelT", bound=BaseModel)
OnProgress = Callable[[JobProgress], None]
File = str | os.PathLike[str]

_WORTH_A_RETRY = (429, 502, 503, 504)
_LONGEST_PAUSE = 30.0
_PROXY_ADVICE = {
    413: "A proxy refused the request's size: raise its limit, such as nginx's client_max_body_size.",
    **dict.fromkeys((502, 503), "A proxy cannot reach the service: check that the service is running."),
    504: "A proxy gave up waiting: raise its time limit, such as nginx's proxy_read_timeout.",
}


class Client:
    """`key` defaults to LABELPLAN_API_KEY. `on_progress` hears of every upload and job."""

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        key: str | None = None,
        *,
        on_progress: OnProgress | None = None,
        retries: int = 6,
    ) -> None:
        key = (key or os.environ.get("LABELPLAN_API_KEY", "")).strip()
        if not key:
            raise Unauthorized("No API key: set LABELPLAN_API_KEY.")
        if not (key.isascii() and key.isprintable()):
            raise Unauthorized("That is not an API key. Give the key alone, without quotation marks.")
        address = _address(url)
        self.on_progress = on_progress
        self.retries = retries
        self._http = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {key}"},
            timeout=httpx.Timeout(300, connect=10),
            # A proxy named in the environment has no business seeing texts that stay on this machine.
            trust_env=address.host not in ("127.0.0.1", "localhost", "::1"),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def request(self, method: str, path: str, **request: Any) -> httpx.Response:
        """Any route. All tries of a POST or PUT carry one Idempotency-Key, so its work is done once."""
        headers = {"Idempotency-Key": secrets.token_hex(16)} if method in ("POST", "PUT") else {}
        for tried in range(self.retries + 1):
            pause = 0.25 * 2**tried
            try:
                response = self._http.request(method, path, headers=headers, **request)
            except httpx.TransportError as error:
                failure: LabelplanError = Unavailable(f"{self._http.base_url} did not answer: {error}")
            else:
                # An earlier try may have deleted it and lost the answer.
                if response.is_success or (method == "DELETE" and tried and response.status_code == 404):
                    return response
                failure = _as_error(response)
                if response.status_code not in _WORTH_A_RETRY:
                    break
                asked = response.headers.get("Retry-After", "")
                pause = max(pause, int(asked)) if asked.isdecimal() else pause
            if tried < self.retries:
                time.sleep(min(pause, _LONGEST_PAUSE))
        raise failure

    def get(self, path: str, answer: type[ModelT], **params: Any) -> ModelT:
        return _parse(self.request("GET", path, params=params), answer)

    def post(self, path: str, answer: type[ModelT], **request: Any) -> ModelT:
        return _parse(self.request("POST", path, **request), answer)

    def put(self, path: str, answer: type[ModelT], **request: Any) -> ModelT:
        return _parse(self.request("PUT", path, **request), answer)

    def patch(self, path: str, answer: type[ModelT], **request: Any) -> ModelT:
        return _parse(self.request("PATCH", path, **request), answer)

    def items(self, path: str, answer: type[ModelT], **params: Any) -> Iterator[ModelT]:
        """Every item of a list, through all its pages."""
        params = {"limit": 1000, **params}
        while True:
            page = self.request("GET", path, params=params).json()
            yield from map(answer.model_validate, page["items"])
            if page["next_cursor"] is None:
                return
            params["cursor"] = page["next_cursor"]

    def wait(self, job: JobResponse) -> str:
        """The result's URL. A failed job raises its error, and Ctrl-C cancels the job."""
        try:
            while job.status in ("queued", "running"):
                job = self.get(f"/v1/jobs/{job.id}", JobResponse, wait=0.5 if self.on_progress else 30)
                if self.on_progress:
                    self.on_progress(job.progress)
        except KeyboardInterrupt:
            with suppress(httpx.TransportError):
                self._http.post(f"/v1/jobs/{job.id}/cancel")
            raise
        if job.error:
            raise LabelplanError.from_problem(job.error.model_dump())
        if job.result_url is None:
            raise Conflict("The job was cancelled.")
        return job.result_url

    def run(self, path: str, answer: type[ModelT], **request: Any) -> ModelT:
        """Start a job, wait for it, and fetch its result."""
        return self.get(self.wait(self.post(path, JobResponse, **request)), answer)

    def send(
        self, path: str, answer: type[ModelT], files: Mapping[str, File], options: Mapping[str, Any]
    ) -> ModelT:
        """As `run`, for files, which are streamed from the disk."""
        return self.get(self.wait(self._post_files(path, JobResponse, files, options)), answer)

    def _post_files(
        self, path: str, answer: type[ModelT], files: Mapping[str, File], options: Mapping[str, Any]
    ) -> ModelT:
        with ExitStack() as opened:
            parts = {
                part: (
                    Path(file).name,
                    _Watched(opened.enter_context(Path(file).open("rb")), self.on_progress),
                )
                for part, file in files.items()
            }
            return self.post(
                path, answer, files=parts, data={"options": json.dumps(options)} if options else None
            )

    def calc(self, name: str, /, **body: Any) -> dict[str, Any]:
        return self.post(f"/v1/calc/{name}", RootModel[dict[str, Any]], json=body).root

    def create_corpus(self, name: str, **body: Any) -> CorpusResponse:
        return self.post("/v1/corpora", CorpusResponse, json={"name": name, **body})

    def change_corpus(self, corpus_id: str, **body: Any) -> CorpusResponse:
        return self.patch(f"/v1/corpora/{corpus_id}", CorpusResponse, json=body)

    def delete_corpus(self, corpus_id: str) -> None:
        self.request("DELETE", f"/v1/corpora/{corpus_id}")

    def upload(self, corpus_id: str, file: File, texts: File | None = None, **options: Any) -> ImportResponse:
        files = {"file": file, **({"texts": texts} if texts else {})}
        return self.send(f"/v1/corpora/{corpus_id}/imports", ImportResponse, files, options)

    def remove(self, corpus_id: str, population: Mapping[str, Any], **body: Any) -> RemovalResponse:
        request = {"population": population, **body}
        return self.run(f"/v1/corpora/{corpus_id}/removals", RemovalResponse, json=request)

    def export(self, corpus_id: str, file: File) -> ExportResponse:
        """Saves the whole matter in a new file, which appears only if its hash is right."""
        target, digest = Path(file), hashlib.sha256()
        if target.exists():
            raise Conflict(f"{target} exists. Name a new file.")
        with tempfile.TemporaryDirectory(prefix=f"{target.name}.unfinished-", dir=target.parent) as folder:
            export = self.run(f"/v1/corpora/{corpus_id}/exports", ExportResponse)
            draft = Path(folder) / "archive"
            draft.touch(0o600)
            with (
                suppress(httpx.TransportError),
                self._http.stream("GET", export.archive_url) as response,
                draft.open("wb") as copy,
            ):
                if not response.is_success:
                    response.read()
                    raise _as_error(response)
                for block in response.iter_bytes():
                    digest.update(block)
                    copy.write(block)
            if digest.hexdigest() != export.sha256:
                raise Unavailable(f"The download of {export.archive_url} broke off. Try again.")
            draft.rename(target)
        return export

    def restore(self, file: File) -> CorpusResponse:
        return self.send("/v1/restores", CorpusResponse, {"file": file}, {})

    def select(self, corpus_id: str, size: int, **body: Any) -> SelectionResponse:
        return self.run(f"/v1/corpora/{corpus_id}/selections", SelectionResponse, json={"size": size, **body})

    def ids(self, ids_url: str, **params: Any) -> list[str]:
        return list(self.request("GET", ids_url, params=params).json()["ids"])

    def download(self, url: str, **params: Any) -> bytes:
        """An overlay or a report, such as `download(selection.ids_url, format="dat")`."""
        return self.request("GET", url, params=params).content


def _address(url: str) -> httpx.URL:
    """Also takes the address of the console, of its reference or of the API."""
    with suppress(httpx.InvalidURL):
        address = httpx.URL(re.sub(r"/(v1|docs)?/?(#.*)?$", "", url.strip()))
        if address.scheme in ("http", "https") and address.host:
            return address
    raise InvalidInput("The service's URL must look like http://HOST:PORT or https://HOST.")


def _parse(response: httpx.Response, answer: type[ModelT]) -> ModelT:
    try:
        return answer.model_validate_json(response.content)
    except ValidationError:
        # Pydantic's message would quote the answer, and with it perhaps a document.
        raise Unavailable(
            f"The answer from {response.url.path} is not what this version of labelplan expects. "
            "Check the URL, and the service's version."
        ) from None


def _as_error(response: httpx.Response) -> LabelplanError:
    if response.headers.get("content-type") != "application/problem+json":
        advice = _PROXY_ADVICE.get(response.status_code, "Check the URL.")
        detail = f"HTTP {response.status_code} came from something other than labelplan. {advice}"
    elif (problem := response.json()).get("type") == "about:blank":
        detail = f"{response.request.method} {response.url.path}: {problem['detail']}. Check the URL."
    else:
        return LabelplanError.from_problem(problem)
    return LabelplanError.from_problem({"status": response.status_code, "detail": detail})


class _Watched:
    """A file that reports how much of it has been read."""

    def __init__(self, file: IO[bytes], on_progress: OnProgress | None) -> None:
        self._file, self._on_progress = file, on_progress
        self._size = os.fstat(file.fileno()).st_size
        self.seek, self.tell = file.seek, file.tell

    def read(self, size: int) -> bytes:
        if self._on_progress:
            self._on_progress(JobProgress(stage="uploading", done=self._file.tell(), total=self._size))
        return self._file.read(size)
