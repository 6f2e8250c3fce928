"""The job that runs a study."""

from labelplan.features.studies.schemas import StudyRequest
from labelplan.jobs.params import JobParams


class StudyParams(JobParams):
    kind = "study"

    version: int
    request: StudyRequest
