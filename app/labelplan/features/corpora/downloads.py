"""The ID download that selections, samples and validations share."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import orjson
from fastapi import Query, Response

from labelplan.core.call import Call
from labelplan.features.corpora.families import with_families
from labelplan.features.corpora.schemas import DownloadOptions, Ids
from labelplan.features.corpora.service import snapshot_of
from labelplan.http.downloads import attachment
from labelplan.loadfiles.overlays import Cell, write_overlay
from labelplan.tables.base import OfCorpus
from labelplan.tables.corpora import Corpus

Download = Annotated[DownloadOptions, Query()]
ID_FORMATS: dict[int | str, dict[str, Any]] = {
    200: {"model": Ids, "content": {"text/plain": {}, "text/csv": {}}}
}


def download_ids(
    call: Call, source: Corpus | OfCorpus, ids: Sequence[str], options: DownloadOptions
) -> Response:
    body: dict[str, Any] = {"ids": ids}
    columns: dict[str, Iterable[Cell]] = {}
    if options.include_family:
        corpus = source if isinstance(source, Corpus) else call.get(Corpus, source.corpus_id)
        picks = with_families(snapshot_of(call, corpus, getattr(source, "corpus_version", None)), ids)
        body = {"ids": list(picks), "family_of": {id_: pick for id_, pick in picks.items() if pick}}
        roles = ("family" if pick else "pick" for pick in picks.values())
        columns = {"role": roles, "family_of": picks.values()}
    if options.format == "json":
        return Response(orjson.dumps(body), media_type="application/json")
    lines = write_overlay(
        body["ids"],
        options.format,
        id_header=options.id_header,
        tag_column=options.tag_column,
        tag_value=options.tag_value,
        bom=options.bom,
        columns=columns,
    )
    return attachment(lines, f"{source.id}.{options.format}")
