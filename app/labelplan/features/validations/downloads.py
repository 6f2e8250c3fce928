"""A validation's draw and frozen sets, as files."""

from typing import Literal

from fastapi import Response

from labelplan.certification.validation.protocol import SIDES
from labelplan.core.call import Call
from labelplan.errors import Conflict, InvalidInput
from labelplan.features.corpora.downloads import download_ids
from labelplan.features.corpora.schemas import DownloadOptions
from labelplan.features.validations.files import FrozenSets
from labelplan.features.validations.responses import awaiting_second_look, read_history
from labelplan.http.downloads import attachment
from labelplan.kit.schemas import Body, Name, Size
from labelplan.loadfiles.overlays import write_overlay
from labelplan.tables.validations import Validation


class DrawOptions(DownloadOptions):
    unlabeled: bool = False
    """Only those that still await a label."""
    second_look: bool = False
    """Only those that await a second look."""
    limit: Size | None = None
    """Only the first so many. With `unlabeled`, the next to read."""


class PopulationOptions(Body):
    format: Literal["csv", "dat", "txt"] = "csv"
    stratum: Name | None = None
    """Only this one, or the groups of this side. A TXT holds IDs alone, so it needs one."""


def download_draw(call: Call, validation: Validation, options: DrawOptions) -> Response:
    history = read_history(call.db, validation) if options.unlabeled or options.second_look else []
    if options.second_look:
        awaiting = awaiting_second_look(call, validation, history)
        return download_ids(call, validation, awaiting[: options.limit], options)
    labeled = {label.id for label in history}
    ids = FrozenSets(call.blobs, validation).ids(options.limit and options.limit + len(labeled)).to_pylist()
    return download_ids(
        call, validation, [each for each in ids if each not in labeled][: options.limit], options
    )


def download_population(call: Call, validation: Validation, options: PopulationOptions) -> Response:
    if validation.is_blinded:
        raise Conflict("A blind validation shows its strata only after the verdict. Label the sample first.")
    protocol = validation.protocol
    names = [each.name for each in protocol.strata if options.stratum in (each.name, each.side, None)]
    if not names or (options.format == "txt" and not options.stratum):
        raise InvalidInput(
            f"stratum: name one of {', '.join(SIDES[protocol.design])}; or leave it out and ask for csv "
            "or dat."
        )
    frozen = FrozenSets(call.blobs, validation)
    sets = {name: frozen.stratum(name) for name in names}
    lines = write_overlay(
        (each for ids in sets.values() for each in ids),
        options.format,
        columns={"stratum": (name for name, ids in sets.items() for _ in ids)},
    )
    return attachment(lines, f"{validation.id}-population.{options.format}")
