import numpy as np
from sqlalchemy import delete, update

from labelplan.access import audit
from labelplan.core.call import Call
from labelplan.features.corpora.parts import FIELD_PREFIX
from labelplan.features.corpora.schemas import CorpusChange, CorpusRequest, Document
from labelplan.features.corpora.snapshot import Snapshot, open_snapshot
from labelplan.http.paging import PageRequest, bad_cursor
from labelplan.kit.schemas import Page
from labelplan.tables.corpora import Corpus
from labelplan.tables.tenants import Tenant

_PAGE_CHARACTERS = 32_000_000


def create_corpus(call: Call, request: CorpusRequest) -> Corpus:
    corpus = Corpus(tenant=call.tenant, name=request.name, external_id=request.external_id)
    call.corpus_id = corpus.id
    call.after_refusal.append(lambda: call.blobs.delete(corpus.id))
    call.blobs.create(corpus.id)
    call.db.add(corpus)
    call.db.flush()
    return corpus


def change_corpus(corpus: Corpus, change: CorpusChange) -> Corpus:
    corpus.name = change.name or corpus.name
    if "external_id" in change.model_fields_set:
        corpus.external_id = change.external_id
    return corpus


def delete_corpus(call: Call, corpus: Corpus) -> None:
    if seconds := call.db.scalar(delete(Corpus).where(Corpus.id == corpus.id).returning(Corpus.job_seconds)):
        owner = update(Tenant).where(Tenant.name == corpus.tenant)
        call.db.execute(owner.values(past_job_seconds=Tenant.past_job_seconds + seconds))
    audit.forget_documents(call, corpus.id)
    call.after_commit.append(lambda: call.blobs.delete(corpus.id))


def snapshot_of(call: Call, corpus: Corpus, version: int | None = None) -> Snapshot:
    return open_snapshot(call.db, call.blobs, corpus.id, corpus.version if version is None else version)


def list_documents(
    call: Call, corpus: Corpus, paging: PageRequest, include_text: bool, ids: list[str]
) -> Page[Document]:
    """The cursor names the version, so that an import between two pages neither drops nor repeats a row."""
    try:
        version, start = map(int, (paging.cursor or f"{corpus.version}.0").split("."))
    except ValueError:
        raise bad_cursor() from None
    if not (0 <= version <= corpus.version and start >= 0):
        raise bad_cursor()
    snapshot = snapshot_of(call, corpus, version)
    listed = np.unique(snapshot.rows_of(ids, "id")) if ids else np.arange(len(snapshot))
    if start > len(listed):
        raise bad_cursor()
    end = min(start + paging.limit, len(listed))
    if include_text:
        # Texts can be megabytes each, so a page may hold fewer than `limit`.
        lengths = snapshot.column("text_length", listed[start:end]).to_numpy()
        end = min(end, start + 1 + int(np.searchsorted(lengths.cumsum(), _PAGE_CHARACTERS)))
    fields = {name: FIELD_PREFIX + name for name in corpus.fields}
    columns = ["id", *fields.values(), *(["text"] if include_text else [])]
    items = [
        Document(
            id=row["id"],
            text=(row["text"] or "") if include_text else None,
            fields={name: row[column] for name, column in fields.items() if row[column] is not None},
        )
        for table in snapshot.scan(columns, listed[start:end])
        for row in table.to_pylist()
    ]
    return Page(items=items, next_cursor=f"{version}.{end}" if end < len(listed) else None)
