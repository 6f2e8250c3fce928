from fastapi import Response

from labelplan.features.corpora.downloads import ID_FORMATS, Download, download_ids
from labelplan.features.corpora.schemas import Population
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.populations.rows import resolve
from labelplan.http.routing import Caller, api_router
from labelplan.kit.schemas import Body, example
from labelplan.tables.corpora import Corpus

router = api_router("Corpora")


class PopulationRequest(Body):
    model_config = example({"population": {"where": {"Department": ["Sales"]}}})

    population: Population


@router.post("/corpora/{corpus_id}/ids", responses=ID_FORMATS)
def download_population_ids(
    call: Caller, corpus_id: str, body: PopulationRequest, options: Download
) -> Response:
    """The IDs of a population, such as the documents that are responsive and not privileged."""
    corpus = call.get(Corpus, corpus_id)
    snapshot = snapshot_of(call, corpus)
    return download_ids(call, corpus, snapshot.ids_at(resolve(call.db, snapshot, body.population)), options)
