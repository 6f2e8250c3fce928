"""Errors meant for the user. Their messages name the cause and the fix, and never quote a document.

A message about one field starts with `name: `. It marks any other name of the API as `name` or options.name,
so that the console can show a label. An error that the console words anew has its own `code` and `values`.
"""

import re
from typing import Any, ClassVar

_SUBJECT = re.compile(r"((?:options\.|stratify_by\.)?[a-z_]+): ")


class LabelplanError(Exception):
    """Becomes an RFC 9457 problem: an HTTP answer, or the `error` of a failed job."""

    status: int = 500
    code: ClassVar[str] = "internal-error"
    title: ClassVar[str] = "Internal error"

    def __init__(self, detail: str, **members: Any) -> None:
        super().__init__(detail)
        self.detail = detail
        self.members = members

    def problem(self) -> dict[str, Any]:
        head = {"type": f"urn:labelplan:{self.code}", "title": self.title, "status": self.status}
        subject = _SUBJECT.match(self.detail)
        field = {"field": subject[1]} if subject else {}
        return {**head, "detail": self.detail, "code": self.code, **field, **self.members}

    @staticmethod
    def from_problem(problem: dict[str, Any]) -> "LabelplanError":
        kinds = {kind.status: kind for kind in LabelplanError.__subclasses__()}
        members = {name: value for name, value in problem.items() if name != "detail"}
        error = kinds.get(problem["status"], LabelplanError)(problem["detail"], **members)
        error.status = problem["status"]
        return error


class InvalidInput(LabelplanError, ValueError):
    status, code, title = 422, "invalid-input", "Invalid input"


class Unauthorized(LabelplanError):
    status, code, title = 401, "unauthorized", "A valid API key is required"


class Forbidden(LabelplanError):
    status, code, title = 403, "forbidden", "The key's role does not allow it"


class NotFound(LabelplanError):
    status, code, title = 404, "not-found", "Not found"


class Conflict(LabelplanError):
    status, code, title = 409, "conflict", "Conflict"


class TooLarge(LabelplanError):
    status, code, title = 413, "too-large", "Past a limit"


class TooManyRequests(LabelplanError):
    status, code, title = 429, "too-many-requests", "Too many requests"


class Unavailable(LabelplanError):
    status, code, title = 503, "unavailable", "Unavailable"


class StorageDown(Unavailable):
    """The bucket gave no answer, or refused."""


class NotStored(FileNotFoundError):
    """The store lacks a file. Some callers expect that, and to the rest it is a fault."""


class OutOfSpace(LabelplanError):
    status, code, title = 507, "out-of-space", "The data disk is full"
