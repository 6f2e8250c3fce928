"""A response that a browser saves as a file."""

from collections.abc import Iterable

from fastapi.responses import StreamingResponse


def attachment(chunks: Iterable[bytes | str], name: str) -> StreamingResponse:
    """The name must be ours and never a user's, since it goes into a header as it is."""
    media_type = "text/csv" if name.endswith(".csv") else "text/plain"
    return StreamingResponse(
        chunks, 200, {"Content-Disposition": f'attachment; filename="{name}"'}, media_type
    )
