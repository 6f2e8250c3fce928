"""A matter through the client that openapi-python-client made. It runs in the generator's environment."""

import csv
import importlib
import inspect
import json
import pkgutil
import sys
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import generated
from generated import models
from generated.api.corpora import create_corpus
from generated.api.imports import get_import, start_import
from generated.api.jobs import get_job
from generated.api.proofs import get_proof, put_proof
from generated.api.reviews import add_labels, create_review, download_scores, put_scores, start_batch
from generated.api.selections import download_selection_ids, start_selection
from generated.types import File

url, key, mail, known = sys.argv[1:]
client = generated.AuthenticatedClient(
    url, key, raise_on_unexpected_status=True, httpx_args={"trust_env": False}
)
modules = [
    importlib.import_module(each.name) for each in pkgutil.walk_packages(generated.__path__, "generated.")
]


def call(operation, *path, **arguments):
    answer = operation.sync_detailed(*path, client=client, **arguments)
    assert answer.status_code < 300, answer.content
    return answer.parsed


def result_id(job):
    job = call(get_job, job.id, wait=120)
    assert job.status == "succeeded", job
    return job.result_url.rpartition("/")[2]


def picks(job):
    return json.loads(call(download_selection_ids, result_id(job)))["ids"]


corpus = call(create_corpus, body=models.CorpusRequest(name="Pipe prices")).id
form = models.StartImportFilesBody(
    File(BytesIO(Path(mail).read_bytes()), "mail.csv"),
    options=models.ImportOptions(id_column="Control Number"),
)
assert call(get_import, result_id(call(start_import, corpus, body=form))).counts.added == 600

selecting = call(start_selection, corpus, body=models.SelectionRequest(size=40))
as_csv = models.DownloadSelectionIdsFormat.CSV
overlay = call(download_selection_ids, result_id(selecting), format_=as_csv, tag_column="Train")
assert overlay.splitlines() == ["id,Train", *(f"{each},Yes" for each in picks(selecting))]

with Path(mail).open(newline="") as file:
    codes = {row["Control Number"]: row["Responsive"] for row in csv.DictReader(file)}
review = call(create_review, corpus, body=models.ReviewRequest(name="Responsive")).id
labels = [models.Label(each, codes[each]) for each in picks(selecting)]
assert call(add_labels, review, body=models.LabelsRequest(labels)).added == 40

assert call(put_scores, review, body=models.ScoresRequest([models.Score("MAIL0001", 3)])).scored == 1
scores = models.PutScoresFilesBody(File(BytesIO(b"id,score\nMAIL0002,1\nMAIL0003,2\n"), "scores.csv"))
sent = [call(put_scores, review, body=scores, idempotency_key="once") for _ in range(2)]
assert result_id(sent[0]) and sent[0].id == sent[1].id
assert (
    call(download_scores, review, format_=models.DownloadScoresFormat.CSV).split()[1].startswith("MAIL0003")
)

call(put_proof, review, body=models.ProofRequest(target_recall=0.8))
assert picks(call(start_batch, review, body=models.BatchRequest(goal=models.BatchRequestGoal.PROVE)))
assert call(get_proof, review).status == "open"
refusal = start_selection.sync(corpus, client=client, body=models.SelectionRequest(size=601))
assert isinstance(refusal, models.Problem) and refusal.status == 422

# Every answer must parse, so each read is tried on the other matter, which has one of everything.
read = []
for module in modules:
    if hasattr(module, "sync_detailed") and '"method": "get"' in inspect.getsource(module):
        parameters = inspect.signature(module.sync_detailed).parameters.values()
        needed = [each for each in parameters if each.default is each.empty and each.name != "client"]
        with suppress(KeyError):
            values = {each.name: each.annotation(json.loads(known)[each.name]) for each in needed}
            if (answer := module.sync_detailed(client=client, **values)).status_code == 200:
                assert answer.parsed is not None, module.__name__
                read.append(module.__name__.rpartition(".")[2])
print(*read)
