"""A repeated Idempotency-Key gets the first response, stored in the transaction that did the work."""

import hashlib
import secrets
from collections.abc import Iterable
from datetime import timedelta

from fastapi import Response
from pydantic import BaseModel
from sqlalchemy import delete, select, tuple_

from labelplan.core.call import Call
from labelplan.errors import InvalidInput
from labelplan.http.uploads import Upload
from labelplan.tables.base import now
from labelplan.tables.idempotency import StoredResponse

KEPT_FOR = timedelta(hours=24)
_NONCE_BYTES = 16


def json_response(body: bytes, status: int, location: str | None = None) -> Response:
    headers = {"Location": location, "Retry-After": "1"} if location else None
    return Response(body, status, headers, "application/json")


class Idempotency:
    def __init__(self, call: Call, key: str, path: str, arguments: Iterable[object]) -> None:
        self.call = call
        self.key_digest = hashlib.sha256(key.encode()).hexdigest()
        request = hashlib.sha256(path.encode())
        for argument in arguments:
            if isinstance(argument, BaseModel):
                request.update(argument.model_dump_json(exclude_unset=True).encode())
            elif isinstance(argument, Upload):
                request.update(argument.digest())
        self.fingerprint = request.hexdigest()

    def replay(self) -> Response | None:
        with self.call.runtime.session() as db:
            first = db.get(StoredResponse, (self.call.tenant, self.key_digest))
        if first is None or first.created_at < now() - KEPT_FOR:
            return None
        if first.fingerprint != self.fingerprint:
            raise InvalidInput("This Idempotency-Key was used for a different request. Send a new one.")
        response = json_response(self._opened(first.body), first.status, first.location)
        response.headers["Idempotent-Replayed"] = "true"
        return response

    def remember(self, response: Response) -> None:
        key = (StoredResponse.tenant, StoredResponse.key_digest)
        expired = select(*key).where(StoredResponse.created_at < now() - KEPT_FOR)
        # These are of any corpus, so to wait for one could deadlock with that corpus's deletion.
        unlocked = expired.with_for_update(skip_locked=True).correlate(None)
        self.call.db.execute(delete(StoredResponse).where(tuple_(*key).in_(unlocked)))
        self.call.db.add(
            StoredResponse(
                tenant=self.call.tenant,
                key_digest=self.key_digest,
                corpus_id=self.call.corpus_id,
                fingerprint=self.fingerprint,
                status=response.status_code,
                body=self._stored(bytes(response.body)),
                location=response.headers.get("Location"),
            )
        )

    def _stored(self, body: bytes) -> bytes:
        return body

    def _opened(self, stored: bytes) -> bytes:
        return stored


class SealedIdempotency(Idempotency):
    """For a response that holds a new API key. Only the caller's own secret opens what is stored."""

    def __init__(self, call: Call, secret: str, key: str, path: str, arguments: Iterable[object]) -> None:
        self._secret = f"{secret}:{key}"
        super().__init__(call, self._secret, path, arguments)

    def _stored(self, body: bytes) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._masked(nonce, body)

    def _opened(self, stored: bytes) -> bytes:
        return self._masked(stored[:_NONCE_BYTES], stored[_NONCE_BYTES:])

    def _masked(self, nonce: bytes, body: bytes) -> bytes:
        stream = hashlib.shake_256(nonce + self._secret.encode()).digest(len(body))
        return bytes(byte ^ mask for byte, mask in zip(body, stream, strict=True))
