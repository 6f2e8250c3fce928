"""The client for whole reviews. Apart from `client`, since its answers' types are slow to import."""

from collections.abc import Mapping
from typing import Any

from labelplan.certification.proof.schemas import ProofResponse
from labelplan.certification.validation.schemas import ValidationResponse
from labelplan.client import Client, File
from labelplan.features.culling.schemas import CullingResponse
from labelplan.features.estimates.schemas import EstimateResponse
from labelplan.features.forecasts.schemas import ForecastResponse
from labelplan.features.labels.schemas import EntryResponse
from labelplan.features.reviews.schemas import ControlSetResponse, ReviewerResponse, ReviewResponse
from labelplan.features.samples.schemas import SampleResponse
from labelplan.features.selections.schemas import SelectionResponse
from labelplan.features.validations.schemas import Adoption, LabeledValidation

Coding = Mapping[str, str | bool | None] | File
"""A coding value for each ID, or an overlay file."""


class ReviewClient(Client):
    def sample(self, corpus_id: str, **body: Any) -> SampleResponse:
        return self.run(f"/v1/corpora/{corpus_id}/samples", SampleResponse, json=body)

    def create_review(self, corpus_id: str, name: str, **body: Any) -> ReviewResponse:
        return self.post(f"/v1/corpora/{corpus_id}/reviews", ReviewResponse, json={"name": name, **body})

    def change_review(self, review_id: str, **body: Any) -> ReviewResponse:
        return self.patch(f"/v1/reviews/{review_id}", ReviewResponse, json=body)

    def delete_review(self, review_id: str) -> None:
        self.request("DELETE", f"/v1/reviews/{review_id}")

    def culling(self, review_id: str, **params: Any) -> CullingResponse:
        return self.get(f"/v1/reviews/{review_id}/culling", CullingResponse, **params)

    def hold_out(self, review_id: str, sample_id: str) -> ControlSetResponse:
        return self.post(
            f"/v1/reviews/{review_id}/control-sets", ControlSetResponse, json={"sample_id": sample_id}
        )

    def label(self, review_id: str, coding: Coding, **options: Any) -> EntryResponse:
        path = f"/v1/reviews/{review_id}/labels"
        if isinstance(coding, Mapping):
            return self.post(path, EntryResponse, json=_labels(coding) | options)
        return self.send(path, EntryResponse, {"file": coding}, options)

    def reviewers(self, review_id: str) -> list[ReviewerResponse]:
        return list(self.items(f"/v1/reviews/{review_id}/reviewers", ReviewerResponse))

    def estimate(self, review_id: str, sample_id: str, **params: Any) -> EstimateResponse:
        return self.get(f"/v1/reviews/{review_id}/estimate", EstimateResponse, sample_id=sample_id, **params)

    def batch(self, review_id: str, size: int | None = None, **body: Any) -> SelectionResponse:
        return self.run(f"/v1/reviews/{review_id}/batches", SelectionResponse, json={"size": size, **body})

    def set_proof(self, review_id: str, target_recall: float, **body: Any) -> ProofResponse:
        """Starts the running proof, or replaces its terms. Batches with `goal="prove"` then serve it."""
        return self.put(
            f"/v1/reviews/{review_id}/proof", ProofResponse, json={"target_recall": target_recall, **body}
        )

    def proof(self, review_id: str, **params: Any) -> ProofResponse:
        return self.get(f"/v1/reviews/{review_id}/proof", ProofResponse, **params)

    def forecast(self, review_id: str, **body: Any) -> ForecastResponse:
        return self.run(f"/v1/reviews/{review_id}/forecasts", ForecastResponse, json=body)

    def validate(self, review_id: str, target_recall: float, **body: Any) -> ValidationResponse:
        """Draws the sample, which spends one of the review's attempts."""
        body["target_recall"] = target_recall
        return self.run(f"/v1/reviews/{review_id}/validations", ValidationResponse, json=body)

    def label_validation(self, validation_id: str, coding: Coding, **options: Any) -> LabeledValidation:
        path = f"/v1/validations/{validation_id}/labels"
        if isinstance(coding, Mapping):
            return self.post(path, LabeledValidation, json=_labels(coding) | options)
        return self._post_files(path, LabeledValidation, {"file": coding}, options)

    def adopt_validation(self, validation_id: str, **body: Any) -> Adoption:
        """Makes a finished validation's labels the review's final ones."""
        return self.post(f"/v1/validations/{validation_id}/adopt", Adoption, json=body)


def _labels(values: Mapping[str, str | bool | None]) -> dict[str, Any]:
    return {"labels": [{"id": each, "value": value} for each, value in values.items()]}
