"""What the job stored about its picks."""

from labelplan.core.call import Call
from labelplan.errors import NotFound
from labelplan.features.corpora.fields import field_name
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.selections.schemas import Explanation, Map, Point
from labelplan.tables.base import Json
from labelplan.tables.corpora import Corpus
from labelplan.tables.selections import Selection


def explanation_of(selection: Selection) -> Explanation:
    return Explanation.model_validate(_stored(selection.explanation))


def map_of(call: Call, selection: Selection, field: str | None) -> Map:
    layout = Map.model_validate(_stored(selection.map))
    if field is not None:
        corpus = call.get(Corpus, selection.corpus_id)
        snapshot = snapshot_of(call, corpus, selection.corpus_version)
        points: list[Point] = [*layout.picks, *layout.documents]
        rows = snapshot.find([point.id for point in points])
        cells = snapshot.field(field_name(corpus.fields, field, "field"), rows)
        for point, cell in zip(points, cells.to_pylist(), strict=True):
            point.value = cell and cell[:200]
    return layout


def _stored(part: Json | None) -> Json:
    if part is None:
        raise NotFound(
            "This selection has no explanation or map: it is a random draw or a review's batch, or there "
            "was no text to compare. Its `/spread` over a field is available."
        )
    return part
