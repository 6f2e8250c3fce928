"""Bodies that may be large. They wait in unnamed files, so a killed server leaves no text behind."""

import hashlib
import json
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from io import BytesIO
from typing import IO, Annotated, Any, TypeVar

from fastapi import Depends, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool

from labelplan.errors import InvalidInput, TooLarge
from labelplan.http.forms import FormReader

ModelT = TypeVar("ModelT", bound=BaseModel)
BODY = "body"
_WRITE_BYTES = 2**20
_MAX_OPTIONS_BYTES = 256 * 2**10


@dataclass
class Upload:
    """The parts of a multipart form by name; any other body is the one part `body`."""

    max_json_bytes: int
    parts: dict[str, IO[bytes]] = field(default_factory=dict)
    filenames: dict[str, str] = field(default_factory=dict)
    multipart: bool = False

    def expect(self, required: str, *optional: str) -> None:
        if required not in self.parts:
            raise InvalidInput(f"The form has no part `{required}`. With curl: -F {required}=@PATH")
        if self.parts.keys() - {required, *optional}:
            raise InvalidInput(f"The form has an unknown part. It takes {', '.join((required, *optional))}.")

    def parse(self, model: type[ModelT], part: str = BODY) -> ModelT:
        """Reads a small JSON part as a model. A missing part counts as `{}`."""
        source = self.parts.get(part, BytesIO(b"{}"))
        if self.multipart and source.seek(0, 2) > _MAX_OPTIONS_BYTES:
            raise TooLarge(f"`{part}` is over {_MAX_OPTIONS_BYTES:,} bytes. Rows of data belong in `file`.")
        source.seek(0)
        data = source.read(self.max_json_bytes + 1)
        if len(data) > self.max_json_bytes:
            raise TooLarge(
                f"`{part}` is over {self.max_json_bytes:,} bytes. Send it in parts or as a file, or raise "
                "LABELPLAN_MAX_BODY_BYTES."
            )
        try:
            value = json.loads(data)
        except (ValueError, RecursionError):
            raise InvalidInput(f"`{part}` is not valid JSON.") from None
        try:
            return model.model_validate(value)
        except ValidationError as error:
            prefix = (BODY,) if part == BODY else (BODY, part)
            faults = [{**fault, "loc": (*prefix, *fault["loc"])} for fault in error.errors()]
            raise RequestValidationError(faults) from None

    def digest(self) -> bytes:
        whole = hashlib.sha256()
        for name, source in sorted(self.parts.items()):
            source.seek(0)
            whole.update(name.encode() + hashlib.file_digest(source, "sha256").digest())  # type: ignore[call-overload]
        return whole.digest()


def is_form(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("multipart/form-data")


async def receive_upload(request: Request) -> AsyncIterator[Upload]:
    call = request.state.call
    upload = Upload(call.settings.max_body_bytes, multipart=is_form(request))
    with ExitStack() as files:

        def open_part(name: str, filename: str | None) -> IO[bytes]:
            upload.parts[name] = files.enter_context(call.blobs.temporary_file())
            if filename is not None:
                upload.filenames[name] = (filename or name).replace("\0", "")[-200:]
            return upload.parts[name]

        if upload.multipart:
            form = FormReader(request.headers["content-type"], open_part)
            await _copy_body(request, form.write)
            form.finish()
        else:
            await _copy_body(request, open_part(BODY, None).write)
        yield upload


async def _copy_body(request: Request, write: Callable[[bytes], object]) -> None:
    """Writes large blocks in a thread, so that an upload takes few turns of the event loop."""
    block = bytearray()
    async for chunk in request.stream():
        block += chunk
        if len(block) >= _WRITE_BYTES:
            await run_in_threadpool(write, bytes(block))
            block.clear()
    await run_in_threadpool(write, bytes(block))


Uploaded = Annotated[Upload, Depends(receive_upload)]


def upload_body(files: Mapping[str, str], options: type[BaseModel], body: type[BaseModel]) -> dict[str, Any]:
    """`openapi_extra` for a route that takes a form of described files (the first is required), or JSON."""
    parts: dict[str, Any] = {
        name: {"type": "string", "format": "binary", "description": text} for name, text in files.items()
    }
    parts["options"] = _reference(options)
    form = {
        "schema": {"type": "object", "properties": parts, "required": [next(iter(files))]},
        "encoding": {"options": {"contentType": "application/json"}},
    }
    content = {"multipart/form-data": form, "application/json": {"schema": _reference(body)}}
    return {"requestBody": {"required": True, "content": content}}


REFERENCED_MODELS: list[type[BaseModel]] = []
"""Models that only `upload_body` names, so FastAPI does not know to describe them."""


def _reference(model: type[BaseModel]) -> dict[str, str]:
    REFERENCED_MODELS.append(model)
    return {"$ref": f"#/components/schemas/{model.__name__}"}
