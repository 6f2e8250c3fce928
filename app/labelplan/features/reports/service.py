from sqlalchemy import exists, func, select

from labelplan import __version__
from labelplan.certification.validation.explanation import explain
from labelplan.certification.validation.report import DrawnDocument, Elsewhere, ValidationReport, digest_of
from labelplan.core.call import Call
from labelplan.features.validations import responses
from labelplan.features.validations.files import FrozenSets
from labelplan.tables.audit import AuditEvent
from labelplan.tables.base import now
from labelplan.tables.corpora import Corpus
from labelplan.tables.jobs import Job
from labelplan.tables.validations import Validation


def validation_report(call: Call, validation: Validation) -> ValidationReport:
    history = responses.read_history(call.db, validation)
    drawn = FrozenSets(call.blobs, validation).drawn(len(history))
    response = responses.describe(call, validation, history)
    report = ValidationReport(
        **dict(response),
        corpus_name=call.get(Corpus, validation.corpus_id).name,
        generated_at=now(),
        generated_by=__version__,
        explanation=explain(response),
        elsewhere=_elsewhere(call, validation),
        draw=[DrawnDocument(each.id, None if validation.is_blinded else each.stratum) for each in drawn],
        labels=history,
    )
    report.digest = digest_of(report.model_dump(mode="json"))
    return report


def _elsewhere(call: Call, validation: Validation) -> Elsewhere:
    conditions = {
        "requests_without_draw": (
            Job.corpus_id == validation.corpus_id,
            Job.kind == "validation",
            Job.status.in_(("cancelled", "failed")),
        ),
        # The audit log outlives a corpus; its jobs do not.
        "on_deleted_corpora": (
            AuditEvent.tenant == call.tenant,
            AuditEvent.action == "start_validation",
            ~exists().where(Job.id == AuditEvent.resource_id),
        ),
    }
    counts = {name: call.db.scalar(select(func.count()).where(*met)) for name, met in conditions.items()}
    return Elsewhere.model_validate(counts)
