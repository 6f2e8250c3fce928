"""Refuses, at submission, what would run out of memory or never finish."""

from labelplan.errors import InvalidInput
from labelplan.features.selections.catalog import METHODS, REPRESENTATIONS

MAX_HOURS = 12
"""Of one core, by the catalog's rough costs."""
MAX_VECTOR_BYTES = 4 * 2**30
GPU_SECONDS = 5
"""A selection that takes one core less is not worth a place in the queue behind the encoders."""


def check_selection(
    method: str, name: str, documents: int, size: int, dimensions: int | None, supplied: int | None
) -> None:
    """`size` of `documents` on the representation `name`. `supplied` is the width of the corpus's vectors."""
    check_dimensions(name, dimensions)
    representation, seen = REPRESENTATIONS[name], METHODS[method].looks_at(documents, size)
    if representation.max_population and documents > representation.max_population:
        raise InvalidInput(
            f"representation: `{name}` is too slow for {documents:,} documents; its limit is "
            f"{representation.max_population:,}. Use `lsa`, or a smaller population."
        )
    columns = width(name, dimensions, supplied)
    most = min(representation.max_held or seen, MAX_VECTOR_BYTES // (4 * columns))
    instead = "a smaller `size`" if METHODS[method].pool else "method `coverage`, or a smaller population"
    if seen > most:
        raise InvalidInput(
            f"representation: `{method}` would hold {seen:,} documents as `{name}`, and the limit is "
            f"{most:,}. Use {instead}."
        )
    check_time(
        METHODS[method].seconds(seen, size, columns) + representation.fit_seconds * seen * columns,
        f"size: picking {size:,} of {documents:,} documents by `{method}` on `{name}`",
        "Use a smaller `size`, fewer `dimensions`, or method `coverage` or `random`",
    )


def repays_a_gpu(method: str, documents: int, size: int, dimensions: int) -> bool:
    return METHODS[method].seconds(METHODS[method].looks_at(documents, size), size, dimensions) > GPU_SECONDS


def check_dimensions(name: str, dimensions: int | None) -> None:
    most = REPRESENTATIONS[name].max_dimensions
    if dimensions and not most:
        raise InvalidInput(f"dimensions: the vectors of `{name}` have a fixed length. Leave this out.")
    if dimensions and dimensions > most:
        raise InvalidInput(f"dimensions: `{name}` has at most {most}. For more, use `lsa`.")


def width(name: str, dimensions: int | None, supplied: int | None) -> int:
    """Numbers in a document's vector."""
    joined = REPRESENTATIONS["minilm"].dimensions if name == "hybrid" else 0
    return (dimensions or REPRESENTATIONS[name].dimensions or supplied or 1) + joined


def check_time(seconds: float, work: str, fix: str) -> None:
    if seconds > 3600 * MAX_HOURS:
        raise InvalidInput(
            f"{work} would take about {seconds / 3600:,.0f} hours; the limit is {MAX_HOURS}. {fix}."
        )
